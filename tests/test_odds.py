import itertools

import pytest

import harness
from harness.game.notation import spell

from helpers import referee


@pytest.mark.parametrize("palifico", [False, True])
@pytest.mark.parametrize("size", range(1, 6))
def test_odds_are_the_exact_fractions(size, palifico):
    """Only the cup's matches matter, so these cups stand for all of their size."""
    for own, unseen, face in itertools.product(range(size + 1), range(1, 26), (1, 4)):
        cup = (face,) * own + (2,) * (size - own)
        view = harness.NarrowView.new()
        view.cup[:] = [cup.count(each) for each in range(7)]
        view.unseen, view.palifico = unseen, palifico
        for bid in itertools.product(range(1, size + unseen + 1), range(1, 7)):
            true, exact = (
                referee.chance(of, bid, cup, unseen, palifico)
                for of in (referee.ways_at_least, referee.ways_exactly)
            )
            assert (view.p_true(*bid), view.p_exact(*bid)) == (true, exact)


def test_more_matches_than_unseen_dice_is_impossible():
    assert harness.odds("2 3", 7, "nine sixes").true == 0


def test_a_bid_that_the_cup_holds_is_certain_and_never_doubted():
    found = harness.odds([1, 4, 4], 10, "three fours")
    assert found.true == 1
    assert "dudo" not in found.levels.values()


def test_a_bid_is_text_a_pair_or_a_move():
    assert (
        harness.odds("14", 3, "two fives")
        == harness.odds("14", 3, (2, 5))
        == harness.odds("14", 3, harness.bid(2, 5))
    )


def test_json_lists_each_legal_raise_and_each_levels_move(perudo):
    found = perudo("odds", "--cup", "1,4,4,2,6", "--unseen", 15, "--bid", "five sixes", "--json").json
    cup = (1, 2, 4, 4, 6)
    assert {(each["quantity"], each["face"]): each["true"] for each in found["raises"]} == {
        bid: referee.chance(referee.ways_at_least, bid, cup, 15, False)
        for bid in referee.legal_bids(harness.Rules(), (5, 6), 20, False)
    }
    assert found["standing"]["exact"] == 455 * 2**12 / 3**15
    move = referee.threshold_move((0.25, 0.8, 0.35), harness.Rules(), cup, 15, (5, 6), False, True)
    assert found["levels"]["steady"] == spell(harness.bid(*move))


def test_an_opener_has_no_standing_bid_and_follows_the_rules(perudo):
    found = perudo("odds", "--cup", "3", "--unseen", 4, "--rules", "strict", "--json").json
    assert found["standing"] is None
    assert {each["face"] for each in found["raises"]} == {2, 3, 4, 5, 6}


def test_the_largest_grid_fits_80_columns_without_colour(perudo):
    out = perudo("odds", "--cup", "11111", "--unseen", 25, "--bid", "9x3").out
    assert max(map(len, out.splitlines())) <= 80
    assert "\x1b" not in out
    assert next(line for line in out.splitlines() if line.startswith(" 9")).split()[2:4] == [".", "[bid]"]


def test_the_plot_labels_each_legal_raise():
    found = harness.odds("144", 6, "3 fours", palifico=True)
    assert len(harness.plot_odds(found).texts) == len(found.raises) + 1 == 7


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cup", "1,7", "--unseen", 3], "from 1 to 6"),
        (["--cup", "123456", "--unseen", 3], "1 to 5 dice"),
        (["--cup", "1", "--unseen", 26], "from 1 to 25"),
        (["--cup", "1", "--unseen", 3, "--bid", "5x6"], "with 4 dice"),
        (["--cup", "1", "--unseen", 3, "--palifico", "--rules", "classic"], "no palifico"),
    ],
)
def test_an_impossible_situation_is_refused(perudo, arguments, cause):
    assert cause in perudo("odds", *arguments).error()
