"""The passes of a round, and the loop that runs them."""

import numpy as np

from harness.bots import mistakes
from harness.engine.asking import BAD_ANSWER, ENDLESS, FINISHED, UNKNOWN, Seated, look_up, situation
from harness.engine.counts import TALLY, WINNER, round_tally, rounds_in
from harness.engine.lanes.columns import (
    LANES,
    Lanes,
    bidder_of,
    chair_of,
    queue_flagged,
    standing_of,
    turn_of,
)
from harness.engine.lanes.slips import Slips, make_mistakes
from harness.engine.table import opener_of, order_of
from harness.game import dice, moves, packed
from harness.game.cups import CUP_DICE, PACKED_FACES, count_matches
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
from harness.support.structs import Bytes, Ints

_ROW_OFFSETS = [situation(cup, MAX_DICE - len(held), False, False) for cup, held in enumerate(CUP_DICE)]
# For each roll: its packed faces, above what it adds to a lane's `setting`. The kernel takes this as an
# argument. Were it a constant, the compiler would use vector gathers, which many processors run at a crawl.
HANDS = (PACKED_FACES.astype(np.int64) << 32 | _ROW_OFFSETS)[dice.CUP_OF_ROLL]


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
            lanes.next_turn[seat * LANES + lane] = turn_of(seat, next_player(held, seat) * LANES + lane)


@inline
def _deal(rules: Switches, lanes: Lanes, hands: Ints, width: int, seats: int) -> None:
    for lane in range(width):
        held, palifico = lanes.held[lane], lanes.palifico[lane] != 0
        calza_allowed = moves.round_allows_calza(rules, palifico, players_left(held))
        lanes.setting[lane] = situation(0, packed.total(held) - MAX_DICE, palifico, calza_allowed)
        lanes.queue[lane] = turn_of(0, lanes.opener[lane] * LANES + lane)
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
def _look_up_moves(lanes: Lanes, lookups: Bytes, stride: int, bidding: int) -> None:
    for index in range(bidding):
        turn = lanes.queue[index]
        lanes.move[index] = lookups[np.uint64(lanes.row[chair_of(turn)] + standing_of(turn) * stride)]


@inline
def _queue_gaps(lanes: Lanes, bidding: int) -> int:
    """Queue the places of the turns that the lookups had no move for. Once they are warm, there are none."""
    gaps = 0
    for index in range(bidding):
        lanes.flagged[index] = lanes.move[index] == UNKNOWN
        gaps |= lanes.flagged[index]
    return queue_flagged(lanes.flagged, lanes.gaps, bidding) if gaps else 0


@inline
def _make_moves(lanes: Lanes, bids: int, bidding: int) -> int:
    """Queue the turn after each bid, and set each call aside. Returns the length of the new queue."""
    kept = 0
    for index in range(bidding):
        turn, move = lanes.queue[index], lanes.move[index]
        following = lanes.next_turn[chair_of(turn)] | move
        # Both are always written, and the one that does not apply is written over next.
        lanes.calls[np.uint64(bidding - 1 - index + kept)] = _ending(bids, move, turn)
        lanes.queue[np.uint64(kept)] = following
        kept += moves.is_bid(move)
    return kept


@inline
def _settle(rules: Switches, lanes: Lanes, width: int) -> None:
    for index in range(width):
        ending = lanes.calls[index]
        lanes.ending[chair_of(ending) % LANES] = ending
    for lane in range(width):
        ending = lanes.ending[lane]
        bids, call, standing = ending >> 40, ending >> 32 & 255, standing_of(ending)
        held, palifico = lanes.held[lane], lanes.palifico[lane] != 0
        count = count_matches(rules, lanes.faces[lane], moves.face_of(standing), palifico)
        surplus = count - moves.quantity_of(standing)
        seat, held_after = verdict(rules, held, chair_of(ending) // LANES, bidder_of(ending), call, surplus)
        _store_position(lanes, lane, position_after(rules, lanes.had_one_die[lane], seat, held_after))
        lanes.tally[lane] += round_tally(call, surplus, bids)
        is_anyone_out = packed.nonzero(held_after) != packed.nonzero(held)
        lanes.flagged[lane] = is_anyone_out | (rounds_in(lanes.tally[lane]) == MAX_ROUNDS)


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
                slips.has_bluffs |= player.bluff > 0
                slips.has_blunders |= player.blunder > 0
        if slips is not None:
            slips.key[lane] = mistakes.mistakes_key(lanes.key[lane])

    def fill_gap(index: int) -> bool:
        turn = lanes.queue[index]
        seat, lane = divmod(chair_of(turn), LANES)
        row, entrant = lanes.row[chair_of(turn)], orders[lanes.order[lane], seat]
        seated.question.game = first_game + lanes.game[lane]
        facing = row - seated.players[entrant].lookup_start
        lanes.move[index] = look_up(seated, lookups, entrant, facing, standing_of(turn))
        return bool(lanes.move[index] != UNKNOWN)

    for lane in range(width):
        start_game(lane, lane)
        _link_chairs(lanes, lane, seats)
    started, finished = width, 0
    while finished < games:
        _deal(rules, lanes, hands, width, seats)

        bidding, bids = width, 0
        while bidding:
            _look_up_moves(lanes, lookups, stride, bidding)
            for gap in range(_queue_gaps(lanes, bidding)):
                if not fill_gap(lanes.gaps[gap]):
                    return BAD_ANSWER
            if slips is not None:
                make_mistakes(rules, lanes, slips, bids, bidding)
            bidding, bids = _make_moves(lanes, bids, bidding), bids + 1

        _settle(rules, lanes, width)
        for place in range(queue_flagged(lanes.flagged, lanes.queue, width)):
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
