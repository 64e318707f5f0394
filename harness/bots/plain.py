"""A view for users' plain Python, to which a struct's fields and methods are ten times too slow.

It holds no rule of its own: it copies the struct's fields, and remembers what the struct's methods say.
"""

import struct
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from harness.bots.views import Bid, FullView, NarrowView, PastRound
from harness.game.rules import FACES, MAX_TOTAL
from harness.support.structs import Ints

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
_read_table = _unpacker("seat", "seats", "_stream", "_draws", "_bid_count")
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
        return cls(*outcome, past.dice.copy(), past.cups.copy(), list(map(_bid, bids.tolist())))


_bid = cache(PlainBid._make)
ByFace = dict[int, Any]
_hands: dict[tuple[object, ...], tuple[ByFace, ...]] = {}
_odds: dict[tuple[int, bool, int], tuple[dict[int, float], ...]] = {}
_lowests: dict[bytes, ByFace] = {}


def _hand_of(view: NarrowView) -> tuple[ByFace, ...]:
    """`matches`, `is_wild`, `p_true` and `p_exact` by face. Hands share their odds, to stay in cache."""
    answers = []
    for face in _FACES:
        key = view.matches(face), view.is_wild(face), view.unseen
        if key not in _odds:
            _odds[key] = tuple(
                {quantity: method(quantity, face) for quantity in range(MAX_TOTAL + 1)}
                for method in (view.p_true, view.p_exact)
            )
        answers.append((*key[:2], *_odds[key]))
    return tuple(dict(zip(_FACES, column, strict=True)) for column in zip(*answers, strict=True))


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
        self.cup, self.rules, hand = self._cup, self._rules, (cup, self.unseen, self.palifico, rules)
        try:
            self._matches, self._is_wild, self._p_true, self._p_exact = _hands[hand]
            self._lowest = _lowests[lowest]
        except KeyError:
            if len(_hands) > 2**15:
                _hands.clear()
            answers = _hands[hand] = _hands.get(hand) or _hand_of(self._struct)
            self._matches, self._is_wild, self._p_true, self._p_exact = answers
            self._lowest = _lowests[lowest] = dict(enumerate(self._struct._lowest.tolist()[1:], 1))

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
            return self._p_true[face][quantity]
        except KeyError:
            return self._struct.p_true(quantity, face)

    def p_exact(self, quantity: int, face: int) -> Any:
        try:
            return self._p_exact[face][quantity]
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
        self.seat, self.seats, self._stream, self._draws, self._bid_count = _read_table(self._bytes)

    @property
    def bids(self) -> list[PlainBid]:
        end = _BIDS_START + _BID_SIZE * self._bid_count
        return [*map(_bid, _read_bids(self._bytes[_BIDS_START:end]))]

    @property
    def history(self) -> list[PlainRound]:
        view = self._struct
        told, finished = view._rounds_told, view._round_count
        del self._history[told:]  # A new game begins with none told.
        if told < finished:
            self._history += map(PlainRound.of, view.history[told:])
            view._rounds_told = finished
        return self._history.copy()

    def random(self) -> float:
        number = FullView.random(self)  # type: ignore[arg-type]
        self._words[_DRAWS] = self._draws
        return number


# The private ones are for built-in bots that a user's bot calls.
for _name in ("dice", "memory", "_dice", "_bids", "_game", "_memory", "_round_count"):
    setattr(PlainFullView, _name, property(attrgetter(f"_struct.{_name}")))


def plain_view(view: NarrowView) -> PlainNarrowView:
    return (PlainFullView if isinstance(view, FullView) else PlainNarrowView)(view)
