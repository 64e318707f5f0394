"""The sets of cups that a narrow bot may hold, given its bids so far.

The same few sets recur all over the tree of bids, so each is stored once, and so is the way that it
splits by move when facing a bid. One store serves all rounds with equal total dice and equal switches.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from harness.engine.asking import UNKNOWN, Seated, look_up, situation
from harness.game import dice, moves
from harness.game.cups import CUP_CHANCE, FIRST_CUP, PACKED_FACES, count_matches
from harness.game.rules import FACES, MAX_DICE
from harness.game.switches import Switches
from harness.support.jit import inline, subroutine
from harness.support.structs import Bytes, Floats, Int32s, Struct

MAX_SETS = 2**16
_MAX_MEMBERS = 64 * MAX_SETS
_MAX_PARTS = 64 * MAX_SETS
_BUCKETS = 4 * MAX_SETS
_LARGEST_SET = int(np.diff(FIRST_CUP).max())

NO_SET = 0
BAD_MOVE, FULL = -1, -2  # From `split`, in place of an index.


class CupSets(Struct):
    rules: Switches
    total: int
    palifico: bool
    calza_allowed: bool
    set_count: int
    part_count: int
    move_of_member: Annotated[Bytes, _LARGEST_SET]
    bucket: Annotated[Int32s, _BUCKETS]  # An open hash table of the sets, by their content.
    entrant: Annotated[Int32s, MAX_SETS]
    held: Annotated[Int32s, MAX_SETS]
    members_end: Annotated[Int32s, MAX_SETS]  # A set's cups begin where the previous set's end.
    members: Annotated[NDArray[np.int16], _MAX_MEMBERS]
    chance: Annotated[Floats, MAX_SETS]
    # [set, face - 1, matches]: the chance of being dealt a cup in the set that has so many matches.
    matches: Annotated[Floats, MAX_SETS, FACES, MAX_DICE + 1]
    # [set, standing bid]: where its parts begin, or 0. They are the set that calls dudo, the set that
    # calls calza, then `part_of(bid, set)` for each raise, and a closing 0.
    first_part: Annotated[Int32s, MAX_SETS, moves.MOVE_CODES]
    parts: Annotated[Int32s, _MAX_PARTS]


def reset(sets: CupSets, rules: Switches, total: int, palifico: bool, calza_allowed: bool) -> None:
    sets.first_part[: sets.set_count] = sets.bucket[:] = 0
    sets.set_count = sets.part_count = 1
    sets.rules, sets.total, sets.palifico, sets.calza_allowed = rules, total, palifico, calza_allowed


@inline
def part_of(move: int, cup_set: int) -> int:
    return cup_set << 8 | move


@inline
def unpack_part(part: int) -> tuple[int, int]:
    return part & 255, part >> 8


@inline
def is_nearly_full(sets: CupSets) -> bool:
    """Whether one more split might not fit."""
    return bool(
        sets.set_count + _LARGEST_SET >= MAX_SETS
        or sets.part_count + _LARGEST_SET + 3 >= _MAX_PARTS
        or sets.members_end[sets.set_count - 1] + 2 * _LARGEST_SET >= _MAX_MEMBERS
    )


@inline
def _is_same(sets: CupSets, known: int, entrant: int, start: int, size: int) -> bool:
    known_start = sets.members_end[known - 1]
    if sets.entrant[known] != entrant or sets.members_end[known] - known_start != size:
        return False
    equal = 0
    for index in range(size):
        equal += sets.members[known_start + index] == sets.members[start + index]
    return equal == size


@subroutine
def _intern(sets: CupSets, entrant: int, held: int, size: int) -> int:
    """The set of the `size` cups that were just written past the last set's."""
    start, digest = sets.members_end[sets.set_count - 1], entrant
    for index in range(start, start + size):
        digest = 463 * digest + sets.members[index]
    slot = dice.draw(digest, 1) & _BUCKETS - 1
    while sets.bucket[slot] != NO_SET:
        if _is_same(sets, sets.bucket[slot], entrant, start, size):
            return int(sets.bucket[slot])
        slot = (slot + 1) % _BUCKETS

    new = sets.bucket[slot] = sets.set_count
    sets.set_count += 1
    sets.entrant[new], sets.held[new], sets.members_end[new], sets.chance[new] = (
        entrant,
        held,
        start + size,
        0.0,
    )
    for column in range(FACES):
        for matches in range(MAX_DICE + 1):
            sets.matches[new, column, matches] = 0.0
    for index in range(start, start + size):
        cup = sets.members[index]
        sets.chance[new] += CUP_CHANCE[cup]
        for face in range(1, FACES + 1):
            matches = count_matches(sets.rules, PACKED_FACES[cup], face, sets.palifico)
            sets.matches[new, face - 1, matches] += CUP_CHANCE[cup]
    return new


@inline
def every_cup(sets: CupSets, entrant: int, held: int) -> int:
    start, size = sets.members_end[sets.set_count - 1], FIRST_CUP[held + 1] - FIRST_CUP[held]
    for index in range(size):
        sets.members[start + index] = FIRST_CUP[held] + index
    return _intern(sets, entrant, held, size)


@subroutine
def split(seated: Seated, lookups: Bytes, sets: CupSets, whole: int, standing: int) -> int:
    """Divide a set by the move that each cup makes, and return where the parts begin."""
    if is_nearly_full(sets):
        return FULL
    entrant, held, start = int(sets.entrant[whole]), int(sets.held[whole]), sets.members_end[whole - 1]
    size = sets.members_end[whole] - start
    for index in range(size):
        facing = situation(sets.members[start + index], sets.total - held, sets.palifico, sets.calza_allowed)
        sets.move_of_member[index] = look_up(seated, lookups, entrant, facing, standing)
        if sets.move_of_member[index] == UNKNOWN:
            return BAD_MOVE

    first = sets.first_part[whole, standing] = sets.part_count
    sets.parts[first] = sets.parts[first + 1] = NO_SET
    end = first + 2
    for leader in range(size):
        move = sets.move_of_member[leader]
        if move == UNKNOWN:
            continue
        free, gathered = sets.members_end[sets.set_count - 1], 0
        for index in range(leader, size):
            if sets.move_of_member[index] == move:
                sets.members[free + gathered] = sets.members[start + index]
                sets.move_of_member[index] = UNKNOWN
                gathered += 1
        subset = whole if gathered == size else _intern(sets, entrant, held, gathered)
        if moves.is_bid(move):
            sets.parts[end] = part_of(move, subset)
            end += 1
        else:
            sets.parts[first + (move == moves.CALZA)] = subset
    sets.parts[end], sets.part_count = 0, end + 1
    return first
