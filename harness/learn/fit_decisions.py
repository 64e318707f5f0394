"""The decisions in a log, as a network and a threshold bot see them."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numba.extending import intrinsic

from harness.bots.network.actions import ACTIONS
from harness.bots.network.observing import INPUTS, with_methods
from harness.bots.network.policy import think
from harness.bots.network.weights import Int16s, Weights
from harness.bots.showing import show_turn
from harness.bots.threshold import threshold_move
from harness.bots.views import FullView
from harness.game import moves, state
from harness.game.position import Position
from harness.game.rules import MAX_SEATS
from harness.game.state import PASS, Game, Round
from harness.game.switches import switches_of
from harness.logs.log import Log
from harness.logs.stepping import TABLE_SIZES
from harness.support.jit import inline, kernel, subroutine
from harness.support.structs import Bytes, Floats, Ints, Struct, type_of

_CALZA_ACTION = 1


class Decision(Struct):
    game: int
    made: int  # The move, or PASS.
    action: int  # The offered move that is nearest to it. For a pass, the calza that was not called.
    inputs: Annotated[Int16s, INPUTS]
    moves: Annotated[Bytes, ACTIONS]
    chance: float  # That the network gives to `action`, or for a pass, to all the others.
    predicted: int  # The network's likeliest move, or else the threshold bot's.


@intrinsic
def _as_bots_have_them(_typing_context: Any, weights: Any) -> Any:
    """Given a plain record, numba would try the network's kernel for bots on it, and warn of that."""
    return type_of(Weights)(weights), lambda _context, _builder, _signature, arguments: arguments[0]


@inline
def _nearest_action(offered: Bytes, move: int) -> int:
    """A legal bid's face is always offered, and so is a legal call."""
    nearest, least = 0, moves.MOVE_CODES
    for action in range(ACTIONS):
        other = int(offered[action])
        is_alike = moves.is_bid(other) == moves.is_bid(move) and moves.face_of(other) == moves.face_of(move)
        if is_alike and abs(other - move) < least:
            nearest, least = action, abs(other - move)
    return nearest


@subroutine
def _note(game: Game, view: FullView, weights: Weights, made: int, decision: Decision) -> None:
    thought = think(with_methods(view), 1.0, _as_bots_have_them(weights))
    action = _CALZA_ACTION if made == PASS else _nearest_action(thought.moves, made)
    chance, likeliest = thought.chances[action], 0
    for index in range(INPUTS):
        decision.inputs[index] = thought.inputs[index]
    for index in range(ACTIONS):
        decision.moves[index] = thought.moves[index]
        likeliest = index if thought.chances[index] > thought.chances[likeliest] else likeliest
    if state.is_out_of_turn(game.round):
        decision.predicted = moves.CALZA if thought.chances[_CALZA_ACTION] > 0.5 else PASS
    else:
        decision.predicted = thought.moves[likeliest]
    decision.action, decision.chance = action, 1 - chance if made == PASS else chance


@kernel
def _list_decisions(
    rounds: list[Round],
    seats: Ints,
    is_chosen: Any,
    game: Game,
    view: FullView,
    weights: Weights,
    thresholds: Floats,
    decisions: list[Decision],
) -> int:
    """Step each round again. Those decisions are noted for which `is_chosen` [round, seat], and counted."""
    count, round_ = 0, game.round
    for row in range(len(rounds)):
        told = game.round = rounds[row]
        game.seats = seats[row]
        state.open_round(game, told.number, Position(told.held, 0, told.opener, told.palifico))
        while not round_.call and round_.bid_count < told.bid_count + (told.call != 0):
            is_call = round_.bid_count == told.bid_count
            made = told.call if is_call else int(told.bids[round_.bid_count])
            if state.is_out_of_turn(round_) and not (is_call and round_.asked == told.mover):
                made = PASS
            if is_chosen[row, round_.asked] and round_.cups[round_.asked]:
                decision = decisions[count]
                decision.game, decision.made = told.game, made
                show_turn(game, view)
                if len(thresholds):
                    move = threshold_move(with_methods(view), thresholds[0], thresholds[1], thresholds[2])
                    decision.predicted = (
                        PASS if state.is_out_of_turn(round_) and move != moves.CALZA else move
                    )
                else:
                    _note(game, view, weights, made, decision)
                count += 1
            state.step(game, made)
    return count


def decisions_in(log: Log, games: Ints, names: Ints, predictor: Weights | Floats) -> Iterator[Any]:
    """Arrays of the named players' decisions. Given a threshold bot's values, only moves are noted."""
    game, view = Game.new(), FullView.new()
    weights, thresholds = (
        (predictor, np.zeros(0)) if isinstance(predictor, Weights) else (Weights.new(), predictor)
    )
    for rules, rounds, seated in log.rounds(games):
        game.rules, is_chosen = switches_of(rules), np.isin(seated, names)
        seats = TABLE_SIZES[log.facts.games["order"][rounds["game"]]]
        asked_a_bid = MAX_SEATS if rules.calza_by == "anyone" else 1
        decisions = Decision.array(asked_a_bid * (rounds["bid_count"] + 1).sum())
        yield decisions[
            : _list_decisions(rounds, seats, is_chosen, game, view, weights, thresholds, decisions)
        ]
