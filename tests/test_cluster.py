"""A real scheduler and two worker processes, all on 127.0.0.1."""

import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import harness

from helpers.experiments import SMALL, table_bytes
from helpers.paths import ROOT

pytestmark = pytest.mark.usefixtures("_no_plots")
ON_LOOPBACK = [sys.executable, "-P", ROOT / "tests/helpers/on_loopback.py"]
# Even with no dashboard Dask serves HTTP, by default on every interface.
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
BOTS = """
import os
from pathlib import Path

import tips
from harness import NarrowView, Param, bot
from harness.bots.threshold import threshold_move

@bot
def helped(view: NarrowView) -> int:
    return threshold_move(view, tips.challenge(), 0.8, 0.35)

@bot(python=True)
def fatal(view: NarrowView) -> int:
    if Path("doomed").exists():
        os.kill(os.getpid(), 9)
    return threshold_move(view, 0.2, 0.8, 0.35)
"""
ODD_BOTS = """
import threading
from pathlib import Path

import pandas as pd
import tips
from harness import NarrowView, bot
from harness.bots.threshold import threshold_move

FRAME, LOCK = pd.DataFrame({"confidence": [0.8]}), threading.Lock()

@bot(python=True)
def framed(view: NarrowView) -> int:
    Path("played").touch()
    return threshold_move(view, tips.challenge(), pd.Series(FRAME["confidence"]).item(), 0.35)

@bot(python=True)
def locked(view: NarrowView) -> int:
    with LOCK:
        return threshold_move(view, 0.2, 0.8, 0.35)

class OnlyHere:
    def __reduce__(self):
        return __import__("importlib").import_module, ("a_library_that_workers_lack",)

MODEL = OnlyHere()

@bot(python=True)
def homesick(view: NarrowView) -> int:
    return threshold_move(view, 0.2, 0.8, 0.35 if MODEL else 1)
"""


@pytest.fixture
def cluster(write):
    """The address, the workers and the scheduler. Each has a folder without the user's files."""
    processes = []

    def start(folder, *arguments):
        Path(folder).mkdir(exist_ok=True)
        with Path(folder, "log").open("w") as log:
            processes.append(
                subprocess.Popen([*ON_LOOPBACK, "dask", *arguments, *LOCAL], cwd=folder, stderr=log)
            )

    def wait_until(folder, words):
        while words not in (log := Path(folder, "log").read_text()):
            assert all(process.poll() is None for process in processes), log
            time.sleep(0.1)

    try:
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        for folder in ("first", "second"):
            start(
                folder,
                "worker",
                "--scheduler-file",
                "../scheduler/address.json",
                "--no-nanny",
                "--nthreads",
                "1",
            )
        for folder in ("first", "second"):
            wait_until(folder, "Registered to")
        yield (
            json.loads(Path("scheduler/address.json").read_text())["address"],
            [*processes[1:], processes[0]],
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_tables_though_a_worker_dies(write, cluster):
    address, (first, second, _) = cluster
    write("own.py", BOTS)
    write("tips.py", "def challenge(): return 0.3")
    solved = '[[stages]]\nname = "solved"\ncells = "levels"\nexact = true\n'
    write(
        "a.toml",
        f'players = 3\ndice = 2\nreference = ["steady", "own.py:helped", "own.py:fatal"]\n{SMALL}{solved}',
    )
    write("first/doomed", "")
    command = [*ON_LOOPBACK, "perudo", "sweep", "a.toml", "--out", "remote", "--scheduler", address]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=170)
    assert ran.returncode == 0, ran.stderr
    assert (first.poll(), second.poll()) == (-signal.SIGKILL, None)
    assert table_bytes("remote") == table_bytes(harness.sweep("a.toml", out="local").folder)


def test_an_address_with_no_scheduler_is_named(perudo, write, monkeypatch):
    monkeypatch.setattr("harness.engine.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert address in perudo("sweep", write("a.toml", SMALL), "--scheduler", address).error()
    assert not Path("results").exists()


def test_one_thread_plays_remotely_and_each_failure_is_named(write, cluster):
    address, (first, _, scheduler) = cluster
    write("own.py", ODD_BOTS)
    write("tips.py", "def challenge(): return 0.3")

    def start(name, games=200):
        write("a.toml", f'dice = 1\nbot = "own.py:{name}"\nstages = [{{ name = "a", games = {games} }}]')
        command = [*ON_LOOPBACK, "perudo", "sweep", "a.toml", "--out", name, "--scheduler", address]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def failure_of(run):
        said = run.communicate(timeout=60)[1]
        assert run.returncode in (1, 2)
        assert "Traceback" not in said
        return said.splitlines()[-1]

    first.kill()
    assert "a task failed on a Dask worker (ModuleNotFoundError" in failure_of(start("homesick"))
    assert "cannot be sent to a cluster" in failure_of(start("locked"))
    run = start("framed", games=10**10)
    while not Path("second/played").exists():
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.1)
    scheduler.kill()
    assert "lost the cluster" in failure_of(run)
