import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness import CALZA, FullView, NarrowView, Param, bot
from harness.bots.threshold import CALZA_ODDS, CHALLENGE, threshold_move
from harness.game import odds
from harness.report.written import report_of
from harness.study.audit import run as audit
from harness.study.roster.field import MEMBERS
from harness.study.search.steps import tidy

from helpers.experiments import table_bytes
from helpers.paths import ROOT

pytestmark = pytest.mark.usefixtures("_no_plots", "_tiny_audits")
SMALL = {"name": "small", "players": 2, "dice": 3, "reference": "steady"}
LADDER = """
reference = "steady"
players = 3
dice = 3
tolerance = 0.03
parameters = ["challenge", "blunder"]
[levels]
Hard = 0.35
Easy = "70%"
"""


@pytest.fixture
def _tiny_audits(monkeypatch):
    monkeypatch.setattr(audit, "SHORT_GAMES", 10)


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
    file = SMALL | {"games": 40_000, "parameters": ["challenge", "calza"], "max_calza_share": 1}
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
    profiles = tune(parameters=["challenge"], players=4, seating="reference-vs-tunes", games=10_000).profiles
    assert set(profiles.query("not is_best")["verdict"]) == {"needs more games", "beyond the margin"}


def test_a_tune_that_gains_nothing_says_so(perudo, write):
    write("flat.toml", 'rules = "classic"\nreference = "steady"\nparameters = "calza"\ngames = 100_000')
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


def test_a_default_tune_is_searched_on_the_field_and_is_no_weaker_alone_or_in_copies():
    results = harness.tune({"name": "default", "players": 3, "dice": 2, "games": 200_000})
    assert list(results.cells["reference"].unique()) == list(MEMBERS)
    assert results.summary["beats_start"]
    tuned, quick = f"{results.folder}/bots.json:Tuned", list(MEMBERS[:-2])
    again = harness.sweep(
        {"name": "again", "players": 3, "dice": 2, "bot": [tuned, "steady"], "reference": quick}
        | {"seating": ["reference-vs-tunes", "tune-vs-references"]}
        | {"stages": {"name": "fresh", "games": 4000, "seed": 99}}
    )
    gaps = again.compare({"bot": tuned}, {"bot": "steady"}).groupby("seating")["difference"].mean()
    assert gaps["reference-vs-tunes"] < 0 < gaps["tune-vs-references"]


def test_a_winner_that_fresh_games_do_not_bear_out_gives_way_to_the_start():
    found = tune(parameters=["challenge"], players=4, games=10_000).summary
    assert found["kept_start"]
    assert (found["best"], found["gain"]) == ({"challenge": 0.25}, 0)


def test_a_tune_ends_most_rounds_with_calza_only_if_it_may():
    def calza_share(**keys):
        keys |= {"players": 4, "dice": 5, "seating": "reference-vs-tunes", "games": 40_000}
        results = tune(bot="threshold:challenge=0.075,calza=0.005", parameters=["calza"], **keys)
        copies = harness.match([f"{results.folder}/bots.json:Tuned"] * 4, games=2000)
        return 1 - copies.pace["dudo_share_of_calls"]

    assert calza_share() < 0.5 < calza_share(max_calza_share=1)


def test_a_bot_that_always_calls_calza_is_refused_by_both_searches():
    @bot(knob=Param(0.5))
    def rash(view: NarrowView, knob: float) -> int:
        return CALZA if view.can_calza else threshold_move(view, 0.25, knob, 1.0)

    with pytest.raises(harness.PerudoError, match="max_calza_share = 1"):
        tune(bot=rash, games=10_000)
    with pytest.raises(harness.PerudoError, match="max_calza_share = 1"):
        harness.calibrate(SMALL | {"bot": rash, "tolerance": 0.1, "games": 16_000, "levels": {"A": 0.8}})


def test_a_search_against_one_reference_still_shows_an_audit():
    results = tune(parameters=["confidence"], games=10_000)
    assert list(results.stand_ins["reference"].unique()) == list(MEMBERS)
    assert "## Audit against the field" in report_of(results, [])


def test_a_ladders_targets_hold_for_the_mean_at_its_first_size_and_it_is_refused_if_out_of_order():
    file = {"name": "pool", "players": [4, 2], "tolerance": 0.02, "reference": ["steady", "truster", "blind"]}
    challenge = {"challenge": {"from": 0.25, "to": 0.6}}
    levels = {
        "Easy": {"target": 0.33, "parameters": challenge},
        "Hard": {"target": 0.21, "parameters": challenge},
    }
    results = harness.calibrate(file | {"levels": levels})
    means = results.where(players=4).cells.groupby("level")["win_rate"].mean()
    assert results.targets["win_rate"].tolist() == pytest.approx(means.tolist())
    assert means.tolist() == pytest.approx([0.33, 0.21], abs=0.02)
    with pytest.raises(harness.PerudoError, match="blind finds Hard easier than Easy"):
        harness.export(results)


def test_a_ladder_lands_on_its_targets_from_weakest_to_strongest(perudo, write):
    assert perudo("calibrate", write("ladder.toml", LADDER), "--json").json["exported"]
    assert list(json.loads(Path("results/ladder/bots.json").read_text())["levels"]) == ["Easy", "Hard"]
    for name, target in (("Easy", 0.7), ("Hard", 0.35)):
        level = f"results/ladder/bots.json:{name}"
        again = harness.match(["steady", level, level], dice=3, games=40_000, seed=77)
        assert again.win_rates[0] == pytest.approx(target, abs=0.03)


def test_a_ladder_is_the_expert_at_falling_temperatures_by_default():
    results = harness.calibrate(
        {"name": "a", "dice": 2, "tolerance": 0.04, "levels": {"Easy": 0.3, "Hard": 0.22}}
    )
    easy, hard = json.loads(harness.export(results).read_text())["levels"].values()
    assert (easy["portable"], easy["network"]) == (True, hard["network"])
    assert easy["params"]["temperature"] > hard["params"]["temperature"]
    assert {(each["players"], each["reference"]) for each in easy["evidence"]} == {
        (players, member) for players in (2, 4, 6) for member in MEMBERS
    }


def test_a_target_beyond_the_experts_temperatures_gets_the_reachable_range():
    with pytest.raises(harness.PerudoError, match=r"not reached. By tuning expert, the reachable range"):
        harness.calibrate(SMALL | {"tolerance": 0.03, "levels": {"Unbeatable": 0.05}})


def test_a_target_that_is_missed_on_fresh_seeds_is_not_answered_with_more_games():
    results = harness.load(ROOT / "tests/stored/format-1/ladder")
    results.tables["targets"] = results.targets.assign(on_target=False)
    with pytest.raises(harness.PerudoError, match="was not reached") as refusal:
        harness.export(results, "bots.json")
    assert "games" not in str(refusal.value)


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
