"""Files as each format version wrote them. They must open in every later release, so never rewrite them."""

import json

import pytest

import harness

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
