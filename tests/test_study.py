"""The threshold study, as `make sweep` runs it."""

import json
import subprocess

import pandas as pd
import pyarrow.parquet as pq
import pytest

import harness

from helpers.known_answers import KNOWN, STUDY
from helpers.paths import PERUDO, ROOT

COMMITTED = ROOT / "results/threshold-study"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    empty = tmp_path_factory.mktemp("study")
    ran = subprocess.run([PERUDO, "sweep"], cwd=empty, capture_output=True, text=True, check=True)
    assert "precise" in ran.stdout
    return empty / "results/threshold-study"


def test_the_stages_are_the_originals_and_a_precise_one(folder):
    stages = pd.read_parquet(folder / "cells.parquet").groupby("stage", sort=False)
    assert stages.agg(cells=("games", "size"), games=("games", "max"), seed=("seed", "max")).T.to_dict(
        "list"
    ) == {
        "screen": [27, 300, 1],
        "confirm-a": [3, 800, 2],
        "confirm-b": [3, 800, 3],
        "precise": [27, 10**6, 4],
    }


def test_the_levels_score_their_known_answers(folder):
    precise = harness.load(folder).where(stage="precise")
    for cell in precise.cells.dropna(subset="level").itertuples():
        assert cell.win_rate == cell.wins / cell.games == pytest.approx(STUDY[cell.level], abs=4 * cell.se)
    seats = precise.where(level="Patient").seats
    assert seats["win_rate"].tolist() == pytest.approx(KNOWN[2].win_rates, abs=4 * seats["se"].max())
    for pair in precise.differences.itertuples():
        assert pair.difference == pytest.approx(STUDY[pair.level] - STUDY[pair.versus], abs=4 * pair.se)


def test_every_sampled_cell_agrees_with_the_committed_exact_one(folder):
    exact = harness.load(ROOT / "results/threshold-exact").cells
    cells = harness.load(folder).where(stage="precise").cells
    both = cells.merge(exact, on=["challenge", "confidence", "calza"], suffixes=("", "_exact"))
    assert len(both) == 27
    assert ((both["win_rate"] - both["win_rate_exact"]).abs() < 4 * both["se"]).all()


def test_the_file_says_what_it_holds(folder):
    label = json.loads(pq.read_schema(folder / "cells.parquet").metadata[b"perudo_harness"])
    assert (label["format"], label["name"], label["engine_version"]) == (2, "threshold-study", 1)
    assert label["experiment"]["grid"]["challenge"] == [0.32, 0.25, 0.18]


def test_the_committed_results_are_what_a_run_gives(folder):
    assert {path.name for path in folder.glob("[!.]*")} == {path.name for path in COMMITTED.glob("[!.]*")}
    assert (folder / "report.md").read_text("utf-8") == (COMMITTED / "report.md").read_text("utf-8")
    fresh, committed = harness.load(folder), harness.load(COMMITTED)
    assert fresh.label == committed.label
    for name, table in fresh.tables.items():
        pd.testing.assert_frame_equal(table, committed.tables[name])


def test_a_rerun_changes_no_byte(folder):
    before = {path: path.read_bytes() for path in folder.glob("[!.]*")}
    harness.sweep(out=folder)
    assert {path: path.read_bytes() for path in folder.glob("[!.]*")} == before
