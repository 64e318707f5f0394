"""Nothing that was compiled, stored or measured outlives an edit to what a bot depends on."""

import functools
import json
import py_compile
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import interp1d

import harness
from harness import NarrowView, Param, bot
from harness.bots.identity import fingerprint, lasting_part

pytestmark = pytest.mark.usefixtures("_no_plots")
BOT = """
from harness import NarrowView, Param, bot
from harness.bots.threshold import threshold_move
{}
@bot(python=True, calza=Param(0.35))
def own(view: NarrowView, calza: float) -> int:
    {}
    return threshold_move(view, doubt + calza / 4, 0.8, 0.35)
"""
LADDER = """
bot = "own.py"
players = 2
dice = 2
rules = "classic:aces=plain"
levels = { "a=b" = { calza = 1 } }
stages = [{ name = "main", games = 300 }]
export = { stage = "main" }
"""


def wins(spec):
    return harness.match([spec, "steady"], games=300, dice=2, jobs=1).seats[0].wins


def with_class(number):
    class Model:
        @property
        def doubt(self):
            return number

        def ask(self, _held):
            return self.doubt

    return Model().ask


HOLDERS = {
    "partial": lambda number: functools.partial(min, number),
    "poly1d": lambda number: np.poly1d([number]),
    "interp1d": lambda number: interp1d([0, 5], [number, number]),
    "vectorize": lambda number: np.vectorize(lambda _held: number),
    "cache": lambda number: functools.cache(lambda _held: number),
    "keyword": lambda number: lambda _held, *, doubt=number: doubt,
    "method": with_class,
}


def identity_with(helper):
    @bot(python=True)
    def own(view: NarrowView) -> int:
        return helper(view.held)

    return lasting_part(fingerprint(own.strategy))


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_a_captured_value_counts_however_it_is_held(holder):
    assert identity_with(holder(0.2)) == identity_with(holder(0.2)) != identity_with(holder(0.3))


def test_what_cannot_be_pickled_is_never_recognised():
    lock = threading.Lock()
    assert identity_with(lock) != identity_with(lock)


def test_an_annotation_counts():
    def identity_of(kind):
        @bot(percent=Param(40, 0, 100))
        def own(view: NarrowView, percent: kind) -> int:
            return percent

        return fingerprint(own.strategy)

    assert identity_of(int) == identity_of(int) != identity_of(float)


@pytest.mark.parametrize("module", ["tips", "lib.tips", "statistics", "json.tips"])
@pytest.mark.parametrize("in_play", [False, True], ids=["at-load", "in-play"])
def test_each_load_gets_its_own_fresh_helpers(write, module, in_play):
    importing = f"from {module} import doubt"
    before, results = sys.modules.get(module.partition(".")[0]), []
    for folder, doubt in [("one", 0.1), ("two", 0.7), ("one", 0.7)]:
        if module == "json.tips":
            write(f"{folder}/json/__init__.py", "")
        helper = write(f"{folder}/{module.replace('.', '/')}.py", f"doubt = {doubt}")
        results.append(
            wins(str(write(f"{folder}/own.py", BOT.format(*(importing, "pass")[:: 1 - 2 * in_play]))))
        )
        py_compile.compile(helper, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert results[0] != results[1] == results[2]
    assert sys.modules.get(module.partition(".")[0]) is before


def test_what_no_file_or_value_shows_is_caught_by_playing_again(write, monkeypatch):
    write("own.py", BOT.format("import os", "doubt = float(os.environ['DOUBT'])"))
    results = []
    for doubt, fresh in [("0.0", False), ("0.7", False), ("0.7", True)]:
        monkeypatch.setenv("DOUBT", doubt)
        results.append(harness.sweep(write("a.toml", LADDER), fresh=fresh).cells["wins"].item())
    assert results[0] != results[1] == results[2]


@pytest.mark.parametrize("edited", ["own.py", "tips.py", "at-load.txt", "in-play.txt"])
def test_a_changed_level_is_neither_exported_nor_played(perudo, write, edited):
    loading = "import tips\nopen('ran', 'w').close()\nBASE = float(open('at-load.txt').read())"
    write("own.py", BOT.format(loading, "doubt = BASE + tips.MORE + float(open('in-play.txt').read())"))
    for name, text in {"tips.py": "MORE = 0.1", "at-load.txt": "0.1", "in-play.txt": "0.1"}.items():
        write(name, text)
    harness.sweep(write("a.toml", LADDER), out="out")
    assert perudo("match", "out/bots.json:a=b", "steady", "--games", 2).status == 0
    Path("ran").unlink()
    write(edited, Path(edited).read_text() + " ")
    assert f"{edited} was edited" in perudo("export", "out", "--out", "new.toml").error(1)
    assert not Path("ran").exists()
    assert "as own.py:own:calza=1.0" in perudo("match", "out/bots.json:a=b", "steady").error()


def test_a_project_that_is_moved_or_checked_out_with_crlf_has_not_changed(perudo, write):
    write("old/own.py", BOT.format("from tips import doubt", "pass"))
    write("old/tips.py", "doubt = 0.2\n")
    harness.sweep(write("old/a.toml", LADDER), out="old/out")
    Path("far").mkdir()
    shutil.move("old", "far/new")
    for file in [*Path("far/new").glob("*.py"), Path("far/new/out/bots.json")]:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    exported = json.loads(harness.export("far/new/out").read_text())
    assert (exported["format"], exported["rules"]["aces"]) == (2, "plain")
    assert list(exported["levels"]["a=b"]["files"]) == ["own.py", "tips.py"]
    assert perudo("replay", "far/new/out", "--cell", "a=b").status == 0
