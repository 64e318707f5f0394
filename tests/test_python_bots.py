"""Everyday Python in a bot, the helpers for modelling opponents, and plain Python's view and processes."""

import itertools
import math
import os

import numpy as np
import pytest

import harness
from harness import DUDO, FullView, bid, bot
from harness.bots.identity import files_of
from harness.bots.plain import plain_view
from harness.bots.showing import narrow_view
from harness.bots.threshold import threshold_move
from harness.engine import interpreters
from harness.engine.simulate import count_games
from harness.game.cups import cup_of
from harness.game.rules import read_rules
from harness.study.roster.catalog import table_of

PRIMES = [2, 3, 5.0]


def triangle(n):
    return n + triangle(n - 1) if n else 0


def test_everyday_python_means_the_same_compiled():
    @bot
    def everyday(view: FullView) -> int:
        others = [each for each in view.bids if each.seat != view.seat]
        lost = [past for past in view.history if past.call == DUDO]
        sizes = [each.quantity for each in reversed(others)]
        facts = (
            math.comb(6, 2) == 15 and math.comb(2, 3) == 0 and math.comb(30, 15) == 155117520,
            any([False, True]) and not all([False, True]) and all(view.cup >= 0) and not any(view.cup > 5),
            np.zeros(2, dtype=int)[0] >> 1 == 0 and np.clip(7, 0, 5) == 5 and np.mean([1, 2]) == 1.5,
            triangle(4) == 10 and PRIMES[view.seat] in (2.0, 3.0) and sum(view.cup.tolist()) == view.held,
            (1 if view.bids else 0) == view.can_dudo and (not view.history) == (view.total == 10),
            not others or (sizes[0] == view.quantity and others[-1].face == view.face),
            not lost or lost[0].cups.sum() == 10,
        )
        return threshold_move(view, 0.25, 0.8, 2.0) if all(facts) else bid(99, 1)

    compiled, plain = (
        harness.match([everyday, "jumpy"], games=20, rules="classic", python=each) for each in (False, True)
    )
    assert compiled.seats == plain.seats


def test_the_starter_bot_plays(perudo):
    assert "perudo match my_bot.py" in perudo("init", "my_bot.py").out
    assert perudo("match", "my_bot.py", "random", "--games", 50, "--json").json["seats"][0]["wins"] > 40
    assert "already exists" in perudo("init", "my_bot.py").error()


def test_the_helpers_give_known_answers():
    usual, plain, cup = harness.Rules(), read_rules("perudo:aces=plain"), [0, 1, 0, 0, 2, 0, 0]
    cases = [(usual, False), (usual, True), (plain, False)]
    assert [harness.count_matches(rules, cup, 4, palifico) for rules, palifico in cases] == [3, 2, 2]
    assert [harness.p_true(rules, cup, 2, 4, 4, each) for rules, each in cases] == [5 / 9, 1 / 36, 1 / 36]
    assert harness.p_exact(usual, cup, 2, 4, 4, False) == 4 / 9
    assert [harness.lowest_raise(rules, 5, 4, 1, each, 2) for rules, each in cases] == [3, 99, 6]
    assert harness.lowest_raise(usual, 0, 0, 2, False, 5) == 1
    assert harness.players_left([0, 3, 0, 1]) == 2
    assert [harness.next_player([0, 3, 0, 1], seat) for seat in range(4)] == [1, 3, 3, 1]
    with pytest.raises(ValueError, match="seven counts"):
        harness.count_matches(usual, [1, 4, 4], 2, False)


@pytest.mark.parametrize("rules", ["perudo", "perudo:aces=plain,raises=face-first"])
def test_the_plain_view_says_what_the_struct_says(rules):
    for cup, standing, palifico in itertools.product(([1, 4, 4], [6]), (0, bid(3, 1)), (False, True)):
        view = narrow_view(read_rules(rules), cup_of(cup), 7, standing, palifico, True)
        plain = plain_view(view)
        plain.refresh()
        for name in ("held", "unseen", "total", "quantity", "face", "palifico", "can_dudo", "can_calza"):
            assert getattr(plain, name) == getattr(view, name)
        for name, face in itertools.product(("lowest", "matches", "is_wild"), range(1, 7)):
            assert getattr(plain, name)(face) == getattr(view, name)(face)
        for name, *claim in itertools.product(("p_true", "p_exact", "can_bid"), (-1, 0, 4, 40), (1, 4)):
            assert getattr(plain, name)(*claim) == getattr(view, name)(*claim)
        assert plain.raises() == view.raises()
        with pytest.raises(ValueError, match="from 1 to 6"):
            plain.p_true(2, 0)


@pytest.fixture
def elsewhere(monkeypatch):
    """Runs a task as a long run would, once another process has joined and this one is busy."""
    monkeypatch.setattr(interpreters, "_ALONE_SECONDS", -1)
    pool = interpreters.Interpreters(2)
    pool.run(int)
    places = [pool._free.get(), pool._free.get()]

    def run(function, *task):
        for place in sorted(places, key=lambda place: place is None):
            pool._free.put(place)
        result = pool.run(function, *task)
        places[:] = [pool._free.get() for _ in range(pool._free.qsize())]
        return result

    yield run
    pool.close()


def test_another_process_plays_alike_and_leaves_a_breakpoint_to_this_one(
    elsewhere, monkeypatch, capsys, write
):
    weights, stops = write("weights.txt", "0.32").resolve(), []

    @bot(python=True, pause=harness.Param(0))
    def talker(view: FullView, pause: int) -> int:
        print(os.getpid())
        if pause:
            breakpoint()
        return threshold_move(view, float(weights.read_text()), 0.8, 0.35)

    monkeypatch.setattr("sys.breakpointhook", lambda: stops.append(1))
    expected = count_games(table_of(["jumpy", "steady"], None, None, "all"), 0, range(9)).to_bytes()
    for pause in (0, 1):
        counts = elsewhere(
            count_games, table_of([talker(pause=pause), "steady"], None, None, "all"), 0, range(9)
        )
        assert counts.to_bytes() == expected
        (printed,) = set(capsys.readouterr().out.split())
        assert (printed == str(os.getpid())) == bool(stops) == bool(pause)
        assert weights in files_of(talker.strategy)
