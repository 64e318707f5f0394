import itertools

import pytest

from harness import CALZA, DUDO, InputError, Rules, bid
from harness.engine import machine
from harness.game import moves, packed
from harness.game.cups import cup_of
from harness.game.notation import read_bid, read_cup, read_move, spell
from harness.game.position import Position, position_after, starting_position
from harness.game.rules import PRESETS, read_rules

from helpers import referee

PERUDO, CLASSIC, STRICT = PRESETS.values()


def is_legal(move, after=None, *, rules=PERUDO, total=20, palifico=False):
    standing = read_bid(after) if after else moves.NO_BID
    return moves.is_legal(rules, read_move(move), standing, total, palifico, True)


def held(*dice):
    return sum(count * packed.unit(seat) for seat, count in enumerate(dice))


def call(cups, standing, move):
    """Seat 0 bids and seat 1 calls. Returns the settled round, and each seat's dice after it."""
    round_, position = machine.Round.new(), Position(held(*map(len, cups)), 0, 0, False)
    machine.open_round(PERUDO, round_, 0, position)
    round_.cups[: len(cups)] = [cup_of(read_cup(cup)) for cup in cups]
    machine.place_bid(round_, read_bid(standing))
    after = machine.settle(PERUDO, round_, position, move)
    return round_, [packed.get(after.held, seat) for seat in range(len(cups))]


@pytest.mark.parametrize(
    ("standing", "legal", "illegal"),
    [
        ("five sixes", "six twos", "five fives"),
        ("five sixes", "three aces", "two aces"),
        ("seven fours", "four aces", "three aces"),
        ("four aces", "nine twos", "eight sixes"),
        ("four aces", "five aces", "four aces"),
        ("nineteen sixes", "twenty sixes", "twenty-one sixes"),
    ],
)
def test_raises_that_others_got_wrong(standing, legal, illegal):
    assert is_legal(legal, standing)
    assert not is_legal(illegal, standing)


@pytest.mark.parametrize("rules", [PERUDO, STRICT], ids=["perudo", "strict"])
@pytest.mark.parametrize("palifico", [False, True])
def test_every_raise_is_judged_as_the_referee_does(rules, palifico):
    bids = list(itertools.product(range(1, 31), range(1, 7)))
    for standing in [None, *bids]:
        code = bid(*standing) if standing else moves.NO_BID
        legal = [each for each in bids if moves.is_legal(rules, bid(*each), code, 30, palifico, True)]
        assert legal == referee.legal_bids(rules.open_on_aces, standing, 30, palifico)


def test_no_call_comes_before_a_bid():
    assert not is_legal("dudo")
    assert not is_legal("calza")


def test_numbers_that_are_no_move_are_illegal():
    for number in (-(2**40), -7, 0, 3, 7, 8, 15, 256 + bid(1, 2), 2**40 + 2):
        assert not moves.is_legal(PERUDO, number, moves.NO_BID, 20, False, True)


def test_dudo_on_an_exact_bid_costs_the_caller():
    assert call(["144", "23", "55"], "three fours", DUDO)[1] == [3, 1, 2]


def test_dudo_on_a_false_bid_costs_the_bidder():
    assert call(["144", "23", "55"], "four fours", DUDO)[1] == [2, 2, 2]


def test_only_ones_match_a_bid_of_aces():
    assert call(["144", "23", "55"], "two aces", DUDO)[0].count == 1


def test_calza_on_too_low_a_bid_costs_the_caller():
    assert call(["144", "24", "55"], "three fours", CALZA)[1] == [3, 1, 2]


def test_a_right_calza_regains_a_die_and_changes_nobody_else():
    assert call(["144", "235", "55"], "three fours", CALZA)[1] == [3, 4, 2]


def test_a_right_calza_on_a_full_cup_gains_and_logs_nothing():
    round_, dice = call(["144", "23566", "55"], "three fours", CALZA)
    assert (dice, round_.change) == ([3, 5, 2], 0)


def test_palifico_comes_once_to_each_player():
    position, palificos = starting_position(PERUDO._replace(dice=2), 4, 0), []
    for seat, change in [(0, -1), (1, 0), (0, 1), (0, -1), (2, -1), (2, -1)]:
        position = position_after(PERUDO, position, seat, change)
        palificos.append(position.palifico)
    assert palificos == [True, False, False, False, True, False]
    assert position.opener == 3


def test_presets_and_switches_are_read_in_any_case():
    assert read_rules(" STRICT : Calza-Heads-Up = Yes ", 3) == STRICT._replace(dice=3, calza_heads_up=True)
    assert read_rules({"preset": "classic"}) == CLASSIC


def test_every_set_of_switches_is_named_so_that_it_reads_back():
    for switches in itertools.product([False, True], repeat=6):
        assert read_rules(Rules(5, *switches).name) == Rules(5, *switches)


@pytest.mark.parametrize(
    "text", ["five sixes", "5 6s", "5x6", " Five  SIXES ", "5 x 6", "5 sixes", "5 6's", "5,6", "five 6"]
)
def test_a_bid_is_read_as_people_type_it(text):
    assert read_bid(text) == bid(5, 6)


@pytest.mark.parametrize("text", ["3 aces", "Three Ones", "3x1", "three 1s"])
def test_aces_have_two_names(text):
    assert read_bid(text) == bid(3, 1)


def test_every_move_reads_back_from_its_spelling():
    for move in [DUDO, CALZA, *itertools.starmap(bid, itertools.product(range(1, 31), range(1, 7)))]:
        assert read_move(spell(move)) == move


@pytest.mark.parametrize("text", ["", "sixes", "56", "0 sixes", "5 sevens", "31x2", "5x6x2", "-1 twos"])
def test_an_unreadable_bid_is_refused(text):
    with pytest.raises(InputError, match="five sixes"):
        read_bid(text)
