import itertools

import pytest
from hypothesis import given

from harness import CALZA, DUDO, InputError, bid
from harness.game import moves, packed, state
from harness.game.cups import cup_of
from harness.game.notation import read_bid, read_cup, read_move, spell
from harness.game.position import Position, position_after, starting_position
from harness.game.rules import HOUSE_RULES, PRESETS, read_rules
from harness.game.switches import switches_of

from helpers import referee
from helpers.games import rule_sets

PERUDO, CLASSIC, STRICT = PRESETS.values()


def is_legal(move, after=None, *, rules=PERUDO, total=20, palifico=False):
    standing = read_bid(after) if after else moves.NO_BID
    return moves.is_legal(switches_of(rules), read_move(move), standing, 5, total, palifico, True)


def held(*dice):
    return sum(count * packed.unit(seat) for seat, count in enumerate(dice))


def called(cups, standing, move, rules="perudo"):
    """Seat 0 bids and seat 1 calls."""
    game = state.Game.new()
    state.start(game, switches_of(read_rules(rules)), len(cups), 0)
    state.open_round(game, 0, Position(held(*map(len, cups)), 0, 0, False))
    game.round.cups[: len(cups)] = [cup_of(read_cup(cup)) for cup in cups]
    state.step(game, read_bid(standing))
    state.step(game, move)
    return game


def call(cups, *arguments):
    """The settled round, and each seat's dice after it."""
    round_ = called(cups, *arguments).round
    return round_, [packed.get(round_.held_after, seat) for seat in range(len(cups))]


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


ORDERS = [
    f"strict:aces={aces},raises={raises}"
    for aces, raises in itertools.product(HOUSE_RULES["aces"], HOUSE_RULES["raises"])
    if (aces, raises) != ("halved", "face-first")
]


@pytest.mark.parametrize("name", ["perudo", "perudo:palifico_face=one-die", *ORDERS])
@pytest.mark.parametrize(("palifico", "own"), [(False, 1), (True, 1), (True, 2)])
def test_every_raise_is_judged_as_the_referee_does(name, palifico, own):
    rules, total = read_rules(name), 30 if name == "perudo" and not palifico else 7
    bids = list(itertools.product(range(1, total + 1), range(1, 7)))
    for standing in [None, *bids]:
        facing = bid(*standing) if standing else moves.NO_BID, own, total, palifico, True
        legal = [each for each in bids if moves.is_legal(switches_of(rules), bid(*each), *facing)]
        assert legal == referee.legal_bids(rules, standing, total, palifico, own)


@pytest.mark.parametrize(
    ("switch", "standing", "move", "dice"),
    [
        ("aces=plain", "three fours", DUDO, [2, 2, 2]),
        ("loss=difference", "five fours", DUDO, [1, 2, 2]),
        ("loss=difference", "seven fours", DUDO, [0, 2, 2]),
        ("loss=difference", "three fours", DUDO, [3, 1, 2]),
        ("loss=bluff", "three fours", DUDO, [3, 1, 1]),
        ("loss=bluff", "one four", DUDO, [3, 0, 2]),
        ("loss=bluff", "one four", CALZA, [3, 1, 2]),
        ("calza_reward=bidder-pays", "three fours", CALZA, [2, 2, 2]),
        ("calza_reward=others-pay", "three fours", CALZA, [2, 2, 1]),
    ],
)
def test_house_rules_settle_as_they_say(switch, standing, move, dice):
    assert call(["144", "23", "55"], standing, move, f"perudo:{switch}")[1] == dice


def test_several_on_one_die_share_a_palifico_that_the_first_from_the_caller_opens():
    game = called(["14", "234", "55"], "three fours", CALZA, "perudo:calza_reward=others-pay")
    state.next_round(game)
    assert (game.round.palifico, game.round.opener, game.had_one_die) == (True, 2, held(1, 0, 1))


def test_an_order_of_raises_that_never_ends_is_refused():
    with pytest.raises(InputError, match="for ever"):
        read_rules("perudo:raises=face-first")


def test_no_call_comes_before_a_bid():
    assert not is_legal("dudo")
    assert not is_legal("calza")


def test_numbers_that_are_no_move_are_illegal():
    for number in (-(2**40), -7, 0, 3, 7, 8, 15, 256 + bid(1, 2), 2**40 + 2):
        assert not moves.is_legal(switches_of(PERUDO), number, moves.NO_BID, 5, 20, False, True)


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
    assert (dice, state.change(round_, 1)) == ([3, 5, 2], 0)


def test_palifico_comes_once_to_each_player():
    rules = switches_of(PERUDO._replace(dice=2))
    position, palificos = starting_position(rules, 4, 0), []
    for seat, change in [(0, -1), (1, 0), (0, 1), (0, -1), (2, -1), (2, -1)]:
        position = position_after(
            rules, position.had_one_die, seat, position.held + change * packed.unit(seat)
        )
        palificos.append(position.palifico)
    assert palificos == [True, False, False, False, True, False]
    assert position.opener == 3


def test_presets_and_switches_are_read_in_any_case():
    assert read_rules(" STRICT : Calza-Heads-Up = Yes ", 3) == STRICT._replace(dice=3, calza_heads_up=True)
    assert read_rules({"preset": "classic"}) == CLASSIC


@given(rule_sets())
def test_every_set_of_switches_is_named_so_that_it_reads_back(rules):
    assert read_rules(rules.name.upper(), rules.dice) == rules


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
