import itertools
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.engine.counts import EVENTS
from harness.engine.simulate import count_games, play_games
from harness.engine.table import Table
from harness.game.rules import PRESETS
from harness.study.roster.catalog import table_of

from helpers.games import referee_games, rule_sets, tunes
from helpers.known_answers import KNOWN
from helpers.paths import ROOT

LEVELS = ["jumpy", "steady", "patient"] * 2
WILD = ["random", "reader", "steady:bluff=0.5", "minimal:blunder=0.3,bluff=0.2", "jumpy"]


@pytest.mark.parametrize("known", KNOWN, ids=str)
def test_known_answers_hold_within_sampling_error(known):
    result = harness.match(**known.table, games=600_000, seed=1)
    for seat, win_rate in zip(result.seats, known.win_rates, strict=True):
        assert seat.win_rate == pytest.approx(win_rate, abs=4 * seat.se)
    for name, value in known.pace.items():
        assert result.pace[name] == pytest.approx(value, abs=4.5 * result.pace[f"{name}_se"])
        assert result.pace[f"{name}_se"] < 0.002 * value + 0.001


@pytest.mark.parametrize("rules", PRESETS)
def test_the_referee_agrees_with_every_move_of_the_fast_loop(rules):
    for seats in range(2, 7):
        table, games = table_of(LEVELS[:seats], rules, 5, "all"), range(1200 // seats)
        referee_games(table, 2, games, check_choices=True)
        assert (
            play_games(table, 2, games).outcomes == play_games(table, 2, games, logged=True).outcomes
        ).all()


@pytest.mark.parametrize("rules", PRESETS)
def test_the_referee_accepts_wild_play(rules):
    table = table_of(["random", "steady:bluff=0.5", "minimal:blunder=0.3", "random"], rules, 3, "all")
    rounds = referee_games(table, 3, range(500))
    assert any(story.palifico for story in rounds) == table.rules.palifico
    assert any(story.outcome.change == 1 for story in rounds) == table.rules.calza


@settings(max_examples=120)
@given(
    rule_sets(), st.lists(tunes, min_size=2, max_size=6), st.integers(0, 2**63 - 1), st.integers(0, 10**10)
)
def test_both_loops_and_the_referee_agree_on_any_table(rules, bots, seed, first):
    table, games = Table.of(bots, rules, "all"), range(first, first + 300)
    assert (
        play_games(table, seed, games).outcomes == play_games(table, seed, games, logged=True).outcomes
    ).all()
    referee_games(table, seed, games[:3], check_choices=True)


@pytest.mark.parametrize("name", ["threshold", "minimal"])
def test_what_is_kept_of_the_last_tunes_lookup_changes_no_game(name):
    tune, chance = harness.get_bot(name), np.random.default_rng(1)
    for _ in range(60):
        # Small moves, some onto the very odds 1/3 and 1/2, so that most of each lookup is kept.
        key = chance.choice(list(tune.strategy.params))
        nearby = np.clip(tune.settings[key] + chance.normal(0, 0.02), 0, 1)
        tune = tune(**{key: chance.choice([nearby, 1 / 3, 0.5], p=[0.8, 0.1, 0.1])})
        table = table_of(["jumpy", tune, tune], "perudo", 3, "fixed")
        never_met = replace(table, fingerprints=(table.fingerprints[0], *[str(chance.random())] * 2))
        kept, afresh = (play_games(each, 1, range(500)).outcomes for each in (table, never_met))
        play_games(table, 1, range(500))
        assert (kept == afresh).all()


@settings(max_examples=60)
@given(rule_sets(), st.lists(st.sampled_from(WILD), min_size=2, max_size=6), st.integers(0, 2**63 - 1))
def test_the_referee_accepts_any_bots_under_any_house_rules(rules, bots, seed):
    referee_games(table_of(bots, rules, None, "all"), seed, range(6))


@given(rule_sets(), st.lists(st.sampled_from(WILD[2:]), min_size=2, max_size=6), st.integers(0, 2**63 - 1))
def test_both_loops_make_the_same_mistakes(rules, bots, seed):
    table = table_of(bots, rules, None, "all")
    lanes, turns = (play_games(table, seed, range(300), logged=logged).outcomes for logged in (False, True))
    assert (lanes == turns).all()


@pytest.mark.parametrize(
    "bots", [LEVELS[:4], ["random", "steady:bluff=0.2", "jumpy"]], ids=["lanes", "turns"]
)
def test_counts_do_not_depend_on_batches_or_workers(bots):
    table, edges = table_of(bots, "perudo", 5, "all"), [0, 1, 2, 255, 511, 768, 20_001]
    first, *rest = (count_games(table, 4, range(*pair)) for pair in itertools.pairwise(edges))
    whole = count_games(table, 4, range(edges[-1]))
    assert sum(rest, first).to_bytes() == whole.to_bytes()
    for jobs in (1, 2, 7):
        result = harness.match(bots, games=edges[-1], seed=4, jobs=jobs)
        assert [seat.wins for seat in result.seats] == whole.wins.sum(axis=0).tolist()


@pytest.mark.parametrize(
    ("bots", "version", "wins", "rounds", "bids"),
    [
        (["steady", "jumpy", "patient", "minimal"], 1, [292, 198, 291, 219], 20735, 72628),
        (["reader", "random", "steady:bluff=0.2,blunder=0.1"], 2, [966, 0, 34], 12817, 27704),
    ],
)
def test_counts_change_only_with_the_engines_version(bots, version, wins, rounds, bids):
    """If this fails on purpose, raise ENGINE_VERSION, and run `make results`."""
    table = table_of(bots, "perudo", 5, "all")
    counts = count_games(table, 5, range(1000))
    events = dict(zip(EVENTS, counts.events.sum(axis=0).tolist(), strict=True))
    found = counts.wins.sum(axis=0).tolist(), events["rounds"], events["bids"]
    assert (table.engine_version, *found) == (version, wins, rounds, bids)


def test_games_are_spread_evenly_over_every_seat_order():
    result = harness.match(LEVELS[:5], games=24 * 5 * 10, seed=6)
    assert [order.clockwise[1:] for order in result.orders] == list(itertools.permutations(range(1, 5)))
    assert {order.games for order in result.orders} == {50}


def test_each_seat_order_plays_as_that_fixed_table():
    result = harness.match(LEVELS[:3], games=400_000, seed=7)
    known = KNOWN[6].win_rates
    assert result.orders[0].win_rates == pytest.approx(known, abs=4 * max(result.orders[0].se))
    assert np.abs(np.subtract(result.orders[1].win_rates, known)).max() > 0.05


def test_an_edit_to_a_callee_is_never_hidden_by_the_cache(tmp_path):
    shutil.copytree(ROOT / "harness", "harness", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "harness/engine/probe.py").write_text(
        "from harness.game.moves import bid\n"
        "from harness.support.jit import kernel\n"
        "@kernel\n"
        "def probe(): return bid(1, 2)\n"
        "print(probe(), len(probe.stats.cache_hits))\n"
    )

    def probe():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-c", "import harness.engine.probe"]
        return subprocess.check_output(command, env=environment, text=True).split()

    assert [probe(), probe()] == [["10", "0"], ["10", "1"]]
    callee = tmp_path / "harness/game/moves.py"
    callee.write_text(callee.read_text().replace("8 * quantity + face", "9 * quantity + face"))
    assert probe() == ["11", "0"]
