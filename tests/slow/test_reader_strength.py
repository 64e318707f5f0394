"""One reader against three copies, where chance is 0.25."""

import numpy as np
import pytest

import harness

from helpers.games import lone

pytestmark = pytest.mark.slow
SEED = 2027


@pytest.mark.parametrize("level", ["jumpy", "steady", "patient"])
def test_against_each_level(level):
    reader = lone("reader", level, 10_000, SEED)
    print(f"\n{level}: {reader.win_rate:.3f} ± {reader.se:.3f}")
    assert reader.ci_low >= 0.85


def test_against_a_hundred_fresh_tunes():
    drawn = np.random.default_rng(SEED).uniform([0.1, 0.5, 0.2], [0.45, 1, 1], (100, 3)).round(3)
    tunes = [harness.get_bot("threshold")(challenge=a, confidence=b, calza=c) for a, b, c in drawn]
    rates = np.array(
        [lone("reader", tune, 1000, SEED + number).win_rate for number, tune in enumerate(tunes)]
    )
    worst = lone("reader", tunes[rates.argmin()], 10_000, SEED + len(tunes))
    print(f"\nmean {rates.mean():.3f} ± {rates.std(ddof=1) / 10:.3f}")
    print(
        f"worst, on fresh seeds: {worst.win_rate:.3f} ± {worst.se:.3f} against {tunes[rates.argmin()].name}"
    )
    assert rates.mean() >= 0.8


@pytest.mark.parametrize("style", ["minimal", "steady:bluff=0.5", "steady:bluff=1", "follower", "truster"])
def test_it_does_better_than_steady_against_other_styles(style):
    reader, steady = lone("reader", style, 10_000, SEED), lone("steady", style, 10_000, SEED)
    print(f"\n{style}:", *(f"{seat.bot} {seat.win_rate:.3f} ± {seat.se:.3f}" for seat in (reader, steady)))
    assert reader.ci_low - steady.ci_high >= 0.05
