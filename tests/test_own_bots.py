import bdb
import os
import shlex
import subprocess
import time

import numpy as np
import pytest

import harness
from harness import CALZA, DUDO, FullView, NarrowView, Param, bid, bot
from harness.bots import showing
from harness.bots.threshold import threshold_move
from harness.game import dice, state
from harness.game.cups import CUP_DICE, cup_of
from harness.game.switches import switches_of

from helpers.paths import PERUDO

HEADER = "from harness import CALZA, DUDO, FullView, NarrowView, Param, bid, bot\n"
TIMID = """
@bot(doubt=Param(0.3))
def timid(view: {view}, doubt: float) -> int:
    if view.can_dudo and view.p_true(view.quantity, view.face) < doubt:
        return DUDO
    {line}
    for face in range(1, 7):
        if view.can_bid(view.lowest(face), face):
            return bid(view.lowest(face), face)
    return DUDO
"""
LINE = 7  # Of `{line}`, in the file.


@pytest.fixture
def timid(write):
    def write_bot(line="pass", view="NarrowView", header=""):
        return str(write("my_bot.py", HEADER + TIMID.format(line=line, view=view) + header))

    return write_bot


@bot(challenge=Param(0.25))
def as_table(view: NarrowView, challenge: float) -> int:
    return threshold_move(view, challenge, 0.8, 0.35)


@bot(challenge=Param(0.25))
def each_turn(view: FullView, challenge: float) -> int:
    return threshold_move(view, challenge, 0.8, 0.35)


def wins(first, **options):
    return [
        seat.wins for seat in harness.match([first, "steady", "patient"], **{"games": 300} | options).seats
    ]


@pytest.mark.parametrize("own", [as_table, each_turn], ids=["narrow", "full"])
@pytest.mark.parametrize("python", [False, True], ids=["compiled", "python"])
def test_a_copy_of_a_built_in_bot_plays_its_very_games(own, python):
    assert wins(own(challenge=0.32), python=python, games=60) == wins("jumpy", games=60)


def test_a_table_bot_of_ones_own_is_solved():
    own, builtin = (
        harness.exact([first, "patient"], dice=2) for first in (as_table(challenge=0.32), "jumpy")
    )
    assert own.win_rates == builtin.win_rates


def test_a_file_is_named_with_or_without_its_bot(perudo, timid):
    file = timid()
    assert wins(file) == wins(f"{file}:TIMID:doubt=30%") != wins(f"{file}:doubt=0.1")
    assert perudo("check", f"{file}:timid").out.count("ok: ") == 4
    assert "Did you mean 'my_bot.py'?" in perudo("match", "my_bot", "steady").error()
    assert "Did you mean 'timid'?" in perudo("match", f"{file}:timd", "steady").error()


def test_an_edit_to_a_helper_in_another_file_takes_effect(timid, write):
    file = timid("if view.can_dudo and tips.is_far(view.quantity): return DUDO", header="import tips")
    results = []
    for limit in (3, 5, 3):
        write("tips.py", f"LIMIT = {limit}\ndef is_far(quantity): return quantity > LIMIT")
        results.append(wins(file))
    assert results[0] == results[2] != results[1]


def test_the_full_view_shows_what_a_player_knows():
    seen = []

    @bot(python=True)
    def witness(view: FullView) -> int:
        bids = [(each.seat, bid(each.quantity, each.face)) for each in view.bids]
        lifted = [(past.cups.tolist(), past.count, past.caller) for past in view.history]
        seen.append((view.seat, view.cup.tolist(), view.dice.tolist(), bids, lifted, view.memory[7]))
        view.memory[7] += 1
        return threshold_move(view, 0.25, 0.8, 0.35)

    def by_face(cup):
        return [cup.count(face) for face in range(7)]

    for number in (0, 4):
        seen.clear()
        game, expected = harness.replay(["jumpy", witness, "patient"], game=number), []
        for story in game.rounds:
            past = game.rounds[: story.number - 1]
            lifted = [
                (list(map(by_face, each.cups)), each.outcome.matches, each.turns[-1].seat) for each in past
            ]
            for turn, (seat, _) in enumerate(story.turns):
                if game.players[seat] == "witness":
                    own, held = by_face(story.cups[seat]), list(map(len, story.cups))
                    expected.append((seat, own, held, list(story.turns[:turn]), lifted, len(expected)))
        assert seen == expected


@pytest.mark.parametrize("kind", [NarrowView, FullView])
def test_no_byte_of_a_view_depends_on_another_cup(kind):
    views = []
    for other in ([1, 1, 2, 2, 3], [4, 5, 6, 6, 6]):
        game, view = state.Game.new(), FullView.new()
        state.start(game, switches_of(harness.Rules()), 2, 0)
        game.round.cups[:2] = cup_of([2, 3, 4, 5, 6]), cup_of(other)
        showing.show_turn(game, view)
        views.append(view.tobytes()[: kind.layout.itemsize])
    assert views[0] == views[1] != bytes(len(views[0]))


def test_a_bot_that_writes_on_its_view_changes_nothing():
    @bot
    def vandal(view: FullView) -> int:
        move = threshold_move(view, 0.32, 0.8, 0.35)
        view.cup[:], view.dice[:], view.total, view.rules.dice = 5, 0, 99, 1
        return move

    assert wins(vandal) == wins("jumpy")


@pytest.mark.parametrize(
    ("line", "view", "cause"),
    [
        ("if view.quantity == 6: return bid(1, 2)", "NarrowView", "made an illegal move, one two, holding"),
        ("if view.quantity == 6: return 258", "FullView", "made an illegal move"),
        ("if view.quantity == 6: raise KeyError('six')", "NarrowView", f"at my_bot.py, line {LINE}"),
        ("if len(view.history) == 3: return view.cup[9]", "FullView", "raised IndexError"),
    ],
)
def test_a_fault_names_the_bot_and_the_command_that_replays_it(perudo, timid, line, view, cause):
    message = perudo("match", "steady", timid(line, view), "jumpy", "--seed", 9).error(1)
    assert "my_bot.py" in message
    assert cause in message
    replayed = perudo(*shlex.split(message.partition("To see the game: perudo ")[2]))
    assert "The game stops here." in replayed.out
    assert replayed.error(1).partition(", holding")[2] == message.partition(", holding")[2]


def test_a_plain_python_bot_must_return_a_move(perudo, timid):
    assert "it returned 'dudo'" in perudo("match", timid("return 'dudo'"), "steady", "--python").error(1)


def test_a_game_that_never_ends_is_stopped():
    def die(number, seat):
        with np.errstate(over="ignore"):
            bits = int(dice.round_bits(dice.game_key(0, 0), number, seat))
        return CUP_DICE[dice.CUP_OF_ROLL[dice.roll(bits, seat, 1)]][0]

    @bot(python=True)
    def cheat(view: FullView) -> int:
        """It knows the seed, so it bids the exact count, and every calza is right."""
        both = [die(len(view.history), seat) for seat in (0, 1)]
        return CALZA if view.can_calza else bid(both.count(min(both)), min(both))

    with pytest.raises(
        harness.BotError, match=r"had not ended after 500 rounds.*harness\.replay\(bots, game=0"
    ):
        harness.match([cheat, cheat], games=1, dice=1)


@pytest.mark.parametrize(
    "arguments", [["match", "steady"], ["match", "steady", "--python"], ["play"]], ids=str
)
def test_a_bot_in_an_endless_loop_is_stopped(timid, arguments):
    command = [PERUDO, *arguments, timid("while view.random() < 2: pass", "FullView")]
    environment = os.environ | {"PERUDO_WAIT_SECONDS": "0.5"}
    ran = subprocess.run(command, input="\ndudo\n1x2\n" * 9, capture_output=True, text=True, env=environment)
    assert ran.returncode == 1
    assert "my_bot.py gave no move in 0.5 seconds (set PERUDO_WAIT_SECONDS" in ran.stderr


def test_a_bot_that_waits_in_a_debugger_is_not_stopped(monkeypatch):
    class Pondering(bdb.Bdb):
        def user_line(self, frame):
            time.sleep(1)
            self.set_continue()

    @bot(python=True)
    def debugged(view: FullView) -> int:
        if not len(view.history):
            Pondering().set_trace()
        return DUDO if view.can_dudo else bid(view.total, 6)

    monkeypatch.setenv("PERUDO_WAIT_SECONDS", "0.2")
    assert harness.replay([debugged, "steady"]).winner is not None


@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("__import__('scipy.stats').stats.uniform.rvs()", "match"),
        ("__import__('random').random()", "exact"),
        ("next(COUNTER) % 7 / 7", "replay"),
        ("next(COUNTER) % 7 / 7", "play"),
        ("int(time.time()) % 2", "match"),
    ],
)
def test_a_narrow_bot_whose_answers_vary_is_refused(perudo, write, source, command):
    text = TIMID.format(line="pass", view="NarrowView").replace("< doubt", f"< {source}")
    header = f"{HEADER}import itertools, time\nCOUNTER = itertools.count()\n"
    file = write("my_bot.py", header + text.replace("@bot(", "@bot(python=True, "))
    assert "view.random()" in perudo(command, file, "steady", "--dice", 2).error(1)


def test_a_bot_reads_the_house_rules_in_words():
    @bot
    def literal(view: NarrowView) -> int:
        return DUDO if view.can_dudo else bid(1, 3 if view.rules.aces == "wild-low" else 4)

    for python in (False, True):
        games = (
            harness.replay([literal, "steady"], rules=rules, python=python)
            for rules in ("perudo:aces=wild-low", "perudo")
        )
        assert [game.rounds[0].turns[0].move for game in games] == [bid(1, 3), bid(1, 4)]


def test_what_numba_cannot_compile_is_pointed_at_and_runs_as_python(perudo, timid):
    file = timid("json.dumps(doubt)", header="import json")
    message = perudo("match", file, "steady").error(1)
    assert f"my_bot.py, line {LINE}" in message
    assert "--python" in message
    assert len(message) < 300
    assert perudo("match", file, "steady", "--python", "--games", 20, "--json").json["games"] == 20


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("max(view.raises(), key=lambda each: view.p_true(each[0], each[1]))", "write a loop"),
        ("sum(1 for face in range(6))", "square brackets"),
        ("WEIGHTS[view.face]", "a dict must be made inside the function"),
        ("SEEN.append(3)", "use view.memory"),
        ("math.factorial(view.total)", "use math.comb"),
        ("cached(3)", "remove @cache"),
        ("view.can_dudo()", "leave out the ()"),
        ("if view.total > 3: return bid(view.total / 3, 2)", "use // or int()"),
    ],
)
def test_common_python_that_does_not_compile_gets_its_cure(perudo, timid, line, advice):
    header = "import functools, math\nWEIGHTS, SEEN, cached = {2: 0.1}, [1], functools.cache(abs)"
    message = perudo("match", timid(line, header=header), "steady").error(1)
    assert advice in message
    assert f"line {LINE})" in message or "bid(" in line


def test_what_a_bot_prints_stays_out_of_the_json(perudo, timid):
    ran = perudo("match", timid("print('thinking')"), "steady", "--python", "--games", 2, "--json")
    assert ran.json["games"] == 2
    assert "thinking" in ran.err


@pytest.mark.parametrize(
    "header", ["from random import random as draw", "from numpy.random import rand as draw"]
)
def test_chance_that_no_seed_controls_is_refused(perudo, timid, header):
    assert "view.random()" in perudo("match", timid("draw()", header=header), "steady").error(1)


@pytest.mark.parametrize("kind", [NarrowView, FullView])
def test_the_contract_catches_state_that_outlives_a_game(kind):
    class Turns:
        taken = 0

    @bot(python=True)
    def moody(view: kind) -> int:
        Turns.taken += 1
        return threshold_move(view, Turns.taken % 7 / 10, 0.8, 0.35)

    with pytest.raises(harness.BotError, match=r"depends on the games before it|gave two answers"):
        harness.check(moody)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "line 2"),
        ("import nowhere", "line 2: ModuleNotFoundError"),
        ("x = 1", "defines no bot"),
        ("@bot\ndef a(view): return DUDO", "NarrowView or FullView"),
        ("@bot\ndef a(view: NarrowView, odds): return DUDO", "@bot(odds=Param(0.5))"),
        ("@bot(odds=0.5)\ndef a(view: NarrowView, odds): return DUDO", "Param(default, low, high)"),
        ("@bot(odds=Param(2))\ndef a(view: NarrowView, odds): return DUDO", "from 0 to 1"),
        ("@bot(bluff=Param(0))\ndef a(view: NarrowView, bluff): return DUDO", "already has 'bluff'"),
    ],
)
def test_a_bad_file_is_explained(perudo, write, source, cause):
    assert cause in perudo("check", write("bad.py", HEADER + source)).error()


def test_a_whole_parameter_arrives_as_an_integer():
    @bot(face=Param(2, 2, 6))
    def fixed_face(view: NarrowView, face: int) -> int:
        return DUDO if view.can_dudo else bid(1 + view.cup[face] // 9, face)

    assert harness.replay([fixed_face(face=5), "steady"]).rounds[0].turns[0].move == bid(1, 5)
    with pytest.raises(harness.InputError, match="whole number"):
        fixed_face(face=2.5)
