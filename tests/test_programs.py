import io
import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import harness
from harness import DUDO, FullView, Param, bid, bot
from harness.engine.pool import programs_kept
from harness.game.rules import read_rules

from helpers.paths import PERUDO

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these programs start with #!")

SCRIPT = """#!{python} -S
import json, os, sys, time
with open("pids", "a") as file:
    print(os.getpid(), file=file)
for line in sys.stdin:
    turn = json.loads(line)
    standing = turn["standing"] or dict(quantity=0, face=2 + int(5 * turn["random"][0]))
    move = standing | dict(quantity=standing["quantity"] + 1)
    if standing["quantity"] >= turn["params"].get("share", 0.4) * sum(turn["dice"]):
        move = "dudo"
    {line}
    print(json.dumps(move), flush=True)
"""
DECLARED = "import harness\nmine = harness.program('./climber', share=harness.Param(0.4, low=0.1))"


@pytest.fixture
def climber(write):
    def write_program(line="pass"):
        write("climber", SCRIPT.format(python=sys.executable, line=line)).chmod(0o755)
        return "./climber"

    return write_program


def started():
    return [int(pid) for pid in Path("pids").read_text().split()] if Path("pids").exists() else []


def running():
    listed = ["ps", "-o", "stat=", "-p", ",".join(map(str, started()))]
    return [
        state
        for state in subprocess.run(listed, capture_output=True, text=True).stdout.split()
        if "Z" not in state
    ]


@bot(python=True, share=Param(0.4), thrifty=Param(0))
def twin(view: FullView, share: float, thrifty: int) -> int:
    face = view.face if thrifty and view.face else 2 + int(5 * view.random())
    return DUDO if view.quantity >= share * view.total else bid(view.quantity + 1, view.face or face)


def wins(*bots, **options):
    """With the bids a round, which any other move would change."""
    match = harness.match([*bots, "jumpy"], **{"games": 150} | options)
    return [seat.wins for seat in match.seats], match.pace["bids_per_round"]


@pytest.mark.parametrize("rules", ["perudo", "perudo:calza_by=anyone,loss=bluff"])
def test_a_program_plays_the_games_of_the_same_bot_in_python(climber, write, rules):
    climber()
    write("mine.py", DECLARED)
    expected = wins(twin, twin(share=0.3, bluff=0.2), rules=rules)
    for jobs in (1, 2):
        assert wins("mine.py", "mine.py:share=0.3,bluff=0.2", rules=rules, jobs=jobs) == expected
    assert 2 <= len(started()) <= 3
    assert not running()


def test_unused_numbers_come_again(climber):
    program = climber('move = dict(move=move, used=int(not turn["standing"]))')
    assert wins(program) == wins(twin(thrifty=1)) != wins(twin)


def test_a_line_holds_what_a_full_view_holds(climber, write):
    def as_dice(cup):
        return [face for face, count in enumerate(cup) for _ in range(count)]

    @bot(python=True)
    def witness(view: FullView) -> int:
        finished = [
            past._asdict()
            | {"dice": past.dice.tolist(), "cups": list(map(as_dice, past.cups)), "call": "dudo"}
            | {"bids": [each._asdict() for each in past.bids]}
            for past in view.history[int(view.memory[0]) :]
        ]
        view.memory[0], numbers = len(view.history), [view.random() for _ in range(3)]
        seen.append(
            {
                "protocol": 1,
                "rules": read_rules("classic").to_dict(),
                "params": {},
                "game": 0,
                "oldest_game": 0,
            }
            | {"seat": view.seat, "cup": as_dice(view.cup), "unseen": view.unseen, "dice": view.dice.tolist()}
            | {"standing": {"quantity": view.quantity, "face": view.face} if view.bids else None}
            | {"palifico": False, "calza_allowed": False, "lowest": [99, *map(view.lowest, range(1, 7))]}
            | {"bids": [each._asdict() for each in view.bids], "random": numbers}
            | {"finished": [{key: past[key] for key in past.keys() - {"seats"}} for past in finished]}
        )
        opening = 2 + int(5 * numbers[0])
        return DUDO if view.quantity >= 0.4 * view.total else bid(view.quantity + 1, view.face or opening)

    seen = []
    climber('print(line, end="", file=open("lines", "a"))')
    write("mine.py", "import harness\nmine = harness.program('./climber', draws=3)")
    for first in ("mine.py", witness):
        harness.replay(["steady", first, "random", "jumpy"], game=5, rules="classic")
    lines = list(map(json.loads, Path("lines").read_text().splitlines()))
    assert lines == seen + [line | {"game": 1, "oldest_game": 1} for line in seen]
    assert max(len(line["finished"]) for line in seen) > 1


def test_a_process_serves_a_whole_run_and_its_pipes_cannot_jam(climber):
    program = climber('print(" " * 900, end=""); print("x" * 900, file=sys.stderr)')
    with programs_kept():
        assert wins(program, jobs=1) == wins(program, jobs=1) == wins(twin)
        assert running()
    assert len(started()) == 1
    assert not running()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("time.sleep(99)", "gave no move in 1 seconds"),
        ("[print(end='x' * 999) for _ in iter(int, 1)]", "flooded its output"),
        ("print('thinking')", "wrote 'thinking' where a move was due"),
        ("move = dict(quantity=2.5, face=2)", "where a move was due"),
        ("move = dict(quantity=1, face=2)", "made an illegal move, one two"),
    ],
)
def test_a_fault_gives_the_name_situation_stderr_and_replay(perudo, climber, monkeypatch, line, cause):
    monkeypatch.setenv("PERUDO_WAIT_SECONDS", "1" if "sleep" in line else "10")
    program = climber(f"if standing['quantity'] == 3: print('oh dear', file=sys.stderr, flush=True); {line}")
    message = perudo("match", program, "steady", "--games", 50, "--jobs", 1).error(1)
    again = perudo(*shlex.split(message.partition("To see the game: perudo ")[2])).error(1)
    for text in (message, again):
        assert all(part in text for part in ("./climber", cause, "facing three", "oh dear"))
    assert not running()


@pytest.mark.parametrize("command", [["match", "steady"], ["play"], ["check"]], ids=str)
def test_chance_that_no_seed_controls_is_named(perudo, climber, command):
    program = climber("move = 'dudo' if turn['standing'] and os.urandom(1)[0] < 60 else move")
    assert "./climber played one game in two ways" in perudo(*command, program).error(1)


def test_a_program_is_checked_and_played_by_hand(perudo, climber, monkeypatch):
    assert perudo("check", climber()).out.count("ok: ") == 3
    monkeypatch.setattr("sys.stdin", io.StringIO("\ndudo\n1x2\n" * 40))
    assert "climber" in perudo("play", climber(), "--dice", 2, "--record", "game.json").out
    assert harness.verify("game.json").winner is not None
    assert not running()


def test_ctrl_c_ends_a_program_that_hangs_and_what_it_started(climber):
    program = climber("os.fork() or print(os.getpid(), file=open('pids', 'a'), flush=True); time.sleep(99)")
    with subprocess.Popen([PERUDO, "match", program, "steady", "--jobs", "1"], stderr=subprocess.PIPE) as run:
        while len(started()) < 2 and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.communicate()[1]
    assert run.returncode == 130
    assert not running()


@pytest.mark.usefixtures("_no_plots")
@pytest.mark.parametrize("spec", ["climber", "mine.py"])
def test_an_edited_program_is_never_taken_for_the_old_one(climber, write, spec):
    line = "move = 'dudo' if standing['quantity'] >= int(open('limit').read()) else move"
    climber(line), write("mine.py", DECLARED), write("limit", "9")
    experiment = {"name": "own", "bot": spec, "reference": "random", "players": 2, "dice": 2}
    experiment |= {"levels": {"Only": {"bluff": 0.0}}, "stages": [{"name": "all", "games": 200}]}
    experiment |= {"export": {"stage": "all"}}
    first = harness.sweep(experiment).cells["wins"].tolist()
    before = started()
    level = f"{harness.export(harness.load('results/own'), 'levels.json')}:Only"
    assert started() == before
    assert wins(level) == wins(spec, dice=2)

    for edit, change in ((lambda: write("limit", "1"), "plays other moves"), (climber, "climber was edited")):
        edit()
        for use in (lambda: wins(level), lambda: harness.replay_cell("results/own", "Only")):
            with pytest.raises(harness.InputError, match=change):
                use()
    write("limit", "1"), climber(line)
    assert harness.sweep(experiment).cells["wins"].tolist() != first


def test_what_cannot_be_run_is_explained(perudo, write):
    assert "chmod +x" in perudo("match", write("bot.js", "1"), "steady").error()
    assert "is not a file" in perudo("match", "./nothing", "steady").error()
    Path("bot.js").chmod(0o755)
    assert "#! line" in perudo("match", "bot.js", "steady").error(1)
    with pytest.raises(harness.InputError, match="found no program 'no-such-program'"):
        wins(harness.program("no-such-program"))
    with pytest.raises(harness.InputError, match="cannot read the command"):
        harness.program("node 'bot.js")
