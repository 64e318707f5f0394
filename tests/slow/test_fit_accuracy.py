"""A stand-in that is fitted to a bot's games, against that bot. -s prints the docs' figures."""

import functools

import numpy as np
import pytest

import harness

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("_no_plots")]

COMPANY = ["jumpy", "gambler", "follower"]
STRANGERS = ["steady", "minimal", "bluffer", "truster", "counter"]
LOG_SEED, TRIAL_SEED, GAMES = 11, 12, 10_000
TOLERANCES = {30: 0.2, 100: 0.1, 300: 0.06, 1000: 0.03}
KNOWN_MISSES = {
    ("minimal", 1, 1000): "its company never lets it show how it plays a long round",
    ("bluffer", 1, 1000): "its worst gap is 0.035 ± 0.007",
}


@functools.cache
def trial(bot):
    """Win rates against three of each stranger, their errors, and the bids a round among its own copies."""
    seats = [harness.match([bot, *[other] * 3], games=GAMES, seed=TRIAL_SEED).seats[0] for other in STRANGERS]
    pace = harness.match([bot] * 4, games=GAMES // 5, seed=TRIAL_SEED).pace
    rates, errors = np.array([(seat.win_rate, seat.se) for seat in seats]).T
    return rates, errors, pace["bids_per_round"], pace["bids_per_round_se"]


@pytest.mark.parametrize(("seats", "games"), [(1, 30), (1, 100), (1, 300), (1, 1000), (4, 1000)])
@pytest.mark.parametrize("bot", ["steady", "minimal", "bluffer", "truster"])
def test_a_stand_in_wins_and_bids_as_its_bot_does(bot, seats, games, request):
    if reason := KNOWN_MISSES.get((bot, seats, games)):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))
    harness.match([bot, *COMPANY] if seats == 1 else [bot] * 4, games=games, seed=LOG_SEED, records="log")
    results = harness.fit("log", players=bot if seats == 1 else None, games=1000, out="fit")
    own_rates, own_errors, own_bids, own_bids_se = trial(bot)
    rates, errors, bids, bids_se = trial(harness.get_bot("fit/bots.json:Fitted"))
    gaps, worst = rates - own_rates, np.abs(rates - own_rates).argmax()
    print(
        f"\n{bot}, {games} games in {seats} seats: "
        f"worst gap {gaps[worst]:+.3f} ± {np.hypot(errors, own_errors)[worst]:.3f} "
        f"({STRANGERS[worst]}), bids {bids:.2f} for {own_bids:.2f} ± {np.hypot(bids_se, own_bids_se):.3f}, "
        f"root mean square {np.sqrt(np.mean(gaps**2)):.3f}, "
        f"by halving {np.sqrt(np.mean(results.halving['difference'] ** 2)):.3f}"
    )
    assert abs(gaps[worst]) <= TOLERANCES[games]
    assert games < 1000 or bids == pytest.approx(own_bids, rel=0.1)
