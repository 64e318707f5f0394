"""The fast game loop: narrow bots, with many games in lock step.

Each pass does one step of a round for every lane. Passes of pure arithmetic compile to vector
instructions, and passes of lookups have no branches to mispredict. No pass both reads a lookup and
stores at a place that depends on it, since many processors hold every later load until they know that place.
"""

from typing import Annotated

import numpy as np

from harness.bots import mistakes
from harness.engine.asking import BAD_ANSWER, ENDLESS, FINISHED, UNKNOWN, Seated, fill_lookup, situation
from harness.engine.counts import TALLY, WINNER, round_tally, rounds_in
from harness.engine.table import opener_of, order_of
from harness.game import dice, moves, packed
from harness.game.cups import CUP_DICE, CUPS, PACKED_FACES, count_matches
from harness.game.position import (
    Position,
    next_player,
    players_left,
    position_after,
    starting_position,
    verdict,
)
from harness.game.rules import MAX_DICE, MAX_SEATS
from harness.game.state import MAX_ROUNDS
from harness.game.switches import Switches
from harness.support.jit import inline, kernel
from harness.support.structs import Bytes, Floats, Int32s, Ints, Struct

LANES = 256
CHAIRS = MAX_SEATS * LANES  # A chair is one seat of one lane: seat * LANES + lane.

_ROW_OFFSETS = [situation(cup, MAX_DICE - len(held), False, False) for cup, held in enumerate(CUP_DICE)]
# For each roll: its packed faces, above what it adds to a lane's `setting`. The kernel takes this as an
# argument. Were it a constant, the compiler would use vector gathers, which many processors run at a crawl.
HANDS = (PACKED_FACES.astype(np.int64) << 32 | _ROW_OFFSETS)[dice.CUP_OF_ROLL]


class Lanes(Struct):
    """One block of memory, which lets the compiler see that no two columns overlap."""

    game: Annotated[Ints, LANES]  # Counted from the batch's first.
    order: Annotated[Ints, LANES]
    key: Annotated[Ints, LANES]
    tally: Annotated[Ints, LANES]
    ending: Annotated[Ints, LANES]  # How the round ended: see `_ending`.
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
    calls: Annotated[Ints, LANES]  # The endings so far, from the last place down.
    lookup_start: Annotated[Int32s, CHAIRS]
    row: Annotated[Int32s, CHAIRS]  # The chair's place in the lookups when no bid stands.
    next_turn: Annotated[Int32s, CHAIRS]  # The turn that follows a bid from the chair, less the bid.


class Slips(Struct):
    """The further columns of a table whose bots bluff or blunder."""

    key: Annotated[Ints, LANES]
    bluff: Annotated[Floats, CHAIRS]
    blunder: Annotated[Floats, CHAIRS]
    # The rest are by place in the queue.
    turn_key: Annotated[Ints, LANES]
    turn_number: Annotated[Ints, LANES]
    turn_bluff: Annotated[Floats, LANES]
    turn_blunder: Annotated[Floats, LANES]
    is_slip: Annotated[Bytes, LANES]
    queue: Annotated[Int32s, LANES]


# A turn packs the last bidder, the chair to move and the standing bid.


@inline
def _turn(bidder: int, chair: int) -> int:
    return bidder << 24 | chair << 8


@inline
def _bidder(turn: int) -> int:
    return turn >> 24 & 255


@inline
def _chair(turn: int) -> int:
    return turn >> 8 & 65535


@inline
def _standing(turn: int) -> int:
    return turn & 255


@inline
def _ending(bids: int, call: int, turn: int) -> int:
    return bids << 40 | call << 32 | turn & 2**32 - 1


@inline
def _store_position(lanes: Lanes, lane: int, position: Position) -> None:
    lanes.held[lane], lanes.had_one_die[lane], lanes.opener[lane], lanes.palifico[lane] = position


@inline
def _link_chairs(lanes: Lanes, lane: int, seats: int) -> None:
    held = lanes.held[lane]
    for seat in range(MAX_SEATS):  # A fixed length, so that the compiler unrolls it.
        if seat < seats:
            lanes.next_turn[seat * LANES + lane] = _turn(seat, next_player(held, seat) * LANES + lane)


@inline
def _deal(rules: Switches, lanes: Lanes, hands: Ints, width: int, seats: int) -> None:
    for lane in range(width):
        held, palifico = lanes.held[lane], lanes.palifico[lane] != 0
        calza_allowed = moves.round_allows_calza(rules, palifico, players_left(held))
        lanes.setting[lane] = situation(0, packed.total(held) - MAX_DICE, palifico, calza_allowed)
        lanes.queue[lane] = _turn(0, lanes.opener[lane] * LANES + lane)
        lanes.faces[lane] = 0
    for seat in range(seats):
        if seat % dice.SEATS_A_DRAW == 0:
            for lane in range(width):
                lanes.bits[lane] = dice.round_bits(lanes.key[lane], rounds_in(lanes.tally[lane]), seat)
        for lane in range(width):
            lanes.hand[lane] = dice.roll(lanes.bits[lane], seat, packed.get(lanes.held[lane], seat))
        for lane in range(width):
            lanes.hand[lane] = hands[np.uint64(lanes.hand[lane])]
        for lane in range(width):
            chair, hand = seat * LANES + lane, lanes.hand[lane]
            lanes.faces[lane] += hand >> 32
            lanes.row[chair] = lanes.lookup_start[chair] + lanes.setting[lane] + (hand & 2**32 - 1)


@inline
def _look_up_moves(lanes: Lanes, lookups: Bytes, stride: int, start: int, stop: int) -> int:
    """Find the move for each queued turn from `start`. Halt at a gap in the lookups, and say where."""
    for index in range(start, stop):
        turn = lanes.queue[np.uint64(index)]
        move = lookups[np.uint64(lanes.row[_chair(turn)] + _standing(turn) * stride)]
        if move == UNKNOWN:
            return index
        lanes.move[np.uint64(index)] = move
    return stop


@inline
def _make_mistakes(rules: Switches, lanes: Lanes, slips: Slips, bids: int, bidding: int) -> None:
    for index in range(bidding):
        chair = _chair(lanes.queue[index])
        slips.turn_key[index], slips.turn_number[index] = slips.key[chair % LANES], lanes.tally[chair % LANES]
        slips.turn_bluff[index], slips.turn_blunder[index] = slips.bluff[chair], slips.blunder[chair]
    for index in range(bidding):
        key = mistakes.turn_key(slips.turn_key[index], rounds_in(slips.turn_number[index]), bids)
        is_bluff = mistakes.is_bluff(slips.turn_bluff[index], lanes.move[index], key)
        slips.turn_key[index] = key
        slips.is_slip[index] = is_bluff | mistakes.is_blunder(slips.turn_blunder[index], key)
    for place in range(_queue_flagged(slips.is_slip, slips.queue, bidding)):
        index = slips.queue[place] & LANES - 1
        turn = lanes.queue[index]
        chair, lane = _chair(turn), _chair(turn) % LANES
        cup = (lanes.row[chair] - lanes.lookup_start[chair]) % CUPS
        facing = mistakes.Facing(
            cup, _standing(turn), packed.total(lanes.held[lane]), lanes.palifico[lane] != 0
        )
        chances = slips.turn_bluff[index], slips.turn_blunder[index]
        move, key = int(lanes.move[index]), slips.turn_key[index]
        lanes.move[index] = mistakes.with_mistakes(rules, chances, move, facing, key)


@inline
def _make_moves(lanes: Lanes, bids: int, bidding: int) -> int:
    """Queue the turn after each bid, and set each call aside. Returns the length of the new queue."""
    kept = 0
    for index in range(bidding):
        turn, move = lanes.queue[index], lanes.move[index]
        following = lanes.next_turn[_chair(turn)] | move
        # Both are always written, and the one that does not apply is written over next.
        lanes.calls[np.uint64(bidding - 1 - index + kept)] = _ending(bids, move, turn)
        lanes.queue[np.uint64(kept)] = following
        kept += moves.is_bid(move)
    return kept


@inline
def _settle(rules: Switches, lanes: Lanes, width: int) -> None:
    for index in range(width):
        ending = lanes.calls[index]
        lanes.ending[_chair(ending) % LANES] = ending
    for lane in range(width):
        ending = lanes.ending[lane]
        bids, call, standing = ending >> 40, ending >> 32 & 255, _standing(ending)
        held, palifico = lanes.held[lane], lanes.palifico[lane] != 0
        count = count_matches(rules, lanes.faces[lane], moves.face_of(standing), palifico)
        surplus = count - moves.quantity_of(standing)
        seat, held_after = verdict(rules, held, _chair(ending) // LANES, _bidder(ending), call, surplus)
        _store_position(lanes, lane, position_after(rules, lanes.had_one_die[lane], seat, held_after))
        lanes.tally[lane] += round_tally(call, surplus, bids)
        is_anyone_out = packed.nonzero(held_after) != packed.nonzero(held)
        lanes.flagged[lane] = is_anyone_out | (rounds_in(lanes.tally[lane]) == MAX_ROUNDS)


@inline
def _queue_flagged(flags: Bytes, queue: Int32s, width: int) -> int:
    length = 0
    for index in range(width):
        queue[np.uint64(length)] = index
        length += flags[index]
    return length


@kernel
def play_in_lanes(
    seated: Seated,
    lookups: Bytes,
    orders: Ints,
    seed: int,
    first_game: int,
    outcomes: Ints,
    rules: Switches,
    lanes: Lanes,
    slips: Slips | None,
    hands: Ints,
) -> int:
    """Fill zeroed `outcomes` [game, WINNER or TALLY] with consecutive games, and say how that ended.

    Without `slips`, the code for mistakes is not even compiled.
    """
    games, seats, stride = len(outcomes), seated.seats, seated.bid_stride
    width = min(games, LANES)

    def start_game(lane: int, index: int) -> None:
        lanes.game[lane], lanes.tally[lane] = index, 0
        lanes.key[lane] = dice.game_key(seed, first_game + index)
        _store_position(lanes, lane, starting_position(rules, seats, opener_of(first_game + index, seats)))
        order = lanes.order[lane] = order_of(first_game + index, seats, len(orders))
        for seat in range(seats):
            player, chair = seated.players[orders[order, seat]], seat * LANES + lane
            lanes.lookup_start[chair] = player.lookup_start
            if slips is not None:
                slips.bluff[chair], slips.blunder[chair] = player.bluff, player.blunder
        if slips is not None:
            slips.key[lane] = mistakes.mistakes_key(lanes.key[lane])

    def fill_gap(turn: int) -> bool:
        seat, lane = divmod(_chair(turn), LANES)
        row, entrant = lanes.row[_chair(turn)], orders[lanes.order[lane], seat]
        seated.question.game = first_game + lanes.game[lane]
        facing = row - seated.players[entrant].lookup_start
        return fill_lookup(seated, lookups, entrant, facing, _standing(turn)) != UNKNOWN

    for lane in range(width):
        start_game(lane, lane)
        _link_chairs(lanes, lane, seats)
    started, finished = width, 0
    while finished < games:
        _deal(rules, lanes, hands, width, seats)

        bidding, bids = width, 0
        while bidding:
            index = _look_up_moves(lanes, lookups, stride, 0, bidding)
            while index < bidding:
                if not fill_gap(lanes.queue[index]):
                    return BAD_ANSWER
                index = _look_up_moves(lanes, lookups, stride, index, bidding)
            if slips is not None:
                _make_mistakes(rules, lanes, slips, bids, bidding)
            bidding, bids = _make_moves(lanes, bids, bidding), bids + 1

        _settle(rules, lanes, width)
        for place in range(_queue_flagged(lanes.flagged, lanes.queue, width)):
            lane = lanes.queue[place] % LANES
            index = lanes.game[lane]
            if players_left(lanes.held[lane]) == 1:
                finished += outcomes[index, TALLY] == 0
                outcomes[index, WINNER] = orders[lanes.order[lane], lanes.opener[lane]]
                outcomes[index, TALLY] = lanes.tally[lane]
                # With no games left to start, a lane repeats its last one until the others finish.
                start_game(lane, started if started < games else index)
                started += 1
            elif rounds_in(lanes.tally[lane]) == MAX_ROUNDS:
                seated.question.game = first_game + index
                return ENDLESS
            _link_chairs(lanes, lane, seats)
    return FINISHED
