import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test, seed_test

import harness

HOUSE = "perudo:calza_by=anyone,calza_reward=others-pay,loss=bluff"


def lowest_or_dudo(observations, masks):
    """Doubts a bid that is less than even odds. Otherwise takes the first bid that is allowed."""
    raises = masks[..., 2:]
    doubts = (masks[..., 0] == 1) & ((observations[..., 33] < 0.5) | ~raises.any(axis=-1))
    return np.where(doubts, 0, 2 + raises.argmax(axis=-1))


@harness.bot(python=True)
def same_policy(view: harness.FullView) -> int:
    return harness.move_of(int(lowest_or_dudo(*harness.observation_of(view))))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("players", "rules"), [(2, "classic"), (5, HOUSE)])
def test_pettingzoo_accepts_the_aec_environment(players, rules):
    api_test(harness.aec_env(players, rules=rules), num_cycles=300)
    seed_test(lambda: harness.aec_env(players, rules=rules), num_cycles=50)


def test_gymnasium_accepts_the_single_environment():
    check_env(harness.gym_env(["steady", "expert"]), skip_render_check=True)


def test_agents_play_the_very_games_of_a_match():
    env, wins = harness.aec_env(3, dice=2), [0, 0, 0]
    for game in range(12):
        env.reset(seed=None if game else 7)
        rewards = {}
        for agent in env.agent_iter():
            seen, rewards[agent], is_over, *_ = env.last()
            env.step(None if is_over else lowest_or_dudo(seen["observation"], seen["action_mask"]))
        assert sorted(rewards.values()) == [-1, -1, 1]
        wins[int(max(rewards, key=rewards.get)[-1])] += 1
    match = harness.match([same_policy] * 3, games=12, seed=7, dice=2, seating="fixed")
    assert wins == [seat.wins for seat in match.seats]


def test_a_vector_environment_plays_the_very_games_of_a_match():
    env = RecordEpisodeStatistics(harness.vector_env(["random", "minimal"], 40, dice=2))
    observations, info = env.reset(seed=3)
    first_returns = np.zeros(40)
    while not first_returns.all():
        assert observations in env.observation_space
        observations, _, is_over, _, info = env.step(lowest_or_dudo(observations, info["action_mask"]))
        if is_over.any():
            first_returns = np.where(first_returns, first_returns, info["episode"]["r"])
    match = harness.match([same_policy, "random", "minimal"], games=40, seed=3, dice=2)
    assert 0 < (first_returns == 1).sum() == match.seats[0].wins


def test_an_illegal_action_is_refused_and_changes_nothing():
    env, twin = (harness.vector_env(["steady"] * 3, 8, rules=HOUSE) for _ in range(2))
    actions = lowest_or_dudo(twin.reset(seed=1)[0], env.reset(seed=1)[1]["action_mask"])
    for wrong in (env.action_masks().argmin(axis=1), actions + 999, actions[:3], actions / 2):
        with pytest.raises(harness.InputError):
            env.step(wrong)
    assert (env.step(actions)[0] == twin.step(actions)[0]).all()


def test_bots_and_public_names_need_none_of_the_extras():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['jax', 'optax', 'gymnasium', 'pettingzoo']));"
        "from harness import *; match(['expert', 'steady'], games=5)\n"
        "for call in (aec_env, lambda: exploit('steady')):\n"
        "    try: call()\n"
        "    except InputError as error: print(error)"
    )
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert 'pip install ".[envs]"' in said
    assert 'pip install ".[learn]"' in said
