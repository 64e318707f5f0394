import numpy as np
import pytest
from scipy import stats

from harness.study.experiment.fields import games_for
from harness.study.stats.contrasts import contrast, games_to_settle, holm, power
from harness.study.stats.measures import proportion, ratio


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (1, 1), (81, 263), (241, 800), (250_000, 10**6)])
def test_intervals_are_wilsons(wins, games):
    found, expected = proportion(wins, games), stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(expected)


def test_the_originals_standard_error():
    assert proportion(200, 800)["se"] == pytest.approx(0.0153, abs=1e-4)


def test_holm_steps_down_and_never_reorders():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9])) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_a_difference_is_a_paired_t_test_over_the_blocks():
    gaps, games = np.random.default_rng(1).normal(30, 100, 61), np.full(61, 10_000)
    found, expected = contrast(gaps, games), stats.ttest_1samp(gaps / games, 0)
    assert found["p_value"] == pytest.approx(expected.pvalue, rel=1e-4)
    assert (found["ci_low"], found["ci_high"]) == pytest.approx(expected.confidence_interval(), abs=1e-7)


def test_a_few_games_that_agree_prove_nothing():
    assert contrast(np.ones(3), np.ones(3))["p_value"] > 0.05


def test_one_block_has_no_error_to_give():
    assert np.isnan(ratio(np.array([5, 0]), np.array([2, 0]))[1])


def test_the_games_that_settle_a_gap_find_it_four_times_in_five():
    needed = games_to_settle(0.013, 0.02, 800)
    assert needed == pytest.approx(800 * (2.8016 * 0.02 / 0.013) ** 2, rel=1e-4)
    assert power(0.013, 0.02, 800, needed) == pytest.approx(0.8)


def test_a_target_error_fixes_the_games_at_their_worst_case():
    assert [games_for(se) for se in (0.01, 0.001, 0.003)] == [2500, 250_000, 27_778]
