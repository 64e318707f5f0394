"""Files' games as facts, which the rules have yet to check."""

import functools
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from harness.game.cups import cup_of
from harness.game.moves import NO_BID
from harness.game.notation import read_cup, read_move
from harness.game.rules import MAX_SEATS, MIN_SEATS, Rules, RulesLike, read_rules
from harness.game.state import NOBODY, Round
from harness.game.switches import Switches, switches_of
from harness.logs.stepping import FACT, ROUND, SEAT_ORDERS, TABLE_SIZES, LoggedGame, Search, step_games
from harness.support.errors import InputError
from harness.support.structs import Ints

MAX_MOVES = 20_000_000
_ROUNDS_AT_ONCE = 20_000
_LONGEST_NAME = 200


class Facts:
    """Readers `add` games, and `close` joins them. Names and rules are numbered as they are met."""

    def __init__(self, rules: RulesLike | None = None, dice: int | None = None) -> None:
        read_rules(rules or "perudo", dice)
        self._given = rules, dice
        self.files: list[Path] = []
        self.ids: list[str] = []
        self.names: list[str] = []
        self.rule_sets: list[Rules] = []
        self.unreadable: dict[int, tuple[int, str]] = {}  # By game: a line, and the cause.
        self.name_numbers: dict[str, int] = {}  # By `name_key`.
        self.games: Any = LoggedGame.array(0)
        self.facts: Any = np.zeros(0, FACT)
        self._parts = [(self.games, self.facts)]
        self._fact_count = self._move_count = 0
        self.number_rules = functools.cache(self._number_rules)

    def number_name(self, text: str) -> int:
        if not 0 < len(key := name_key(text)) <= _LONGEST_NAME:
            raise InputError(f"a player needs a name of 1 to {_LONGEST_NAME} characters.")
        if self.name_numbers.setdefault(key, len(self.names)) == len(self.names):
            self.names.append(harmless(text))
        return self.name_numbers[key]

    def _number_rules(self, name: str | None, dice: int | None) -> int:
        """What the caller gave replaces what a log says."""
        given, given_dice = self._given
        own_dice = None if isinstance(given, Rules) else dice
        rules = read_rules(given or name or "perudo", given_dice or own_dice)
        if rules not in self.rule_sets:
            self.rule_sets.append(rules)
        return self.rule_sets.index(rules)

    def count_moves(self, moves: int) -> None:
        self._move_count += moves
        if self._move_count > MAX_MOVES:
            raise InputError(f"the logs hold over the limit of {MAX_MOVES:,} moves. Give fewer at a time.")

    def add(
        self, ids: Sequence[str], rules: Any, names: Ints, facts: Any, sizes: Any, *, seated: bool
    ) -> None:
        """Games of the latest file, with `sizes` facts each. `seated` says that `names` are by seat.

        Otherwise a game may have ended before all had moved, so tables up to the largest here are tried.
        """
        games: Any = LoggedGame.array(len(ids))
        seats = (names != NOBODY).sum(axis=1).clip(MIN_SEATS)
        games["file"], games["rules"], games["names"] = len(self.files) - 1, rules, names
        games["stop"] = self._fact_count + np.cumsum(sizes)
        games["start"], games["first_order"] = games["stop"] - sizes, np.searchsorted(TABLE_SIZES, seats)
        largest = np.searchsorted(TABLE_SIZES, seats.max(initial=0), "right") - 1
        games["last_order"] = games["first_order"] if seated else largest
        self._parts.append((games, facts))
        self._fact_count += len(facts)
        self.ids += ids

    def close(self) -> None:
        games, facts = zip(*self._parts, strict=True)
        self.games, self.facts = np.concatenate(games, dtype=LoggedGame.layout), np.concatenate(facts)
        self._parts.clear()
        self._round_starts = np.flatnonzero(self.facts["kind"] == ROUND)

    def step(
        self, numbers: Ints, search: Search | None = None, under: Rules | None = None
    ) -> Iterator[tuple[Any, Any]]:
        """The numbered games, some at a time, with the legal ones' rounds. `under` only tries other rules."""
        games, rule_sets = self.games, Switches.array(len(self.rule_sets))
        for place, rules in enumerate(self.rule_sets):
            rule_sets[place] = switches_of(under or rules)
        if under:
            games, numbers = games[numbers], np.arange(len(numbers))
        first, last = (np.searchsorted(self._round_starts, games[end][numbers]) for end in ("start", "stop"))
        cuts = np.flatnonzero(np.diff(np.cumsum(last - first) // _ROUNDS_AT_ONCE)) + 1
        search = Search.new() if search is None else search
        for some, lengths in zip(np.split(numbers, cuts), np.split(last - first, cuts), strict=True):
            rounds = Round.array(lengths.sum())
            written = step_games(games, some, self.facts, rule_sets, search, rounds)
            yield games[some], rounds[:written]

    def seated(self, numbers: Any) -> Ints:
        """[game, seat]: the numbers of the names, or NOBODY."""
        player_in = np.argsort(SEAT_ORDERS)[self.games["order"][numbers]]
        return np.take_along_axis(self.games["names"][numbers], player_in, axis=-1)

    def players_of(self, number: int) -> list[str]:
        """Clockwise."""
        seated = self.seated(number)[: TABLE_SIZES[self.games[number].order]]
        return ["?" if name == NOBODY else self.names[name] for name in seated]


def no_names(games: int) -> Ints:
    return np.full((games, MAX_SEATS), NOBODY)


def name_key(text: str) -> str:
    return harmless(text).casefold()


def harmless(text: str) -> str:
    """Trimmed, with whatever would steer a terminal spelled out."""
    text = unicodedata.normalize("NFC", text.strip())
    return re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: repr(found[0])[1:-1], text)


@functools.lru_cache(maxsize=2**14)
def cup_in(text: str) -> int:
    """Also as a program writes a list, or a column of numbers that has gaps."""
    dice = re.sub(r"""[][(){}'"]|\.0\b""", "", text).strip()
    return cup_of(read_cup(dice) if dice not in ("", "0") else ())


@functools.lru_cache(maxsize=2**14)
def move_in(text: str) -> int:
    return NO_BID if text.strip().casefold() in ("", "pass") else read_move(text.strip())


@contextmanager
def opened(path: Path) -> Iterator[io.TextIOWrapper]:
    try:
        with io.TextIOWrapper(pa.input_stream(path), "utf-8-sig", newline="") as text:
            yield text
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error}. Restore it, or leave it out.") from None
