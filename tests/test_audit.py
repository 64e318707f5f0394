import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import harness
from harness import CALZA, DUDO, NarrowView, bid, bot
from harness.engine.simulate import play_games
from harness.game.story import RoundStory
from harness.study.audit.habits import count_habits, habits_of
from harness.study.roster.catalog import table_of
from harness.study.roster.field import FIELD_VERSION, MEMBERS

from helpers.experiments import table_bytes
from helpers.games import plain
from helpers.paths import ROOT

pytestmark = pytest.mark.usefixtures("_no_plots")
STUDY = ROOT / "results/threshold-study/bots.json"


def habits_by_hand(stories, seat, aces_are_wild):
    counts = Counter()
    for story in stories:
        if not (cup := story.cups[seat]):
            continue
        *bids, (caller, call) = [(mover, plain(move)) for mover, move in story.turns]
        wild = {1} if aces_are_wild and not story.palifico else set()
        own = {face: sum(die in {face} | wild for die in cup) for face in range(1, 7)}
        counts.update(rounds=1, one_bid_rounds=len(bids) == 1)
        for bidder, (_, face) in bids:
            if bidder == seat and not story.palifico:
                counts.update(free_bids=1, bluffs=own[face] == 0)
        if caller == seat:
            quantity, face = bids[-1][1]
            possible = range(own[face], own[face] + story.total - len(cup) + 1)
            can_win = quantity in possible if call == "calza" else min(possible) < quantity
            counts.update(calls=1, calzas=call == "calza", lost_calls=not can_win)
    return counts


@pytest.mark.parametrize("rules", ["perudo", "perudo:aces=plain,calza_by=anyone"])
def test_habits_agree_with_a_count_by_hand(rules):
    table = table_of(["random", "bluffer", "blind"], rules, 3, "fixed")
    log = play_games(table, 5, range(150), logged=True).log
    stories = [RoundStory.of(round_, 3) for round_ in log]
    counts = count_habits(log, table.rules, np.arange(3))
    for seat, found in counts.groupby("player").sum().iterrows():
        expected = habits_by_hand(stories, seat, "plain" not in rules)
        assert found[list(expected)].to_dict() == dict(expected)
    assert counts["lost_calls"].sum() > 10
    assert habits_of(counts)["rounds_per_game"].tolist() == [len(log) / 150] * 3


def test_a_habits_error_matches_its_scatter_between_seeds():
    table = table_of(["bluffer", "steady"], "perudo", 3, "fixed")
    logs = (play_games(table, seed, range(100), logged=True).log for seed in range(60))
    rows = [habits_of(count_habits(log, table.rules, np.arange(2))).iloc[0] for log in logs]
    scatter = np.std([row["bluff_share_of_bids"] for row in rows], ddof=1)
    assert np.mean([row["bluff_share_of_bids_se"] for row in rows]) == pytest.approx(scatter, rel=0.25)


def test_the_field_plays_as_its_version_did():
    cells = harness.sweep(
        {"name": "a", "reference": "Field", "players": 3, "stages": {"name": "one", "games": 300}}
    ).cells
    assert cells["reference"].tolist() == list(MEMBERS)
    assert (FIELD_VERSION, cells["wins"].tolist()) == (2, [103, 74, 60, 47, 59, 99, 45, 8, 300, 186])


def test_an_export_that_is_out_of_order_fails_and_says_for_whom(perudo, batch_sizes):
    arguments = "audit", STUDY, "--players", "4", "--games", 400
    ran = perudo(*arguments)
    assert ran.status == 1
    assert "blind finds Patient easier than Jumpy" in ran.out
    results = harness.load("results/threshold-study-audit")
    blind = results.stand_ins.query("reference == 'blind'")
    assert blind["win_rate"].tolist() == pytest.approx([0.04, 0.13, 0.35], abs=0.05)
    assert blind["beats_level"].tolist() == [False, False, True]
    assert set(results.stand_ins.dropna(subset="easier_than")["reference"]) == {"blind"}
    means = results.cells.groupby("level", sort=False)["win_rate"].mean()
    assert results.audit["win_rate"].tolist() == pytest.approx(means.tolist())

    worst = results.audit.iloc[0]
    again = harness.match([worst["worst_reference"], *["jumpy"] * 3], games=400, seed=2, seating="fixed")
    assert worst["worst_win_rate"] == again.win_rates[0]
    cell = results.where(level="Patient", reference="blind").cells["cell"].item()
    assert perudo("replay", results.folder, "--cell", cell).status == 0

    before = table_bytes(results.folder)
    assert not json.loads(perudo(*arguments, "--json").out)["in_order"]
    assert table_bytes(results.folder) == before


def test_an_export_in_order_passes_under_its_own_rules(perudo):
    levels = {"Easy": {"bot": "random"}, "Hard": {}}
    stage = {"name": "one", "games": 500}
    table = {"rules": "classic", "dice": 2, "export": {"stage": "one"}}
    harness.sweep({"name": "mine", "levels": levels, "stages": stage, **table})
    found = perudo("audit", "results/mine/bots.json", "--players", "3, 2", "--games", 100, "--json").json
    assert found["in_order"]
    assert [(row["rules"], row["dice"], row["players"]) for row in found["audit"][::2]] == [
        ("classic", 2, 3),
        ("classic", 2, 2),
    ]


def test_bots_are_audited_in_any_order_even_on_one_game(perudo):
    ran = perudo("audit", "steady:bluff=5%", "random", "--players", 2, "--dice", 2, "--games", 1)
    assert ran.status == 0
    assert "steady:bluff=5%" in ran.out
    assert "nan" not in ran.out.lower()


def test_habits_are_the_audited_bots_own():
    @bot
    def rash(view: NarrowView) -> int:
        return CALZA if view.can_calza else DUDO if view.can_dudo else bid(1, 2)

    habits = harness.audit([rash, "minimal"], players=2, dice=2, games=40).habits.set_index("level")
    assert habits["calza_share_of_calls"].to_dict() == {"rash": 1, "minimal": 0}
    assert habits.loc["rash", "lost_share_of_calls"] > habits.loc["minimal", "lost_share_of_calls"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["steady", "--players", "2,7"], "from 2 to 6"),
        (["steady", "--players", "2,2"], "listed twice"),
        (["steady", "--players", ","], "empty"),
        (["steady", "--games", "0"], "from 1 to"),
        (["steady", "steady"], "listed twice"),
        (["stedy"], "Did you mean 'steady'?"),
        (["field"], "is a pool"),
        (["missing.json"], "missing.json"),
        ([STUDY, "steady"], "name a level"),
    ],
)
def test_a_bad_audit_is_named_with_its_fault_and_leaves_nothing(perudo, arguments, cause):
    assert cause in perudo("audit", *arguments).error()
    assert not Path("results").exists()
