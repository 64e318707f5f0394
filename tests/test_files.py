"""A run or an export replaces only what it can show that it wrote, and says when it cannot write."""

import io
import json
import ntpath
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from harness.cli.output import show_json
from harness.support.files import relative_path
from harness.support.text import command_line

from helpers.experiments import SMALL, table_bytes
from helpers.paths import PERUDO

pytestmark = pytest.mark.usefixtures("_no_plots")
STAGE = 'stages = [{ name = "main", games = 50 }]\n'
BOT = """
from harness import NarrowView, Param, bot
from harness.bots.threshold import threshold_move
@bot(python=True, {0}=Param({1}))
def own(view: NarrowView, {0}: float) -> int:
    return threshold_move(view, {0}, 0.8, 0.35)
"""


def test_a_users_files_and_edits_outlive_a_rerun(write, caplog):
    harness.sweep(write("a.toml", SMALL), out="out")
    mine = ["bots.toml", "heat-maps.png", "trials.parquet", ".notes.draft", "bots.json"]
    for name in mine:
        write(f"out/{name}", "mine")
    harness.sweep(write("a.toml", SMALL.replace("2000", "3000")), out="out")
    assert [Path("out", name).read_text() for name in mine] == ["mine"] * len(mine)
    assert "Kept out/bots.json" in caplog.text
    assert set(harness.load("out").cells["games"]) == {3000}


def test_a_users_table_in_the_way_stops_the_run_with_nothing_lost(perudo, write):
    harness.sweep(write("a.toml", STAGE), out="out")
    write("out/effects.parquet", "mine")
    before = table_bytes("out")
    assert "effects.parquet is not" in perudo("sweep", write("a.toml", SMALL), "--out", "out").error()
    assert table_bytes("out") == before


def test_the_same_file_beside_other_bots_is_another_experiment_in_a_fresh_clone_too(perudo, write):
    for folder, doubt in {"first": 0.2, "second": 0.3, "copy": 0.2}.items():
        write(f"{folder}/own.py", BOT.format("doubt", doubt))
        write(f"{folder}/a.toml", 'bot = "own.py"\n' + STAGE)
    harness.sweep("first/a.toml")
    shutil.rmtree("results/a/.checkpoints")
    assert "results of first/a.toml" in perudo("sweep", "second/a.toml").error()
    assert perudo("sweep", "copy/a.toml").status == 0


@pytest.mark.parametrize("option", ["--out", "--cases"])
def test_an_export_replaces_different_work_only_by_force(perudo, write, option):
    harness.sweep(write("one.toml", SMALL))
    harness.sweep(write("two.toml", SMALL.replace("0.5", "0.6")))
    assert [perudo("export", "results/one", option, "game.json").status for _ in range(2)] == [0, 0]
    before = Path("game.json").read_text()
    assert "--force" in perudo("export", "results/two", option, "game.json").error()
    assert Path("game.json").read_text() == before
    assert perudo("export", "results/two", option, "game.json", "--force").status == 0
    assert Path("game.json").read_text() != before


@pytest.mark.parametrize(
    ("given", "expected"),
    [("", ["classic", 3]), ("dice = 2\n", ["classic", 2]), ('rules = "strict"\n', ["strict", 3])],
)
def test_an_experiment_plays_a_level_under_its_exports_rules(write, given, expected):
    harness.sweep(write("a.toml", 'rules = "classic"\ndice = 3\n' + SMALL))
    results = harness.sweep(write("b.toml", given + 'reference = "results/a/bots.json:Easy"\n' + STAGE))
    assert results.cells[["rules", "dice"]].iloc[0].tolist() == expected


@pytest.mark.parametrize("name", ["Level", "bids_per_round_se", "value"])
def test_a_parameter_that_is_named_like_a_column_is_refused_before_play(perudo, write, name):
    write("own.py", BOT.format(name, 0.2))
    assert "Rename it" in perudo("sweep", write("a.toml", 'bot = "own.py"\n' + STAGE)).error()
    assert not Path("results").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_could_not_be_written_is_an_error():
    buffered = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("w") as full:
        command = [PERUDO, "odds", "--cup", "1", "--unseen", "3", "--json"]
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
    assert ran.returncode == 1
    assert ran.stderr.startswith("error: cannot write")


def test_json_is_utf_8_on_any_console(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    show_json(["é強"])
    assert json.loads(console.buffer.getvalue().decode()) == ["é強"]


def test_windows_gets_its_own_quotes_and_a_whole_path_to_another_drive(monkeypatch, tmp_path):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(os.path, "relpath", lambda *_: ntpath.relpath("C:/bots", "D:/results"))
        command, path = (
            command_line(["perudo", "my bot.py", "x:a=1,b=2", 3]),
            relative_path(Path("a"), Path()),
        )
    assert command == 'perudo "my bot.py" "x:a=1,b=2" 3'
    assert path == (tmp_path / "a").as_posix()
