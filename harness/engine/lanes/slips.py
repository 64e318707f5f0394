"""Bluffs and blunders, as passes over the lanes."""

from typing import Annotated

import numpy as np

from harness.bots import mistakes
from harness.engine.counts import rounds_in
from harness.engine.lanes.columns import (
    CHAIRS,
    LANES,
    Lanes,
    chair_of,
    queue_flagged,
    standing_of,
)
from harness.game import dice, packed
from harness.game.cups import CUPS, PACKED_FACES
from harness.game.switches import Switches
from harness.support.jit import inline
from harness.support.structs import Bytes, Floats, Int32s, Ints, Struct

_VECTOR = 8  # Rounding a short pass up to this spares it a slow remainder.


class Slips(Struct):
    """The further columns of a table whose bots bluff or blunder."""

    has_bluffs: bool
    has_blunders: bool
    key: Annotated[Ints, LANES]
    bluff: Annotated[Floats, CHAIRS]
    blunder: Annotated[Floats, CHAIRS]
    # These are by place in the queue.
    turn_key: Annotated[Ints, LANES]
    tally: Annotated[Ints, LANES]
    chance: Annotated[Floats, LANES]
    is_blunder: Annotated[Bytes, LANES]
    is_bluff: Annotated[Bytes, LANES]
    # These are of the turns that slip, gathered so that their mistakes are made together.
    queue: Annotated[Int32s, LANES]
    faces: Annotated[Int32s, LANES]
    held: Annotated[Int32s, LANES]
    palifico: Annotated[Int32s, LANES]
    turn: Annotated[Int32s, LANES]
    move: Annotated[Int32s, LANES]
    slip_key: Annotated[Ints, LANES]


@inline
def _whole_vectors(length: int) -> int:
    return -(-length // _VECTOR) * _VECTOR


@inline
def _gather_chances(lanes: Lanes, slips: Slips, by_chair: Floats, bidding: int) -> None:
    for index in range(bidding):
        slips.chance[index] = by_chair[chair_of(lanes.queue[index])]


@inline
def _gather_slips(lanes: Lanes, slips: Slips, flags: Bytes, bidding: int) -> int:
    slipping = queue_flagged(flags, slips.queue, bidding)
    for place in range(slipping):
        index = slips.queue[place] % LANES
        chair = chair_of(lanes.queue[index])
        cup = np.uint32(lanes.row[chair] - lanes.lookup_start[chair]) % np.uint32(CUPS)
        slips.faces[place], slips.slip_key[place] = PACKED_FACES[cup], slips.turn_key[index]
        slips.held[place], slips.palifico[place] = lanes.held[chair % LANES], lanes.palifico[chair % LANES]
        slips.turn[place], slips.move[place] = lanes.queue[index], lanes.move[index]
    return slipping


@inline
def _slip(slips: Slips, place: int) -> tuple[int, mistakes.Facing, int]:
    faces, standing, total = (
        slips.faces[place],
        standing_of(slips.turn[place]),
        packed.total(slips.held[place]),
    )
    facing = mistakes.Facing(faces, packed.total(faces), standing, total, slips.palifico[place] != 0)
    return slips.move[place], facing, slips.slip_key[place]


@inline
def _scatter_moves(lanes: Lanes, slips: Slips, slipping: int) -> None:
    for place in range(slipping):
        lanes.move[slips.queue[place] % LANES] = slips.move[place]


@inline
def make_mistakes(rules: Switches, lanes: Lanes, slips: Slips, bids: int, bidding: int) -> None:
    """`mistakes.with_mistakes` for every turn in the queue. Each kind has its own passes, which vectorise."""
    for index in range(bidding):
        lane = chair_of(lanes.queue[index]) % LANES
        slips.turn_key[index], slips.tally[index] = slips.key[lane], lanes.tally[lane]
    for index in range(_whole_vectors(bidding)):
        slips.turn_key[index] = mistakes.turn_key(slips.turn_key[index], rounds_in(slips.tally[index]), bids)

    if slips.has_blunders:
        _gather_chances(lanes, slips, slips.blunder, bidding)
        for index in range(_whole_vectors(bidding)):
            slips.is_blunder[index] = mistakes.is_blunder(slips.chance[index], slips.turn_key[index])
        slipping = _gather_slips(lanes, slips, slips.is_blunder, bidding)
        for place in range(_whole_vectors(slipping)):
            move, facing, key = _slip(slips, place)
            slips.move[place] = mistakes.blundered(
                rules, move, facing, dice.uniform(key, mistakes.WHICH_BLUNDER)
            )
        _scatter_moves(lanes, slips, slipping)

    if slips.has_bluffs:
        _gather_chances(lanes, slips, slips.bluff, bidding)
        for index in range(_whole_vectors(bidding)):
            is_bluff = mistakes.is_bluff(slips.chance[index], lanes.move[index], slips.turn_key[index])
            slips.is_bluff[index] = is_bluff & (slips.is_blunder[index] == 0)
        slipping = _gather_slips(lanes, slips, slips.is_bluff, bidding)
        for place in range(_whole_vectors(slipping)):
            move, facing, key = _slip(slips, place)
            slips.move[place] = mistakes.bluffed(rules, move, facing, dice.uniform(key, mistakes.WHICH_BLUFF))
        _scatter_moves(lanes, slips, slipping)
