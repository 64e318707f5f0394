"""Games as JSON, in the shape that `replay --json` prints."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from harness.game.rules import MAX_SEATS, MIN_SEATS
from harness.logs import stepping
from harness.logs.facts import Facts, cup_in, harmless, move_in, no_names, opened
from harness.support.documents import Document
from harness.support.errors import InputError, reading

GAME_FORMAT = 2
_LONGEST_GAME = 4_000_000  # Characters.
_GAMES_AT_ONCE = 20
_BETWEEN_GAMES = re.compile(r"[\s,\[\]]*")

_Small = Annotated[int, Field(ge=-99, le=99)]


class _Part(BaseModel):
    """A server's own keys are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Move(_Part):
    seat: int
    move: str


class _Outcome(_Part):
    matches: _Small
    settled_on: int
    change: _Small
    changes: list[_Small] | None = None


class _Round(_Part):
    opener: int | None = None
    palifico: bool | None = None
    cups: list[Any]
    moves: list[_Move]
    outcome: _Outcome | None = None


class JsonGame(Document):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    newest_format = GAME_FORMAT

    format: Any = None
    game: str | None = None
    rules: str | None = None
    dice: int | None = None
    players: Annotated[list[str], Field(max_length=MAX_SEATS)]
    rounds: list[_Round]
    winner: int | None = None


def read_json(path: Path, facts: Facts) -> None:
    """One game, a list of them, or one after another."""
    _add_all(_documents(path), facts)


def read_json_lines(path: Path, facts: Facts) -> None:
    """A line that is broken spoils no other."""
    with opened(path) as text:
        _add_all(((line, each) for line, each in enumerate(text, 1) if each.strip()), facts)


def _keys_folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content = {key.strip().casefold(): value for key, value in pairs}
    if len(content) < len(pairs):
        raise ValueError("a key appears twice")
    return content


DECODER = json.JSONDecoder(object_pairs_hook=_keys_folded)


def _documents(path: Path) -> Iterator[tuple[int, Any]]:
    """Each with the line on which it starts."""
    text, place, line = "", 0, 1
    with opened(path) as file:
        while True:
            if len(text) - place < _LONGEST_GAME and (more := file.read(2 * _LONGEST_GAME)):
                text, place = text[place:] + more, 0
            if place == len(text):
                return
            if (end := _BETWEEN_GAMES.match(text, place).end()) == place:  # type: ignore[union-attr]
                try:
                    content, end = DECODER.raw_decode(text, place)
                except (ValueError, RecursionError) as error:
                    line += text.count("\n", place, getattr(error, "pos", place))
                    raise InputError(f"{path}, line {line}: {_not_json(error)}") from None
                yield line, content
            place, line = end, line + text.count("\n", place, end)


def _not_json(error: Exception) -> str:
    return f"it is not valid JSON ({getattr(error, 'msg', error)})."


def _parsed(content: Any) -> JsonGame:
    try:
        content = DECODER.decode(content) if isinstance(content, str) else content
    except (ValueError, RecursionError) as error:
        raise InputError(_not_json(error)) from None
    if not isinstance(content, dict):
        raise InputError("a game must be a JSON object, with `players` and `rounds`.")
    return JsonGame.parse({key: content[key] for key in content.keys() & JsonGame.model_fields}, "the game")


def _add_all(contents: Iterator[tuple[int, Any]], facts: Facts) -> None:
    while some := list(itertools.islice(contents, _GAMES_AT_ONCE)):
        add_games(some, facts)


def add_games(contents: list[tuple[int, Any]], facts: Facts) -> None:
    """Each is a line's number, and a game as text or as it was decoded."""
    first, names = len(facts.ids), no_names(len(contents))
    ids, rules, sizes = (
        [str(first + place) for place in range(len(contents))],
        *np.zeros((2, len(names)), int),
    )
    found: list[tuple[int, int, int, int]] = []
    for place, (line, content) in enumerate(contents):
        moves = 1
        try:
            game = _parsed(content)
            ids[place] = harmless(game.game or ids[place])
            moves += sum(len(round_.moves) for round_ in game.rounds)
            if len(game.players) < MIN_SEATS:
                raise InputError(f"a table seats {MIN_SEATS} to {MAX_SEATS} players.")
            names[place, : len(game.players)] = [facts.number_name(name) for name in game.players]
            rules[place], own = facts.number_rules(game.rules, game.dice), _facts_of(game)
            found += [(*fact, line) for fact in own]
            sizes[place] = len(own)
        except InputError as error:
            facts.unreadable[first + place] = line, str(error)
        facts.count_moves(moves)
    facts.add(ids, rules, names, np.array(found, stepping.FACT), sizes, seated=True)


def _facts_of(game: JsonGame) -> list[tuple[int, int, int]]:
    found = [(stepping.ROUND, 0, 0)] * (not game.rounds)
    for number, round_ in enumerate(game.rounds, 1):
        try:
            found += _seated(list(_round_facts(round_, len(game.players))), game)
        except InputError as error:
            raise InputError(f"round {number}, {error}") from None
    return found + _seated([] if game.winner is None else [(stepping.WINNER, game.winner, 0)], game)


def _seated(found: list[tuple[int, int, int]], game: JsonGame) -> list[tuple[int, int, int]]:
    for _, seat, _ in found:
        if not 0 <= seat < len(game.players):
            raise InputError(f"seat {seat}: the seats run from 0 to {len(game.players) - 1}.")
    return found


def _round_facts(round_: _Round, seats: int) -> Iterator[tuple[int, int, int]]:
    if len(round_.cups) != seats:
        raise InputError(f"the number of cups: there are {len(round_.cups)}, for {seats} players.")
    yield stepping.ROUND, 0, 0
    with reading("its cups"):
        yield from (
            (stepping.CUP, seat, cup_in(str(cup))) for seat, cup in enumerate(round_.cups) if cup is not None
        )
    if round_.opener is not None:
        yield stepping.OPENER, round_.opener, 0
    if round_.palifico is not None:
        yield stepping.PALIFICO, 0, round_.palifico
    with reading("its moves"):
        yield from ((stepping.MOVE, turn.seat, move) for turn in round_.moves if (move := move_in(turn.move)))
    if outcome := round_.outcome:
        yield stepping.MATCHES, 0, outcome.matches
        yield stepping.SETTLED_ON, outcome.settled_on, 0
        yield stepping.CHANGE, outcome.settled_on, outcome.change
        yield from ((stepping.CHANGE, *change) for change in enumerate(outcome.changes or ()))
