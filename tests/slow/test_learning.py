"""The expert's strength, how far it can be exploited, and how good the exploiter is."""

import itertools

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability

import harness
from harness.bots.chances import move_chances
from harness.bots.showing import show_turn
from harness.game import state
from harness.game.cups import cup_of
from harness.game.rules import read_rules
from harness.game.switches import switches_of
from harness.study.roster.catalog import BUILT_IN
from harness.support.files import read_document

from helpers.open_spiel import our_face, our_move
from helpers.paths import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_no_plots")]
SEED = 2028
OTHERS = [name for name in BUILT_IN if name not in ("expert", "threshold")]
HOUSE = ["classic:aces=plain", "strict:calza_by=anyone,palifico_face=one-die"]
# Targets that are missed. The docs give the figures, and a better trainer must remove the mark.
MISSED = pytest.mark.xfail(strict=True, raises=AssertionError)


def expert_against(other, players, games, **table):
    seat = harness.match(
        ["expert", *[other] * (players - 1)], games=games, seed=SEED, progress=False, **table
    ).seats[0]
    print(f"\n{other}, {players} players {table or ''}: {seat.win_rate:.3f} ± {seat.se:.3f}", end=" ")
    return seat


def shown(found):
    print(f"\n{found['win_rate']:.4f} ± {found['se']:.4f}", end=" ")
    return found["win_rate"]


@pytest.mark.parametrize(("players", "least"), [(4, 0.35), (2, 0.56)])
@pytest.mark.parametrize("other", OTHERS)
def test_the_expert_beats_every_other_bot(other, players, least):
    games = 100_000 if other == "reader" else 10_000  # Enough to tell each figure from its target.
    assert expert_against(other, players, games).ci_low >= least


@pytest.mark.parametrize(
    ("rules", "players", "dice"),
    [
        *itertools.product(["perudo", "classic", "strict"], [3, 6], [1, 3, 5]),
        *itertools.product(HOUSE, [2, 4], [5]),
    ],
)
def test_the_expert_holds_its_own_at_other_tables(rules, players, dice):
    for other in ("reader", "steady"):
        assert expert_against(other, players, 2000, rules=rules, dice=dice).ci_high > 1 / players


@pytest.mark.parametrize(
    ("bot", "rules", "dice", "best"),
    [
        ("steady", "classic", 1, 0.777778),
        ("steady", "classic", 2, 0.996700),
        ("steady", "perudo", 1, 0.986111),
        ("random", "classic:aces=wild-high", 1, 0.890372),
    ],
)
def test_the_exploiter_comes_near_the_best_possible(bot, rules, dice, best):
    found = harness.exploit(bot, rules=rules, dice=dice, decisions=10_000_000, progress=False).summary
    assert best - 0.03 <= shown(found) <= best + 3 * found["se"] + 1e-4


def test_the_exploiter_reads_steady_with_five_dice():
    assert shown(harness.exploit("steady", progress=False).summary) >= 0.9


@MISSED
@pytest.mark.parametrize(("players", "most"), [(2, 0.65), (4, 0.33)])
def test_the_expert_is_hard_to_exploit(players, most):
    fifth = read_document(ROOT / "experiments/expert.toml")["decisions"] // 5
    assert shown(harness.exploit("expert", players=players, decisions=fifth, progress=False).summary) <= most


def test_self_play_comes_near_equilibrium_in_open_spiels_game():
    results = harness.train(ROOT / "experiments/one-die.toml", progress=False)
    network, rules = (
        harness.get_bot(f"{results.folder}/bots.json:Trained"),
        read_rules("classic:aces=wild-high", 1),
    )
    theirs = pyspiel.load_game("liars_dice")
    table, game, view = policy.TabularPolicy(theirs), state.Game.new(), harness.FullView.new()
    for position, row in zip(table.states, table.action_probability_array, strict=True):
        state.start(game, switches_of(rules), 2, 0)
        game.round.cups[:2] = [cup_of([our_face(die + 1)]) for die in position.history()[:2]]
        for action in position.history()[2:]:
            state.step(game, our_move(position, action))
        show_turn(game, view)
        chances = move_chances(network, view)
        row[:] = [chances.get(our_move(position, action), 0) for action in range(len(row))]
    assert np.allclose(table.action_probability_array.sum(axis=1), 1)
    found = exploitability.exploitability(theirs, table)
    print(f"\nexploitability {found:.4f}")
    assert found <= 0.05


def test_an_off_the_shelf_masked_ppo_learns_to_beat_steady():
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    games = DummyVecEnv([lambda: harness.gym_env(["steady"], dice=2)] * 8)
    model = MaskablePPO("MlpPolicy", games, n_steps=256, batch_size=256, learning_rate=1e-3, seed=SEED).learn(
        60_000
    )

    @harness.bot(python=True)
    def learned(view: harness.FullView) -> int:
        observation, mask = harness.observation_of(view)
        return harness.move_of(model.predict(observation, action_masks=mask, deterministic=True)[0].item())

    seat = harness.match(
        [learned, "steady"], dice=2, games=1000, seed=SEED + 100, jobs=1, progress=False
    ).seats[0]
    print(f"\n{seat.win_rate:.3f} ± {seat.se:.3f}")
    assert seat.ci_low > 0.5
