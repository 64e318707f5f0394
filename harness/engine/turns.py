"""The general game loop: one game at a time, for any bots, with an optional log of every round."""

from harness.bots.interface import Bot
from harness.bots.mistakes import with_mistakes
from harness.bots.views import MAX_ROUNDS, FullView
from harness.engine import machine
from harness.engine.asking import (
    BAD_ANSWER,
    ENDLESS,
    FINISHED,
    UNKNOWN,
    Desk,
    Player,
    ask,
    look_up,
    situation,
)
from harness.engine.counts import TALLY, WINNER, round_tally
from harness.engine.machine import Round
from harness.engine.table import opener_of, order_of
from harness.game import dice, moves, packed
from harness.game.position import players_left, starting_position
from harness.game.rules import MAX_SEATS, Rules
from harness.support.jit import inline, kernel
from harness.support.structs import Bytes, Ints

LOG_FULL = -1
_MISTAKES_STREAM = MAX_SEATS  # The streams below it are the seats' own.


@inline
def after_mistakes(rules: Rules, round_: Round, bot: Player | Bot, move: int, game_key: int) -> int:
    if bot.bluff == 0 and bot.blunder == 0:
        return move
    turn = round_.number * (moves.MAX_BIDS + 1) + round_.bid_count
    key = dice.draw(dice.stream_key(game_key, _MISTAKES_STREAM), turn)
    cup, total = round_.cups[round_.mover], packed.total(round_.held)
    return with_mistakes(rules, bot, move, cup, round_.standing, total, round_.palifico, key)


@kernel
def play_by_turns(
    rules: Rules,
    desk: Desk,
    players: list[Player],
    tables: Bytes,
    orders: Ints,
    seed: int,
    first_game: int,
    outcomes: Ints,
    views: list[FullView],
    log: list[Round],
) -> tuple[int, int]:
    """Fill `outcomes` as `play_in_lanes` does. Return how that ended, and the rounds played.

    Each round is played in the next slot of `log`, or over and over in a log of one slot.
    """
    seats, rounds_played = len(players), 0

    def choose_move(round_: Round, entrant: int) -> int:
        if players[entrant].is_narrow:
            cup, unseen = round_.cups[round_.mover], machine.unseen_by_mover(round_)
            facing = situation(cup, unseen, round_.palifico, round_.calza_allowed)
            return look_up(rules, desk, players, tables, entrant, facing, round_.standing)
        machine.show_turn(rules, round_, seats, views[entrant])
        move = ask(desk, players, entrant, views[entrant])
        return move if machine.allows(rules, round_, move) else UNKNOWN

    for index in range(len(outcomes)):
        game = desk.game = first_game + index
        key, order = dice.game_key(seed, game), order_of(game, seats, len(orders))
        for seat in range(seats):
            if not players[orders[order, seat]].is_narrow:
                machine.begin_view(views[orders[order, seat]], dice.stream_key(key, seat))
        position, number, tally = starting_position(rules, seats, opener_of(game, seats)), 0, 0

        while players_left(position.held) > 1:
            if number == MAX_ROUNDS:
                return ENDLESS, rounds_played
            if 1 < len(log) <= rounds_played:
                return LOG_FULL, rounds_played
            round_ = log[min(rounds_played, len(log) - 1)]
            round_.game = game
            machine.open_round(rules, round_, number, position)
            for seat in range(MAX_SEATS):
                roll = dice.roll(dice.round_bits(key, number, seat), seat, packed.get(position.held, seat))
                round_.cups[seat] = dice.CUP_OF_ROLL[roll]
            rounds_played += 1

            while True:
                entrant = orders[order, round_.mover]
                move = choose_move(round_, entrant)
                if move == UNKNOWN:
                    return BAD_ANSWER, rounds_played
                move = after_mistakes(rules, round_, players[entrant], move, key)
                if not moves.is_bid(move):
                    break
                machine.place_bid(round_, move)

            position = machine.settle(rules, round_, position, move)
            tally += round_tally(move, machine.surplus_of(round_), round_.bid_count)
            number += 1
            for entrant in range(seats):
                if not players[entrant].is_narrow:
                    machine.show_reveal(round_, views[entrant])

        outcomes[index, WINNER], outcomes[index, TALLY] = orders[order, position.opener], tally
    return FINISHED, rounds_played
