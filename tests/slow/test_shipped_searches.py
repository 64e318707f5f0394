import pytest

import harness
from harness.study.experiment.setups import MATCHUPS

from helpers.games import lone
from helpers.paths import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_no_plots")]
LADDER = ROOT / "results/ladder/bots.json"


def test_nine_seeds_in_ten_hold_the_reference_to_0_172():
    scores = []
    for seed in range(10, 110, 10):
        results = harness.tune(ROOT / "experiments/tune-thresholds.toml", seed=seed, progress=False)
        scores.append(lone("steady", f"{results.folder}/bots.json:Tuned", 1_000_000, seed=2027))
        print(f"\nseed {seed}: {scores[-1].win_rate:.4f} ± {scores[-1].se:.4f}, {results.summary['best']}")
    assert sum(score.ci_high <= 0.172 for score in scores) >= 9


def test_the_shipped_ladder_is_what_its_file_gives_and_is_portable():
    results = harness.calibrate(ROOT / "experiments/ladder.toml", progress=False)
    # The reader's sums round differently on some processors, which moves a game here and there.
    for name, params in harness.load(LADDER.parent).levels.items():
        assert results.levels[name] == pytest.approx(params, rel=0.02)
    assert [level["portable"] for level in results.label["levels"].values()] == [True] * 5
    assert harness.export(results).exists()


def test_the_shipped_ladder_holds_for_the_field_on_another_seed():
    results = harness.audit(LADDER, seed=2027, progress=False)
    print("", results.audit[["players", "level", "win_rate", "se", "worst_reference"]], sep="\n")
    assert results.summary["in_order"]
    means, targets = results.where(players=4).audit, harness.load(LADDER.parent).targets
    assert (abs(means["win_rate"].to_numpy() - targets["target"]) < 0.01 + 2 * means["se"].to_numpy()).all()
    assert (results.habits["lost_share_of_calls"] == 0).all()
    assert (results.habits["calza_share_of_calls"] < 0.5).all()


def test_the_shipped_ladder_holds_for_stand_ins_and_sizes_that_it_never_met():
    strangers = [
        "jumpy",
        "patient:bluff=1",
        "minimal:belief=0.8",
        "truster:blunder=0.2",
        "expert:temperature=3",
    ]
    levels = {name: {"bot": f"{LADDER}:{name}"} for name in harness.load(LADDER.parent).levels}
    stage = {"name": "fresh", "games": 3000, "seed": 2027}
    results = harness.sweep(
        {"name": "strangers", "reference": strangers, "players": [3, 5], "levels": levels, "stages": stage},
        progress=False,
    )
    print("", results.cells.pivot_table("win_rate", ["players", "reference"], "level", sort=False), sep="\n")
    assert (results.differences["ci_high"] > 0).all()
    assert (results.differences.query("not neighbours")["ci_low"] > 0).all()


def test_the_studys_audit_is_what_a_run_gives():
    fresh = harness.audit(ROOT / "results/threshold-study/bots.json", progress=False)
    committed = harness.load(ROOT / "results/threshold-study-audit")
    assert fresh.cells["wins"].tolist() == pytest.approx(committed.cells["wins"].tolist(), abs=3)


def test_a_default_tune_is_no_weaker_than_its_start_alone_or_in_copies():
    tuned = harness.get_bot(f"{harness.tune({'name': 'default'}, progress=False).folder}/bots.json:Tuned")
    again = harness.sweep(
        {"name": "again", "bot": [tuned, "steady"], "reference": "field", "seating": list(MATCHUPS)}
        | {"stages": {"name": "fresh", "games": 10_000, "seed": 2027}},
        progress=False,
    )
    gaps = again.compare({"bot": tuned.name}, {"bot": "steady"}).groupby("seating")["difference"].mean()
    print(f"\n{tuned.params}: {gaps.to_dict()}")
    assert gaps["reference-vs-tunes"] < 0 < gaps["tune-vs-references"]
    assert harness.match([tuned] * 4, games=2000, progress=False).pace["dudo_share_of_calls"] > 0.5
