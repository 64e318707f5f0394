"""One round, solved by walking the tree of public bids.

Given the bids, each seat's possible cups are a set, independent of the other seats'. So the chance of
each way for the round to end is a convolution of the seats' match counts. Seats count from the opener.
"""

from typing import Annotated, Any

import numpy as np

from harness.engine.asking import Seated
from harness.engine.exact.cup_sets import FULL, NO_SET, CupSets, every_cup, is_nearly_full, split, unpack_part
from harness.game import moves
from harness.game.position import widest_gap
from harness.game.rules import FACES, MAX_DICE, MAX_SEATS, MAX_TOTAL
from harness.support.jit import inline, kernel
from harness.support.structs import Bytes, Floats, Ints, Struct

SOLVED = 0
CALLS = (moves.DUDO, moves.CALZA)
SURPLUSES = 2 * MAX_DICE + 1  # Room for count minus quantity, from minus `widest_gap` to plus it.
_DEPTHS = moves.MAX_BIDS + 1
_COUNTS = MAX_DICE + 1


class Walk(Struct):
    """The stack of the walk. A depth is a number of bids made."""

    endings: Annotated[Floats, MAX_SEATS, len(CALLS), SURPLUSES]  # By caller: the result.
    expected_bids: float
    cup_set: Annotated[Ints, MAX_SEATS]
    set_before: Annotated[Ints, _DEPTHS]  # The mover's set, before its move split it.
    next_part: Annotated[Ints, _DEPTHS]
    # [depth, face - 1, k]: the chance that the seats other than the mover and the next have under k matches.
    bystanders_under: Annotated[Floats, _DEPTHS, FACES, MAX_TOTAL + 2]
    bystander_dice: Annotated[Ints, _DEPTHS]
    faces_ready: Annotated[Ints, _DEPTHS]  # A bit for each face that `bystanders_under` holds.
    product: Annotated[Floats, 2, MAX_TOTAL + _COUNTS]
    window: Annotated[Floats, 2 * _COUNTS + SURPLUSES]
    others_under: Annotated[Floats, _COUNTS + SURPLUSES]


@inline
def _after(seat: int, seats: int) -> int:
    return seat + 1 if seat + 1 < seats else 0


@inline
def _convolve_bystanders(sets: CupSets, walk: Walk, seats: int, caller: int, depth: int, column: Any) -> None:
    """The bystanders' sets stay the same for every raise from one node, so this is shared among them."""
    dice, seat, current = 0, caller, 0
    walk.product[0, 0] = 1.0
    for _ in range(seats - 2):
        seat = _after(seat, seats)
        cup_set = np.uint64(walk.cup_set[seat])
        for count in range(dice + _COUNTS):
            walk.product[1 - current, count] = 0.0
        for count in range(dice + 1):
            chance = walk.product[current, count]
            for own in range(_COUNTS):
                walk.product[1 - current, count + own] += chance * sets.matches[cup_set, column, own]
        dice, current = dice + sets.held[cup_set], 1 - current
    running = 0.0
    for count in range(dice + 1):
        running += walk.product[current, count]
        walk.bystanders_under[depth, column, count + 1] = running
    walk.bystander_dice[depth] = dice
    walk.faces_ready[depth] |= 1 << column


@inline
def _add_calls(
    sets: CupSets, walk: Walk, seats: int, bidder: int, depth: int, standing: int, first_part: int, gap: int
) -> None:
    """Add the endings in which the bid that was made at `depth` is called at once."""
    caller, column = _after(bidder, seats), np.uint64(moves.face_of(standing) - 1)
    if not walk.faces_ready[depth] >> column & 1:
        _convolve_bystanders(sets, walk, seats, caller, depth, column)
    everything, bidders_set = walk.bystander_dice[depth] + 1, np.uint64(walk.cup_set[bidder])
    for taken in range(2 * (_COUNTS + gap - 1)):
        limit = min(max(moves.quantity_of(standing) + gap - taken, 0), everything)
        walk.window[taken] = walk.bystanders_under[depth, column, np.uint64(limit)]
    # others_under[own]: the chance that, with `own` matches from the caller, the surplus is under `gap`.
    for own in range(_COUNTS + 2 * gap - 1):
        chance = 0.0
        for bidders in range(_COUNTS):
            chance += sets.matches[bidders_set, column, bidders] * walk.window[own + bidders]
        walk.others_under[own] = chance
    others = walk.bystanders_under[depth, column, everything] * sets.chance[bidders_set]

    for call in range(len(CALLS)):
        callers_set = np.uint64(sets.parts[first_part + call])
        if callers_set == NO_SET:
            continue
        reached = at_most = others * sets.chance[callers_set]
        for step in range(2 * gap):
            under = 0.0
            for own in range(_COUNTS):
                under += sets.matches[callers_set, column, own] * walk.others_under[own + step]
            walk.endings[caller, call, 2 * gap - step] += at_most - under
            at_most = under
        walk.endings[caller, call, 0] += at_most
        walk.expected_bids += reached * (depth + 1)


@kernel
def walk_round(seated: Seated, lookups: Bytes, sets: CupSets, walk: Walk, contestants: Ints) -> int:
    """Add to `walk.endings` and `walk.expected_bids`. `contestants` [seat] holds (entrant, dice).

    Returns SOLVED, or what `split` gave in place of an index.
    """
    if is_nearly_full(sets):
        return FULL
    seats, gap = len(contestants), widest_gap(seated.rules)
    for seat in range(seats):
        walk.cup_set[seat] = every_cup(sets, contestants[seat, 0], contestants[seat, 1])
    depth, mover, standing = -1, seats - 1, moves.NO_BID
    while True:
        # The seat after `mover` faces `standing`.
        facing = _after(mover, seats)
        whole = walk.cup_set[facing]
        first_part = int(sets.first_part[np.uint64(whole), np.uint64(standing)])
        if first_part == 0:
            first_part = split(seated, lookups, sets, whole, standing)
            if first_part < 0:
                return first_part
        if sets.parts[first_part] != NO_SET or sets.parts[first_part + 1] != NO_SET:
            called_at: Any = np.uint64(depth)
            if gap == 1:  # As a constant, so that the usual case is unrolled.
                _add_calls(sets, walk, seats, mover, called_at, standing, first_part, 1)
            else:
                _add_calls(sets, walk, seats, mover, called_at, standing, first_part, gap)
        if sets.parts[first_part + 2]:
            depth, mover = depth + 1, facing
            walk.set_before[depth], walk.next_part[depth], walk.faces_ready[depth] = whole, first_part + 2, 0

        while sets.parts[walk.next_part[depth]] == 0:
            walk.cup_set[mover] = walk.set_before[depth]
            depth, mover = depth - 1, (mover if mover else seats) - 1
            if depth < 0:
                return SOLVED
        standing, walk.cup_set[mover] = unpack_part(sets.parts[walk.next_part[depth]])
        walk.next_part[depth] += 1
