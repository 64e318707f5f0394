import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from harness.engine.simulate import play_games
from harness.game import dice
from harness.game.cups import CUP_CHANCE, CUP_DICE, FIRST_CUP
from harness.study.roster.catalog import table_of

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")  # The generator wraps round.
RARE = 1e-4


def first_cups(seed, games, dice_each):
    """[game, seat]"""
    log = play_games(table_of(["steady"] * 6, "perudo", dice_each, "fixed"), seed, games, logged=True).log
    return log["cups"][log["number"] == 0]


def test_the_generator_is_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [int(dice.draw(1234567, counter)) % 2**64 for counter in (1, 2, 3)] == published


@pytest.mark.parametrize("held", range(6))
def test_every_roll_has_its_share_of_the_random_bits(held):
    middles = (np.arange(6**held) * 2 + 1) * 2**31 // 6**held
    rolled = Counter(CUP_DICE[cup] for cup in dice.CUP_OF_ROLL[dice.roll(middles, 0, held)])
    assert rolled == Counter(tuple(sorted(each)) for each in itertools.product(range(1, 7), repeat=held))


def test_dealt_cups_are_fair():
    cups, full = first_cups(1, range(10_000), 5).ravel(), slice(FIRST_CUP[5], None)
    assert stats.chisquare(np.bincount(cups)[full], CUP_CHANCE[full] * len(cups)).pvalue > RARE


def test_seats_and_neighbouring_games_are_independent():
    cups = first_cups(2, range(20_000), 1)
    pairs = [*itertools.combinations(cups.T, 2), (cups[:-1, 0], cups[1:, 0])]
    for first, second in pairs:
        assert stats.chi2_contingency(stats.contingency.crosstab(first, second).count).pvalue > RARE


def test_near_seeds_share_no_game():
    keys = [dice.game_key(seed, np.arange(100_000)) for seed in range(5)]
    assert len(np.unique(keys)) == 500_000
