"""The general game loop: it steps games for any bots, and can log every round.

Each slot plays its own games in turn. A slot pauses when it needs an answer from outside the kernel, so
that the questions of many slots can be answered together.
"""

from typing import Any

from harness.bots import mistakes, showing
from harness.bots.entry import RAISED
from harness.bots.views import FullView, lift_cups
from harness.engine.asking import (
    BAD_ANSWER,
    ENDLESS,
    FINISHED,
    LOG_FULL,
    UNANSWERED,
    UNKNOWN,
    WAITING,
    Seated,
    ask,
    look_up,
    situation,
)
from harness.engine.counts import TALLY, WINNER, round_tally
from harness.engine.table import opener_of, order_of
from harness.game import dice, packed, state
from harness.game.state import MAX_ROUNDS, NOBODY, Game, Round
from harness.support.jit import inline, kernel
from harness.support.structs import Bytes, Ints, Struct


class Slot(Struct):
    next_game: int  # It plays from this game up to `stop`, leaving those between to the other slots.
    stop: int
    is_playing: bool
    entrant: int  # Whom it is waiting for, or NOBODY.
    answer: int  # From that entrant, or UNANSWERED.
    key: int
    order: int
    tally: int
    game: Game


@inline
def after_mistakes(game: Game, bot: Any, move: int, game_key: int) -> int:
    round_ = game.round
    if (bot.bluff == 0 and bot.blunder == 0) or state.is_out_of_turn(round_):
        return move
    key = mistakes.turn_key(mistakes.mistakes_key(game_key), round_.number, round_.bid_count)
    facing = mistakes.facing_with(
        round_.cups[round_.mover], round_.standing, packed.total(round_.held), round_.palifico
    )
    return mistakes.with_mistakes(game.rules, (bot.bluff, bot.blunder), move, facing, key)


@inline
def _begin_game(seated: Seated, orders: Ints, seed: int, slot: Slot, views: list[FullView]) -> None:
    number, seats = slot.next_game, seated.seats
    slot.game.round.game, slot.is_playing, slot.tally = number, True, 0
    slot.key, slot.order = dice.game_key(seed, number), order_of(number, seats, len(orders))
    for seat in range(seats):
        view = seated.players[orders[slot.order, seat]].view_index
        if view >= 0:
            showing.begin_view(views[view], dice.stream_key(slot.key, seat))
    state.start(slot.game, seated.rules, seats, opener_of(number, seats))
    state.deal(slot.game, slot.key)


@inline
def _answer_of(seated: Seated, lookups: Bytes, slot: Slot, views: list[FullView], entrant: int) -> int:
    """A legal move, or UNKNOWN."""
    player, question, round_ = seated.players[entrant], seated.question, slot.game.round
    if player.is_narrow:
        cup = round_.cups[round_.asked]
        facing = situation(cup, state.unseen(round_), round_.palifico, round_.calza_allowed)
        return look_up(seated, lookups, entrant, facing, round_.standing)
    if player.address:
        showing.show_turn(slot.game, views[player.view_index])
        if player.is_python:  # Which would take far longer over this than over all else.
            lift_cups(views[player.view_index])
        ask(seated, entrant, views[player.view_index])
    else:
        question.entrant, question.answer, slot.answer = entrant, slot.answer, UNANSWERED
    return question.answer if state.allows(slot.game, question.answer) else UNKNOWN


@inline
def _begin_next_round(seated: Seated, orders: Ints, slot: Slot, views: list[FullView]) -> None:
    round_, seats = slot.game.round, seated.seats
    for seat in range(seats):
        view = seated.players[orders[slot.order, seat]].view_index
        if view >= 0 and packed.get(round_.held_after, seat):
            showing.show_reveal(round_, views[view])
    state.next_round(slot.game)
    state.deal(slot.game, slot.key)


@kernel
def play_by_turns(
    seated: Seated,
    lookups: Bytes,
    orders: Ints,
    seed: int,
    first_game: int,
    outcomes: Ints,
    slots: list[Slot],
    views: list[FullView],
    log: list[Round],
) -> tuple[int, int]:
    """Play every slot as far as it can go. Return why that was, and the rounds written to `log`, if any.

    A game's WINNER and TALLY go to its row of `outcomes`, counted from `first_game` and wrapping round.
    """
    question, status, logged = seated.question, FINISHED, 0
    views_a_slot = len(views) // len(slots)

    for index in range(len(slots)):
        slot, own_views = slots[index], views[index * views_a_slot :]
        round_, slot.entrant, question.slot = slot.game.round, NOBODY, index
        while slot.is_playing or slot.next_game < slot.stop:
            if not slot.is_playing:
                _begin_game(seated, orders, seed, slot, own_views)
                slot.next_game += len(slots)
            question.game, entrant = round_.game, orders[slot.order, round_.asked]
            if 0 < len(log) == logged:
                return LOG_FULL, logged
            if round_.number == MAX_ROUNDS:
                return ENDLESS, logged
            if not seated.players[entrant].address and slot.answer == UNANSWERED:
                slot.entrant, status = entrant, WAITING
                break
            move = _answer_of(seated, lookups, slot, own_views, entrant)
            if move == UNKNOWN and (question.answer == RAISED or not state.is_out_of_turn(round_)):
                return BAD_ANSWER, logged
            state.step(slot.game, after_mistakes(slot.game, seated.players[entrant], move, slot.key))
            if round_.call:
                if len(log):
                    log[logged] = round_
                    logged += 1
                slot.tally += round_tally(round_.call, state.surplus(round_), round_.bid_count)
                winner = state.winner(slot.game)
                if winner == NOBODY:
                    _begin_next_round(seated, orders, slot, own_views)
                else:
                    row, slot.is_playing = (round_.game - first_game) % len(outcomes), False
                    outcomes[row, WINNER], outcomes[row, TALLY] = orders[slot.order, winner], slot.tally
    return status, logged
