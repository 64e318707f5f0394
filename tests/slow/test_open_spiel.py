"""OpenSpiel's `liars_dice` with one die each is the first round of one of our games."""

import itertools

import pyspiel
import pytest

from harness import DUDO, bid
from harness.game import state
from harness.game.cups import cup_of
from harness.game.rules import read_rules
from harness.game.switches import switches_of

from helpers.open_spiel import our_face, our_move

pytestmark = pytest.mark.slow
MOVES = [DUDO, *itertools.starmap(bid, itertools.product((1, 2), range(1, 7)))]


@pytest.mark.parametrize(
    ("theirs", "ours"), [("reset-face", "quantity-first"), ("reset-quantity", "face-first")]
)
def test_every_one_die_position_has_the_same_moves_and_outcome(theirs, ours):
    rules = switches_of(read_rules(f"classic:aces=wild-high,raises={ours}", 1))

    def endings_below(position, game):
        if position.is_terminal():
            assert position.returns()[state.winner(game)] == 1
            return 1
        assert position.current_player() == game.round.asked
        moves = {our_move(position, action): action for action in position.legal_actions()}
        assert sorted(moves) == [move for move in MOVES if state.allows(game, move)]
        endings = 0
        for move, action in moves.items():
            state.step(following := game.clone(), move)
            endings += endings_below(position.child(action), following)
        return endings

    for dice in itertools.product(range(1, 7), repeat=2):
        position, game = (
            pyspiel.load_game("liars_dice", {"bidding_rule": theirs}).new_initial_state(),
            state.Game.new(),
        )
        state.start(game, rules, 2, 0)
        for seat, die in enumerate(dice):
            position.apply_action(die - 1)
            game.round.cups[seat] = cup_of([our_face(die)])
        assert endings_below(position, game) == 2**12 - 1
