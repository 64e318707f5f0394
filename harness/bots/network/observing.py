"""A network's inputs: whole numbers from -ONE to ONE, of this round alone. docs/porting.md lists them."""

from typing import Any

from numba.extending import intrinsic

from harness.bots.network.actions import face_places, first_jump, sixths
from harness.bots.views import FullView
from harness.game import moves, packed
from harness.game.position import calza_pays, next_player, players_left
from harness.game.rules import FACES
from harness.support.jit import inline
from harness.support.structs import type_of

ONE = 128
_TABLE_INPUTS, _FACE_INPUTS = 40, 21
INPUTS = _TABLE_INPUTS + FACES * _FACE_INPUTS
# Where a face's inputs about this round's bids begin.
_RECENT, _OPENED, _BIDDERS = 9, 12, 13
_SELF, _PREVIOUS, _NEXT, _OTHER = range(4)


@intrinsic
def with_methods(_typing_context: Any, view: Any) -> Any:
    """In a kernel, whose structs have fields alone: the same full view, with its methods."""
    return type_of(FullView)(view), lambda _context, _builder, _signature, arguments: arguments[0]


@inline
def _odds(chance: float) -> int:
    return int(chance * ONE + 0.5)


@inline
def _clipped(value: int) -> int:
    return min(max(value, -ONE), ONE)


@inline
def _boldness(view: FullView, quantity: int, face: int) -> int:
    """How far a bid lies above the whole table's mean."""
    return _clipped(6 * (FACES * quantity - sixths(view, view.total, face)))


@inline
def _put(inputs: Any, start: int, values: Any) -> None:
    for index in range(len(values)):
        inputs[start + index] = values[index]


@inline
def _observe_table(view: FullView, inputs: Any, dice: int, previous: int, following: int) -> None:
    players, rules = players_left(dice), view.rules
    before, after = packed.get(dice, previous), packed.get(dice, following)
    beyond = packed.get(dice, next_player(dice, following)) * (players > 2)
    _put(inputs, 0, (24 * view.held, 5 * view.unseen, 2 * ONE // view.total, 24 * after, 24 * before))
    _put(inputs, 5, (24 * beyond, 32 * (players - 2), 32 * (rules.dice - view.held)))
    calza_allowed = moves.round_allows_calza(rules, view.palifico, players)
    flags = (
        players == 2, view.held == 1, after == 1, before == 1, view.palifico, view.can_dudo, view.can_calza,
        view.can_calza and calza_pays(rules, view.held), calza_allowed,
        calza_allowed and calza_pays(rules, after),
        view.can_dudo and view._bids[view._bid_count - 1].seat != previous,
        rules.palifico, not rules.open_on_aces, rules.aces_wild_low, rules.aces_wild_high, rules.aces_plain,
        rules.raises_never_lower, rules.raises_face_first, rules.palifico_face_one_die, rules.calza_by_anyone,
        rules.calza_reward_bidder_pays, rules.calza_reward_others_pay, not rules.loss_one, rules.loss_bluff,
    )  # fmt: skip
    for index in range(len(flags)):
        inputs[8 + index] = ONE * flags[index]
    if view.can_dudo:
        quantity, face = view.quantity, view.face
        for step in range(3):
            inputs[32 + step] = _odds(view.p_true(quantity + step - 1, face))
        shortfall = FACES * (quantity - view.matches(face)) - sixths(view, view.unseen, face)
        jump = _boldness(view, quantity, face)
        if view._bid_count > 1:
            earlier = view._bids[view._bid_count - 2]
            jump -= _boldness(view, earlier.quantity, earlier.face)
        _put(inputs, 35, (_odds(view.p_exact(quantity, face)), _clipped(6 * shortfall), _clipped(jump)))
        _put(inputs, 38, (_boldness(view, quantity, face), _clipped(16 * view._bid_count)))


@inline
def _start_of(places: int, face: int) -> int:
    return _TABLE_INPUTS + packed.get(places, face - 1) * _FACE_INPUTS


@inline
def _observe_face(view: FullView, inputs: Any, places: int, face: int) -> None:
    start, lowest, jump = _start_of(places, face), view.lowest(face), first_jump(view, face)
    _put(inputs, start, (_clipped(32 * view.matches(face)), 32 * (face - 4)))
    if lowest <= view.total:
        _put(inputs, start + 2, (ONE, _boldness(view, lowest, face), _clipped(16 * (jump - lowest - 1))))
        inputs[start + 5] = _odds(view.p_true(lowest, face))
        for step in range(3):
            inputs[start + 6 + step] = _odds(view.p_true(jump + step, face))


@inline
def _observe_bids(view: FullView, inputs: Any, places: int, previous: int, following: int) -> None:
    """For each face and each kind of bidder: how often they named it, and how boldly they last did."""
    for index in range(view._bid_count):
        bid, age = view._bids[index], view._bid_count - 1 - index
        start, seat = _start_of(places, bid.face), bid.seat
        if age < _OPENED - _RECENT:
            inputs[start + _RECENT + age] = ONE
        if index == 0:
            inputs[start + _OPENED] = ONE
        who = (
            _SELF
            if seat == view.seat
            else _PREVIOUS
            if seat == previous
            else _NEXT
            if seat == following
            else _OTHER
        )
        place = start + _BIDDERS + 2 * who
        inputs[place] = _clipped(inputs[place] + (12 * view._dice[seat] if who == _OTHER else 64))
        inputs[place + 1] = _boldness(view, bid.quantity, bid.face)


@inline
def observe_in_places(view: FullView, inputs: Any, places: int) -> None:
    dice, previous = 0, view.seat
    for step in range(view.seats):
        seat = view.seat + step - (view.seats if view.seat + step >= view.seats else 0)
        dice += packed.repeated(seat, view._dice[seat])
        previous = seat if view._dice[seat] else previous
    following = next_player(dice, view.seat)
    for index in range(INPUTS):
        inputs[index] = 0
    _observe_table(view, inputs, dice, previous, following)
    for face in range(1, FACES + 1):
        _observe_face(view, inputs, places, face)
    _observe_bids(view, inputs, places, previous, following)


@inline
def observe(view: FullView, inputs: Any) -> None:
    observe_in_places(view, inputs, face_places(view))
