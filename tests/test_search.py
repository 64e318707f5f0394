import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness import FullView, NarrowView, Param, bot
from harness.bots.threshold import CALZA_ODDS, CHALLENGE, threshold_move
from harness.game import odds
from harness.study.search.steps import tidy

from helpers.experiments import table_bytes

pytestmark = pytest.mark.usefixtures("_no_plots")
SMALL = {"name": "small", "players": 2, "dice": 3}
LADDER = """
players = 3
dice = 3
tolerance = 0.03
parameters = ["challenge", "blunder"]
[levels]
Hard = 0.35
Easy = "70%"
"""


def tune(**keys):
    return harness.tune(SMALL | {"games": 300_000} | keys)


@bot(challenge=Param(0.9, threshold_on="p_true"), mood=Param(1, 0, 3))
def moody(view: NarrowView, challenge: float, mood: int) -> int:
    return threshold_move(view, challenge, 0.8, 0.35)


@given(st.floats(0, 1), st.sampled_from([CHALLENGE, CALZA_ODDS]), st.integers(1, 25))
def test_a_tidied_threshold_plays_the_same(value, param, unseen):
    chances = (odds.AT_LEAST if param is CHALLENGE else odds.EXACTLY)[:, 1 : unseen + 1]
    assert ((chances < tidy(value, param, unseen)) == (chances < value)).all()


def test_a_tidied_threshold_is_short_and_off_the_edges_of_its_step():
    assert tidy(0.17, CHALLENGE, 1) == tidy(0.333, CHALLENGE, 1) == 0.25


@pytest.mark.parametrize("seating", ["reference-vs-tunes", "tune-vs-references"])
def test_a_tune_comes_near_the_exact_best_and_reports_fresh_games(seating):
    def strength(challenge):
        return harness.exact([f"threshold:challenge={challenge}", "steady"], dice=3).win_rates[0]

    results = tune(bot="threshold:challenge=0.9", parameters=["challenge"], seating=seating)
    found = results.summary
    assert strength(found["best"]["challenge"]) > max(strength(step / 50) for step in range(51)) - 0.01
    assert found["beats_start"]
    assert results.label["seeds"] == {"confirm": 2}
    assert found["win_rate"] == pytest.approx(results.where(level="Tuned").cells["win_rate"].item())
    assert harness.get_bot("results/small/bots.json:Tuned").params["challenge"] == found["best"]["challenge"]


def test_a_tune_keeps_to_its_budget_and_is_seeded_and_resumable(batch_sizes):
    file = SMALL | {"games": 40_000, "parameters": ["challenge", "calza"]}
    harness.tune(file, out="one", jobs=1)
    assert 30_000 < sum(batch_sizes) <= 40_000
    batch_sizes.clear()
    harness.tune(file, out="one")
    assert not batch_sizes
    harness.tune(file, out="two", jobs=3)
    assert table_bytes("one") == table_bytes("two")
    assert not harness.tune(file, out="two", seed=7).trials.equals(harness.load("one").trials)


def test_a_parameter_that_does_not_matter_is_told_from_one_that_does():
    results = tune(bot=moody)
    plateaus, verdicts = (
        results.plateaus.set_index("parameter"),
        results.profiles.groupby("parameter")["verdict"],
    )
    assert plateaus.loc["mood", ["low", "high"]].tolist() == [0, 3]
    assert set(verdicts.get_group("mood")) == {"within the margin"}
    assert "beyond the margin" in set(verdicts.get_group("challenge"))


def test_a_small_budget_leaves_near_values_undecided():
    profiles = tune(parameters=["challenge"], players=4, games=10_000).profiles
    assert set(profiles.query("not is_best")["verdict"]) == {"needs more games", "beyond the margin"}


def test_a_tune_that_gains_nothing_says_so(perudo, write):
    write("flat.toml", 'rules = "classic"\nparameters = "calza"\ngames = 100_000')
    assert "does not beat the starting tune" in perudo("tune", "flat.toml").out
    found = perudo("tune", "flat.toml", "--json").json
    assert list(found["best"]) == ["calza"]
    assert [(each["low"], each["high"]) for each in found["plateaus"]] == [(0, 1)]


def test_a_limit_on_pace_is_kept():
    free = tune(parameters=["challenge"], games=100_000).summary
    slow = tune(
        parameters=["challenge"], games=100_000, min_bids_per_round=free["bids_per_round"] + 0.1
    ).summary
    assert slow["bids_per_round"] > free["bids_per_round"] + 0.1
    with pytest.raises(harness.PerudoError, match="Loosen the limit"):
        tune(parameters=["challenge"], games=10_000, min_bids_per_round=50)


def test_a_pool_is_scored_by_its_mean():
    results = tune(reference=["jumpy", "minimal"], parameters=["confidence"], games=60_000)
    tuned = results.where(level="Tuned").cells
    assert tuned["reference"].tolist() == ["jumpy", "minimal"]
    assert results.summary["win_rate"] == pytest.approx(tuned["win_rate"].mean())


def test_a_ladder_lands_on_its_targets_from_weakest_to_strongest(perudo, write):
    assert perudo("calibrate", write("ladder.toml", LADDER), "--json").json["exported"]
    assert list(json.loads(Path("results/ladder/bots.json").read_text())["levels"]) == ["Easy", "Hard"]
    for name, target in (("Easy", 0.7), ("Hard", 0.35)):
        level = f"results/ladder/bots.json:{name}"
        again = harness.match(["steady", level, level], dice=3, games=40_000, seed=77)
        assert again.win_rates[0] == pytest.approx(target, abs=0.03)


def test_a_ladder_does_not_assume_that_strength_rises_with_a_parameter():
    @bot(knob=Param(0.0))
    def humped(view: FullView, knob: float) -> int:
        return threshold_move(view, 0.25 + 2.4 * (knob - 0.5) ** 2, 0.8, 0.35)

    results = harness.calibrate(SMALL | {"bot": humped, "tolerance": 0.03, "levels": {"Even": 0.5}})
    assert 0.2 < results.levels["Even"]["knob"] < 0.8


def test_an_unreachable_target_gets_the_reachable_range(perudo, write):
    message = perudo(
        "calibrate",
        write("hard.toml", LADDER.replace("0.35", "0.01").replace(', "blunder"', "").replace("70%", "50%")),
    ).error(1)
    assert "Hard's target of 0.01 was not reached" in message
    assert "reachable range is about 0." in message
    assert not Path("results/hard/bots.json").exists()


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [
        ("tune", "[[stages]]", "a file for `perudo sweep`"),
        ("tune", "games = 100", "at least 30,000"),
        ("tune", 'games = 1e6\nparameters = ["calsa"]', "Did you mean 'calza'?"),
        ("tune", "games = 1e6\n[parameters]\ncalza = { from = 0.5, to = 0.5 }", "`from` below `to`"),
        ("tune", 'games = 1e6\nbot = "random"', "declares no parameters"),
        ("calibrate", "[levels]\nEasy = 55", '"55%"'),
        ("calibrate", "[levels]\nA = 0.3\nB = 0.3", "same target"),
    ],
)
def test_a_bad_search_is_named_with_its_fault(perudo, write, command, text, cause):
    message = perudo(command, write("bad.toml", text)).error()
    assert "bad.toml" in message
    assert cause in message
