"""Games from a table that has a row for each move. Each distinct text is read once."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.game.rules import MAX_DICE, MAX_SEATS
from harness.logs import stepping
from harness.logs.facts import Facts, cup_in, harmless, move_in, no_names
from harness.logs.table_files import SURPLUS, Batch
from harness.support.errors import InputError
from harness.support.text import check_range

_Columns = dict[str, Any]
_NARROW = {"cup": np.int16, "move": np.int16, "round": np.int64, "turn": np.int64}


def read_table(batches: Iterable[Batch], facts: Facts) -> None:
    ids: dict[str, int] = {}
    parts: dict[str, list[Any]] = {}
    for lines, texts in batches:
        facts.count_moves(len(lines))
        for name, column in _read_batch(lines, texts, ids, facts).items():
            parts.setdefault(name, []).append(column.astype(_NARROW.get(name, np.int32)))
    if not ids:
        return
    rows = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    # Games may be interleaved. The sort is stable, so a round's moves otherwise stay in the file's order.
    order = np.lexsort([rows.pop("turn", rows["line"]), rows["round"], rows["game"]])
    for name in rows:
        rows[name] = rows[name][order]
    starts = np.searchsorted(rows["game"], np.arange(len(ids)))
    rules = rows["rules"][starts]
    _refuse(
        rows, rows.pop("rules") != rules[rows["game"]], "the rules or the dice change in mid-game.", facts
    )
    names = _number_players(rows, len(ids), facts)
    facts.add(list(ids), rules, names, *_facts_of(rows, starts), seated=False)


def _whole(what: str) -> Callable[[str], int]:
    def read(text: str) -> int:
        digits = text.strip().removesuffix(".0")
        if not (digits.isdecimal() and len(digits) < 19):
            raise InputError(f"the {what} must be a whole number, not {text!r:.60}.")
        return int(digits)

    return read


def _read_batch(lines: Any, texts: _Columns, ids: dict[str, int], facts: Facts) -> _Columns:
    """A row that cannot be read spoils its game."""

    def number_game(text: str) -> int:
        return ids.setdefault(harmless(text), len(ids))

    def number_rules(text: str) -> int:
        name, _, dice = (part.strip() for part in text.partition("\0"))
        return facts.number_rules(
            name, check_range("dice", _whole("dice")(dice), 1, MAX_DICE) if dice else None
        )

    def check_empty(text: str) -> int:
        if text.strip():
            raise InputError(
                "the row has more cells than there are headings. Put quotes round a cup's commas."
            )
        return 0

    blank = pa.repeat("", len(lines))
    texts["rules"] = pc.binary_join_element_wise(texts.get("rules", blank), texts.get("dice", blank), "\0")
    readers: dict[str, Callable[[str], int]] = {
        "game": number_game,
        SURPLUS: check_empty,
        "round": _whole("round"),
        "player": facts.number_name,
        "cup": cup_in,
        "move": move_in,
        "turn": lambda text: _whole("turn")(text.strip() or "0"),
        "rules": number_rules,
    }
    rows = {"line": lines}
    for name in (name for name in readers if name in texts):
        encoded = texts[name].dictionary_encode()
        indices, values, causes = encoded.indices.to_numpy(), np.zeros(len(encoded.dictionary), int), {}
        for index, text in enumerate(encoded.dictionary.to_pylist()):
            try:
                values[index] = readers[name](text)
            except InputError as error:
                causes[index] = str(error)
        rows[name] = values[indices]
        if name == "game":
            _refuse(rows, rows["game"] == ids.get(""), "the row names no game.", facts)
        for row in np.flatnonzero(np.isin(indices, list(causes))).tolist():
            _spoil(rows, row, causes[indices[row]], facts)
    rows.pop(SURPLUS, None)
    return rows


def _spoil(rows: _Columns, row: int, cause: str, facts: Facts) -> None:
    game, line = len(facts.ids) + int(rows["game"][row]), int(rows["line"][row])
    if game not in facts.unreadable or line < facts.unreadable[game][0]:
        facts.unreadable[game] = line, cause


def _refuse(rows: _Columns, is_bad: Any, cause: str, facts: Facts) -> None:
    for row in np.flatnonzero(is_bad).tolist():
        if len(facts.ids) + rows["game"][row] not in facts.unreadable:
            _spoil(rows, row, cause, facts)


def _number_players(rows: _Columns, games: int, facts: Facts) -> Any:
    """Renumber each game's players from 0, as they first appear. Returns the names of those numbers."""
    pair_of_row, pairs = pd.factorize(rows["game"].astype(np.int64) << 32 | rows["player"])
    game, name = np.divmod(pairs, 2**32)
    number = np.arange(len(pairs)) - np.searchsorted(game, game)
    _refuse(rows, (number >= MAX_SEATS)[pair_of_row], f"a table seats at most {MAX_SEATS} players.", facts)
    names, number = no_names(games), number.clip(max=MAX_SEATS - 1).astype(np.int8)
    names[game, number], rows["player"] = name, number[pair_of_row]
    is_spoiled = np.array([len(facts.ids) + game in facts.unreadable for game in range(games)])
    return np.where(is_spoiled[:, None], no_names(1), names)


def _facts_of(rows: _Columns, starts: Any) -> tuple[Any, Any]:
    """Every game's facts, and how many each has. A round's cups come before its moves."""
    opens = np.diff(rows["round"], prepend=-1) != 0
    opens[starts] = True
    round_of = np.cumsum(opens, dtype=np.int32) - 1
    kinds = {stepping.ROUND: opens, stepping.CUP: rows["cup"], stepping.MOVE: rows["move"]}
    counts = np.array([np.bincount(round_of[has != 0], minlength=opens.sum()) for has in kinds.values()])
    found = np.zeros(counts.sum(), stepping.FACT)
    found["kind"] = np.repeat(np.tile(np.array(list(kinds), np.uint8), opens.sum()), counts.T.ravel())
    for kind, values in kinds.items():
        is_kind, has = found["kind"] == kind, values != 0
        for field, column in (("player", rows["player"]), ("value", values), ("line", rows["line"])):
            found[field][is_kind] = column[has]
    return found, np.add.reduceat(counts.sum(axis=0), round_of[starts])
