"""Files as each format version wrote them. They must open in every later release, so never rewrite them."""

import json
import shutil
from pathlib import Path

import pytest

import harness
from harness.study.formats.parquet import read_label, read_table
from harness.study.matches.records import RECORDS_FORMAT

from helpers.experiments import table_bytes
from helpers.paths import ROOT

STORED = ROOT / "tests/stored/format-1"


@pytest.mark.parametrize(
    ("kind", "table"), [("sweep", "differences"), ("tune", "profiles"), ("ladder", "targets")]
)
def test_results_open_whole_and_export_as_they_did(kind, table):
    results = harness.load(STORED / kind)
    assert results.tables.keys() == {path.stem for path in (STORED / kind).glob("*.parquet")}
    assert len(getattr(results, table))
    exported = json.loads(harness.export(results, "bots.json").read_text())
    assert exported["levels"] == json.loads((STORED / kind / "bots.json").read_text())["levels"]


@pytest.mark.parametrize("file", ["sweep/bots.json", "bots.toml"])
def test_an_export_gives_its_levels(file):
    assert harness.get_bot(f"{STORED / file}:Easy") == harness.get_bot("threshold:challenge=0.6")


def test_a_game_record_verifies():
    game, stored = harness.verify(STORED / "game.json"), json.loads((STORED / "game.json").read_text())
    assert game.to_dict().items() <= stored.items()


@pytest.mark.parametrize("stored", [STORED, STORED.with_name("format-2")], ids=lambda path: path.name)
def test_results_of_ones_own_bot_serve_until_it_changes(perudo, stored):
    shutil.copytree(stored / "own-bot", ".", dirs_exist_ok=True)
    results, before = harness.load("results"), json.loads(Path("results/bots.json").read_text())["levels"]
    assert results.tables.keys() == {path.stem for path in Path("results").glob("*.parquet")}
    assert results.cells["seed"].dropna().tolist() == [2**53 + 1] * 2
    assert harness.get_bot("results/bots.json:Easy").params == {"doubt": 0.95}
    assert harness.replay_cell(results, "Hard", stage="played").winner is not None
    levels = json.loads(harness.export(results).read_text())["levels"]
    assert all(before[name].items() <= level.items() for name, level in levels.items())
    Path("limits.py").write_text(Path("limits.py").read_text().replace("< doubt", "< 1.35 - doubt"))
    assert "has changed" in perudo("export", "results", "--out", "new.json").error(1)
    assert "has changed" in perudo("replay", "results", "--cell", "Hard", "--stage", "played").error()


@pytest.mark.usefixtures("_no_plots")
def test_results_with_no_ledger_are_set_aside_by_a_rerun():
    shutil.copytree(STORED / "own-bot", ".", dirs_exist_ok=True)
    before = table_bytes("results")
    assert harness.sweep("wary.toml", out="results").cells["wins"].tolist()[:2] == [954, 800]
    (aside,) = Path("results/.checkpoints").glob("earlier-*")
    assert table_bytes(aside) == before


def test_cases_are_written_as_they_were():
    harness.export(STORED / "sweep", "bots.json", cases="cases.json")
    assert Path("cases.json").read_bytes() == (STORED / "cases.json").read_bytes()


@pytest.mark.parametrize("file", ["games.parquet", "rounds.parquet"])
def test_match_records_open_and_hold_the_games_that_are_played_now(file):
    harness.match(["steady", "jumpy:bluff=0.2", "minimal"], games=20, dice=2, seed=7, records="now")
    stored, now = (read_table(folder / file) for folder in (STORED / "records", Path("now")))
    assert read_label(STORED / "records" / file, RECORDS_FORMAT)["format"] == 1
    assert stored["game"].nunique() == 20
    assert stored.to_dict("list") == now[stored.columns].to_dict("list")
