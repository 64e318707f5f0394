import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness

from helpers.games import rule_sets, tunes
from helpers.known_answers import KNOWN


@pytest.mark.parametrize(
    "known",
    [known if known.is_quick_to_solve else pytest.param(known, marks=pytest.mark.slow) for known in KNOWN],
    ids=str,
)
def test_known_answers(known):
    result = harness.exact(**known.table)
    assert result.win_rates == pytest.approx(known.win_rates, abs=1e-8)
    assert {name: result.pace[name] for name in known.pace} == pytest.approx(known.pace, abs=1e-6)


@settings(max_examples=25)
@given(
    rule_sets(most_dice=3).map(lambda rules: rules._replace(calza_by="mover")),
    st.lists(tunes, min_size=2, max_size=4),
    st.sampled_from(["all", "fixed"]),
)
def test_the_simulator_agrees_on_small_tables(rules, bots, seating):
    solved = harness.exact(bots, rules=rules, seating=seating)
    played = harness.match(bots, rules=rules, seating=seating, games=120_000, seed=1)
    assert sum(solved.win_rates) == pytest.approx(1, abs=1e-9)
    for seat, win_rate in zip(played.seats, solved.win_rates, strict=True):
        assert seat.win_rate == pytest.approx(win_rate, abs=4.5 * seat.se + 1e-4)
    for name in ("rounds_per_game", "bids_per_round", "dudo_share_of_calls"):
        assert played.pace[name] == pytest.approx(solved.pace[name], abs=5 * played.pace[f"{name}_se"] + 1e-4)


def test_json_has_the_keys_of_a_match_and_the_openers(perudo):
    found = perudo("exact", "jumpy", "steady", "patient", "--dice", 2, "--json").json
    assert "games" not in found
    assert [seat.keys() & {"wins", "bot", "se"} for seat in found["seats"]] == [{"bot", "se"}] * 3
    assert {seat["se"] for seat in found["seats"]} == {0}
    for place, seat in enumerate(found["seats"]):
        by_opener = [each["win_rates"][place] for each in found["by_opener"]]
        assert sum(by_opener) / 3 == pytest.approx(seat["win_rate"])
    assert found["rounds_per_game"] > 4 > found["bids_per_round"]


def test_all_seatings_average_the_fixed_ones(perudo):
    one, other = (
        harness.exact(bots, dice=2, seating="fixed").win_rates
        for bots in (["jumpy", "minimal", "patient"], ["jumpy", "patient", "minimal"])
    )
    expected = [(one[0] + other[0]) / 2, (one[1] + other[2]) / 2, (one[2] + other[1]) / 2]
    assert harness.exact(["jumpy", "minimal", "patient"], dice=2).win_rates == pytest.approx(expected)
    assert f"{expected[1]:.6f}" in perudo("exact", "jumpy", "minimal", "patient", "--dice", 2).out


def test_positions_hold_the_start_and_the_smaller_games_within_it():
    chances = harness.positions(["jumpy", "patient"])
    assert chances.query("dice_0 == dice_1 == 5")["win_0"].mean() == pytest.approx(KNOWN[5].win_rates[0])
    assert (chances["win_0"] + chances["win_1"]).to_numpy() == pytest.approx(1)

    # With no calza, no die comes back, so a position is the start of a game with fewer dice.
    within = harness.positions(["jumpy", "patient"], rules="classic").query("dice_0 == dice_1 == 2")
    smaller = harness.exact(["jumpy", "patient"], rules="classic", dice=2).by_opener
    assert within.sort_values("opener")["win_0"].tolist() == pytest.approx(
        [each.win_rates[0] for each in smaller]
    )


@pytest.mark.parametrize(
    ("bots", "reason"),
    [
        (["reader", "steady"], "history and chance"),
        (["steady:bluff=0.1", "steady"], "by chance"),
        ([*["steady"] * 3, "--rules", "perudo:calza_by=anyone"], "calza_by=anyone"),
        (["steady"] * 6, "--dice 3 or fewer"),
        (["steady", "jumpy", "patient", "steady", "steady"], "--seating fixed"),
    ],
)
def test_what_cannot_be_solved_is_sent_to_match(perudo, bots, reason):
    message = perudo("exact", *bots).error()
    assert reason in message
    assert "perudo match" in message
