import pytest

import harness

from helpers.games import lone
from helpers.paths import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_no_plots")]


def test_nine_seeds_in_ten_hold_the_reference_to_0_172():
    scores = []
    for seed in range(10, 110, 10):
        results = harness.tune(ROOT / "experiments/tune-thresholds.toml", seed=seed, progress=False)
        scores.append(lone("steady", f"{results.folder}/bots.json:Tuned", 1_000_000, seed=2027))
        print(f"\nseed {seed}: {scores[-1].win_rate:.4f} ± {scores[-1].se:.4f}, {results.summary['best']}")
    assert sum(score.ci_high <= 0.172 for score in scores) >= 9


def test_each_level_of_the_shipped_ladder_lands_on_its_target():
    results = harness.calibrate(ROOT / "experiments/ladder.toml", progress=False)
    assert results.levels == harness.load(ROOT / "results/ladder").levels
    assert [level["portable"] for level in results.label["levels"].values()] == [True] * 4 + [False]
    for name, target in zip(results.levels, [0.55, 0.40, 0.25, 0.18, 0.05], strict=True):
        score = lone("steady", f"{results.folder}/bots.json:{name}", 100_000, seed=2027)
        print(f"\n{name}: {score.win_rate:.4f} ± {score.se:.4f}")
        assert score.win_rate == pytest.approx(target, abs=0.01)
