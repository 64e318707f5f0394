import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import harness
from harness.study.experiment import checkpoints

from helpers.experiments import SMALL, table_bytes
from helpers.paths import PERUDO

pytestmark = pytest.mark.usefixtures("_no_plots")
# Not a preexec_fn, since forking can deadlock once another test has started JAX's threads.
WITH_ROOM = (
    "import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2); "
    "os.execv(sys.argv[2], sys.argv[2:])"
)
LONG_GAMES = 4 * 1_500_000
LONG = SMALL.replace("2000", "1_500_000")
OWN_BOT = """
from harness import NarrowView, bot
from harness.bots.threshold import threshold_move
open("ran", "w").close()
CHALLENGE = {}
@bot
def own(view: NarrowView) -> int:
    return threshold_move(view, CHALLENGE, 0.8, 0.35)
"""
PYTHON_BOT = """
from pathlib import Path
import numpy as np
from harness import NarrowView, bot
from harness.bots.threshold import threshold_move
FILES = [Path("weight")]
class Model:
    def weight(self): return Path("weight").read_text()
@bot(python=True)
def own(view: NarrowView) -> int:
    return threshold_move(view, float({}), 0.8, 0.35)
"""


@pytest.fixture
def played(batch_sizes):
    """Runs a sweep, and says how many games it really played."""

    def run(file, **options):
        batch_sizes.clear()
        harness.sweep(file, **{"out": "out"} | options)
        return sum(batch_sizes)

    return run


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "long.toml").write_text(LONG)
    return table_bytes(harness.sweep(folder / "long.toml", out=folder / "out").folder)


def has_saved_games():
    """Reads a copy, since the run holds the database's lock."""
    try:
        shutil.rmtree("peek", ignore_errors=True)
        shutil.copytree("out/.checkpoints", "peek")
        with closing(sqlite3.connect("peek/counts.sqlite")) as copy:
            return copy.execute("SELECT count(*) FROM counts").fetchone()[0] > 0
    except (OSError, sqlite3.Error):
        return False


def part_way_through(file):
    command = [PERUDO, "sweep", file, "--out", "out", "--jobs", "1"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while not has_saved_games():
        assert process.poll() is None
        time.sleep(0.05)
    return process


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_a_stopped_run_resumes_to_the_same_tables(write, played, unbroken, stop):
    process = part_way_through(write("long.toml", LONG))
    process.send_signal(stop)
    said = process.communicate(timeout=30)[1]
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in said
    assert played("long.toml") < LONG_GAMES
    assert table_bytes("out") == unbroken


@pytest.mark.parametrize("room", [2_000, 14_000], ids=["for-checkpoints", "for-tables"])
def test_a_run_that_finds_no_room_says_so_and_resumes(write, played, room):
    played(write("small.toml", SMALL), out="whole")
    if room > 10_000:
        shutil.copytree("whole/.checkpoints", "out/.checkpoints")
    ran = subprocess.run(
        [sys.executable, "-c", WITH_ROOM, str(room), PERUDO, "sweep", "small.toml", "--out", "out"],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # The limit would cut those files short.
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 1
    assert ran.stderr.splitlines()[-1].startswith("error: "), ran.stderr
    assert "Traceback" not in ran.stderr
    assert not list(Path("out").glob(".*draft"))
    played("small.toml")
    assert table_bytes("out") == table_bytes("whole")


def test_a_second_run_on_the_folder_is_turned_away(perudo, write):
    process = part_way_through(write("long.toml", SMALL.replace("2000", "1e10")))
    try:
        assert "another run is using" in perudo("sweep", "long.toml", "--out", "out").error(1)
    finally:
        process.kill()
        process.communicate()


def test_more_games_and_more_cells_reuse_what_was_played(write, played):
    assert played(write("grow.toml", SMALL)) == 4 * 2000
    assert played("grow.toml") == 0
    assert played(write("grow.toml", SMALL.replace("2000", "3000"))) == 4 * 1000
    assert played(write("grow.toml", SMALL.replace("2000", "3000").replace("0.7,", "0.6, 0.7,"))) == 2 * 3000
    grown = table_bytes("out")
    assert played("grow.toml", fresh=True) == 6 * 3000
    assert table_bytes("out") == grown


def test_fewer_games_are_not_answered_with_more(write):
    harness.sweep(write("shrink.toml", SMALL))
    assert set(harness.sweep(write("shrink.toml", SMALL.replace("2000", "500"))).cells["games"]) == {500}


def test_other_rules_seeds_or_engine_reuse_nothing(write, played, monkeypatch):
    played(write("a.toml", SMALL))
    assert played(write("a.toml", 'rules = "perudo:palifico_heads_up=no"\n' + SMALL)) == 4 * 2000
    assert played(write("a.toml", SMALL.replace("2000", "2000\nseed = 5"))) == 4 * 2000
    monkeypatch.setattr(checkpoints, "SOURCES_HASH", "edited")
    assert played("a.toml") == 4 * 2000


def test_an_edited_bot_reuses_nothing_and_opening_results_runs_no_code(perudo, write, played):
    write("a.toml", 'reference = "own.py"\n' + SMALL)
    write("own.py", OWN_BOT.format(0.2))
    assert [played("a.toml"), played("a.toml")] == [4 * 2000, 0]
    write("own.py", OWN_BOT.format(0.3))
    assert "has changed" in perudo("replay", "out", "--cell", "Easy").error()
    assert played("a.toml") == 4 * 2000
    Path("ran").unlink()
    harness.export(harness.load("out"), "bots.toml", cases="cases.json")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "reading", ["open('weight').read()", "FILES[0].read_text()", "np.loadtxt('weight')", "Model().weight()"]
)
def test_a_bot_that_can_read_files_reuses_nothing(write, played, reading):
    write("a.toml", 'dice = 1\nreference = "own.py"\n[[stages]]\nname = "a"\ngames = 200')
    write("own.py", PYTHON_BOT.format(reading))
    wins = []
    for weight in ("0.1", "0.9"):
        write("weight", weight)
        assert played("a.toml") == 200
        wins += harness.load("out").cells["wins"].tolist()
    assert harness.replay_cell("out", 0).winner is not None
    write("own.py", PYTHON_BOT.format("np.sqrt(0.81)"))
    assert [played("a.toml"), played("a.toml")] == [200, 0]
    assert wins[0] != wins[1] == harness.load("out").cells["wins"].item()


def test_damaged_checkpoints_are_named_with_the_cure(perudo, write, played):
    played(write("a.toml", SMALL))
    Path("out/.checkpoints/counts.sqlite").write_bytes(b"not a database" * 100)
    assert "--fresh" in perudo("sweep", "a.toml", "--out", "out").error(1)
    assert played("a.toml", fresh=True) == 4 * 2000


def test_git_ignores_checkpoints_in_any_repository(write, played):
    played(write("a.toml", SMALL))
    subprocess.run(["git", "init", "--quiet"], check=True)
    untracked = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], text=True)
    assert "out/cells.parquet" in untracked
    assert ".checkpoints" not in untracked
