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
from harness.game import packed
from harness.game.cups import CUPS, HELD, PACKED_FACES
from harness.game.switches import Switches
from harness.support.jit import inline
from harness.support.structs import Bytes, Floats, Int32s, Ints, Struct

_VECTOR = 8  # Rounding a short pass up to this spares it a slow remainder.


class Slips(Struct):
    """The further columns of a table whose bots bluff or blunder."""

    key: Annotated[Ints, LANES]
    bluff: Annotated[Floats, CHAIRS]
    blunder: Annotated[Floats, CHAIRS]
    # These are by place in the queue.
    turn_key: Annotated[Ints, LANES]
    turn_number: Annotated[Ints, LANES]
    turn_bluff: Annotated[Floats, LANES]
    turn_blunder: Annotated[Floats, LANES]
    is_slip: Annotated[Bytes, LANES]
    # These are of the turns that slip, gathered so that their mistakes are made together.
    queue: Annotated[Int32s, LANES]
    faces: Annotated[Ints, LANES]
    own_dice: Annotated[Ints, LANES]
    held: Annotated[Ints, LANES]
    palifico: Annotated[Ints, LANES]
    standing: Annotated[Ints, LANES]
    move: Annotated[Ints, LANES]
    slip_key: Annotated[Ints, LANES]
    slip_blunder: Annotated[Floats, LANES]


@inline
def make_mistakes(rules: Switches, lanes: Lanes, slips: Slips, bids: int, bidding: int) -> None:
    for index in range(bidding):
        chair = chair_of(lanes.queue[index])
        slips.turn_key[index], slips.turn_number[index] = slips.key[chair % LANES], lanes.tally[chair % LANES]
        slips.turn_bluff[index], slips.turn_blunder[index] = slips.bluff[chair], slips.blunder[chair]
    for index in range(bidding):
        key = mistakes.turn_key(slips.turn_key[index], rounds_in(slips.turn_number[index]), bids)
        is_bluff = mistakes.is_bluff(slips.turn_bluff[index], lanes.move[index], key)
        slips.turn_key[index] = key
        slips.is_slip[index] = is_bluff | mistakes.is_blunder(slips.turn_blunder[index], key)
    slipping = queue_flagged(slips.is_slip, slips.queue, bidding)
    for place in range(slipping):
        index = slips.queue[place] & LANES - 1
        turn = lanes.queue[index]
        chair, lane = chair_of(turn), chair_of(turn) % LANES
        cup = np.uint64(lanes.row[chair] - lanes.lookup_start[chair]) % np.uint64(CUPS)
        slips.faces[place], slips.own_dice[place] = PACKED_FACES[cup], HELD[cup]
        slips.held[place], slips.palifico[place] = lanes.held[lane], lanes.palifico[lane]
        slips.standing[place], slips.move[place] = standing_of(turn), lanes.move[index]
        slips.slip_key[place], slips.slip_blunder[place] = slips.turn_key[index], slips.turn_blunder[index]
    for place in range(-(-slipping // _VECTOR) * _VECTOR):
        total, palifico = packed.total(slips.held[place]), slips.palifico[place] != 0
        facing = mistakes.Facing(
            slips.faces[place], slips.own_dice[place], slips.standing[place], total, palifico
        )
        chances = 1.0, slips.slip_blunder[place]  # A slip that is no blunder is a bluff.
        slips.move[place] = mistakes.with_mistakes(
            rules, chances, slips.move[place], facing, slips.slip_key[place]
        )
    for place in range(slipping):
        lanes.move[np.uint64(slips.queue[place])] = slips.move[place]
