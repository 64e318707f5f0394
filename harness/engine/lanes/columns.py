"""The state of the games in lock step, a column for each field."""

from typing import Annotated

import numpy as np

from harness.game.rules import MAX_SEATS
from harness.support.jit import inline
from harness.support.structs import Bytes, Int32s, Ints, Struct

LANES = 256
CHAIRS = MAX_SEATS * LANES  # A chair is one seat of one lane: seat * LANES + lane.


class Lanes(Struct):
    """One block of memory, which lets the compiler see that no two columns overlap."""

    game: Annotated[Ints, LANES]  # Counted from the batch's first.
    order: Annotated[Ints, LANES]
    key: Annotated[Ints, LANES]
    tally: Annotated[Ints, LANES]
    ending: Annotated[Ints, LANES]  # How the round ended: its bids, its call and its last turn.
    bits: Annotated[Ints, LANES]  # These two are of the seat being dealt.
    hand: Annotated[Ints, LANES]
    held: Annotated[Int32s, LANES]
    had_one_die: Annotated[Int32s, LANES]
    opener: Annotated[Int32s, LANES]
    palifico: Annotated[Int32s, LANES]
    faces: Annotated[Int32s, LANES]  # Packed: the whole table's dice by face.
    setting: Annotated[Int32s, LANES]  # The situation of cup 0, were it full.
    flagged: Annotated[Bytes, LANES]  # A player has gone out, or the game has run too long.
    queue: Annotated[Int32s, LANES]  # A turn for each lane that is still bidding.
    move: Annotated[Bytes, LANES]  # The answer to each turn in the queue.
    gaps: Annotated[Int32s, LANES]
    calls: Annotated[Ints, LANES]  # The endings so far, from the last place down.
    lookup_start: Annotated[Int32s, CHAIRS]
    row: Annotated[Int32s, CHAIRS]  # The chair's place in the lookups when no bid stands.
    next_turn: Annotated[Int32s, CHAIRS]  # The turn that follows a bid from the chair, less the bid.


# A turn packs the last bidder, the chair to move and the standing bid.


@inline
def turn_of(bidder: int, chair: int) -> int:
    return bidder << 24 | chair << 8


@inline
def bidder_of(turn: int) -> int:
    return turn >> 24 & 255


@inline
def chair_of(turn: int) -> int:
    return turn >> 8 & 65535


@inline
def standing_of(turn: int) -> int:
    return turn & 255


@inline
def queue_flagged(flags: Bytes, queue: Int32s, width: int) -> int:
    length = 0
    for index in range(width):
        queue[np.uint64(length)] = index
        length += flags[index]
    return length
