"""A view for users' plain Python, to which a struct's fields and methods are ten times too slow.

It copies the struct's fields, and remembers what the struct's methods and the tables of odds say.
"""

import struct
from collections.abc import Callable
from functools import cache, cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from harness.bots.views import Bid, FullView, NarrowView, PastRound
from harness.game.odds import p_at_least, p_exactly
from harness.game.rules import FACES, MAX_DICE, MAX_TOTAL
from harness.support.structs import Ints

_MOST_HANDS = 4096  # One set of rules has 922.
_FACES = range(1, FACES + 1)
_FIELDS: Any = FullView.layout.fields
_BIDS_START, _BID_SIZE = _FIELDS["_bids"][1], Bid.layout.itemsize
_DRAWS = _FIELDS["_draws"][1] // 8


def _unpacker(*names: str) -> Callable[[Any], tuple[Any, ...]]:
    """Reads these fields of a view's memory in one call. Arrays and structs come as bytes."""
    codes, end = "=", 0
    for dtype, offset in (_FIELDS[name] for name in names):
        codes += f"{offset - end}x" + {"i": "q", "b": "?"}.get(dtype.kind, f"{dtype.itemsize}s")
        end = offset + dtype.itemsize
    return struct.Struct(codes).unpack_from


_read_situation = _unpacker(*NarrowView.layout.names or ())
_read_table = _unpacker("seat", "seats", "_stream", "_draws", "_round_count", "_rounds_told", "_bid_count")
_read_bids = struct.Struct("=qqq").iter_unpack


class PlainBid(NamedTuple):
    seat: int
    quantity: int
    face: int


class PlainRound(NamedTuple):
    palifico: bool
    seats: int
    caller: int
    call: int
    count: int  # type: ignore[assignment]
    dice: Ints
    cups: Ints
    bids: list[PlainBid]

    @classmethod
    def of(cls, past: PastRound) -> "PlainRound":
        bids: Any = past.bids
        outcome = past.palifico, past.seats, past.caller, past.call, past.count
        return cls(*outcome, past.dice.copy(), past.cups.copy(), [*map(_bid, bids.tolist())])


class _Bids(dict[tuple[int, int, int], PlainBid]):
    def __missing__(self, fields: tuple[int, int, int]) -> PlainBid:
        return self.setdefault(fields, PlainBid(*fields))


_bid = _Bids().__getitem__  # Faster than functools.cache.
ByFace = dict[int, Any]
# By cup, palifico and rules: `matches`, `is_wild`, and the odds by the dice unseen.
_hands: dict[tuple[bytes, bool, bytes], tuple[ByFace, ByFace, list[tuple[ByFace, ByFace]]]] = {}
_lowests: dict[bytes, ByFace] = {}


@cache
def _odds(is_wild: tuple[bool, ...]) -> list[tuple[ByFace, ByFace]]:
    """For each number of unseen dice, the odds of at least and of exactly so many more, by face."""

    def by_face(chance: Callable[[int, int, bool], float], unseen: int) -> ByFace:
        needs = range(-MAX_DICE, MAX_TOTAL + 1)
        tables = {wild: {needed: chance(needed, unseen, wild) for needed in needs} for wild in set(is_wild)}
        return {face: tables[wild] for face, wild in zip(_FACES, is_wild, strict=True)}

    return [(by_face(p_at_least, unseen), by_face(p_exactly, unseen)) for unseen in range(MAX_TOTAL + 1)]


class PlainNarrowView:
    """Stands for a struct that is alone in its array. Call `refresh` whenever that has been filled."""

    def __init__(self, view: Any) -> None:
        self._struct, self._cup, self._rules = view, view.cup, view.rules
        self._bytes = view.base.view(np.uint8).data

    def refresh(self) -> None:
        (
            cup, self.held, self.unseen, self.total, self.quantity, self.face,
            self.palifico, self.can_dudo, self.can_calza, rules, lowest,
        ) = _read_situation(self._bytes)  # fmt: skip
        self.cup, self.rules = self._cup, self._rules
        try:
            self._matches, self._is_wild, odds = _hands[cup, self.palifico, rules]
            (self._p_true, self._p_exact), self._lowest = odds[self.unseen], _lowests[lowest]
        except KeyError:
            self._learn((cup, self.palifico, rules), lowest)
            PlainNarrowView.refresh(self)

    def _learn(self, hand: tuple[bytes, bool, bytes], lowest: bytes) -> None:
        if len(_hands) > _MOST_HANDS:
            _hands.clear()
        view = self._struct
        matches, is_wild = ({face: ask(face) for face in _FACES} for ask in (view.matches, view.is_wild))
        _hands[hand] = matches, is_wild, _odds(tuple(is_wild.values()))
        _lowests[lowest] = dict(enumerate(view._lowest.tolist()[1:], 1))

    def lowest(self, face: int) -> Any:
        try:
            return self._lowest[face]
        except KeyError:
            return self._struct.lowest(face)

    def matches(self, face: int) -> Any:
        return self._matches[face] if face in self._matches else self._struct.matches(face)

    def is_wild(self, face: int) -> Any:
        return self._is_wild[face] if face in self._is_wild else self._struct.is_wild(face)

    def p_true(self, quantity: int, face: int) -> Any:
        try:
            return self._p_true[face][quantity - self._matches[face]]
        except KeyError:
            return self._struct.p_true(quantity, face)

    def p_exact(self, quantity: int, face: int) -> Any:
        try:
            return self._p_exact[face][quantity - self._matches[face]]
        except KeyError:
            return self._struct.p_exact(quantity, face)

    can_bid, raises = NarrowView.can_bid, NarrowView.raises

    def __repr__(self) -> str:
        return repr(self._struct)


class PlainFullView(PlainNarrowView):
    def __init__(self, view: Any) -> None:
        super().__init__(view)
        self._history: list[PlainRound] = []
        self._words = self._bytes.cast("q")

    def refresh(self) -> None:
        PlainNarrowView.refresh(self)
        (
            self.seat, self.seats, self._stream, self._draws,
            self._round_count, self._rounds_told, self._bid_count,
        ) = _read_table(self._bytes)  # fmt: skip

    @cached_property
    def dice(self) -> Any:
        return self._struct.dice

    @property
    def bids(self) -> list[PlainBid]:
        end = _BIDS_START + _BID_SIZE * self._bid_count
        return [*map(_bid, _read_bids(self._bytes[_BIDS_START:end]))]

    @property
    def history(self) -> list[PlainRound]:
        del self._history[self._rounds_told :]  # A new game begins with none told.
        if self._rounds_told < self._round_count:
            self._history += map(PlainRound.of, self._struct.history[self._rounds_told :])
            self._struct._rounds_told = self._rounds_told = self._round_count
        return self._history.copy()

    def random(self) -> float:
        number = FullView.random(self)  # type: ignore[arg-type]
        self._words[_DRAWS] = self._draws
        return number


# The private ones are for built-in bots that a user's bot calls.
for _name in ("memory", "_dice", "_bids", "_game", "_memory"):
    setattr(PlainFullView, _name, property(attrgetter(f"_struct.{_name}")))


def plain_view(view: NarrowView) -> PlainNarrowView:
    return (PlainFullView if isinstance(view, FullView) else PlainNarrowView)(view)
