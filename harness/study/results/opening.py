"""A folder of results, opened as DataFrames. Opening one runs no code."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from harness.study.experiment.setups import SETUP_COLUMNS
from harness.study.formats.parquet import read_label, read_table
from harness.study.sweep.analysis import groups_of, rows_with
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.text import choose

RESULTS_FORMAT = 2
START, TUNED = "Start", "Tuned"  # The levels of a tune's results.
VERDICTS = SAME, DIFFERS, UNSURE = "within the margin", "beyond the margin", "needs more games"
TABLES = (
    "cells",
    "seats",
    "blocks",
    "effects",
    "differences",
    "claims",
    "trials",
    "profiles",
    "plateaus",
    "targets",
    "audit",
    "stand_ins",
    "habits",
    "curve",
    "predictions",
    "halving",
    "networks",
)


def _table(name: str, doc: str) -> Any:
    return property(lambda results: results.tables.get(name, pd.DataFrame()), doc=doc)


@dataclass(frozen=True, repr=False)
class Results:
    """Each table is a tidy DataFrame, which is empty if the experiment has nothing for it."""

    folder: Path
    label: dict[str, Any]  # What every file carries: the format, the experiment, the engine's version, ...
    tables: dict[str, pd.DataFrame]

    cells = _table("cells", "A row for each stage and cell.")
    seats = _table("seats", "A row for each stage, cell and seat.")
    blocks = _table("blocks", "A row for each stage and cell, with its wins and games by block.")
    effects = _table("effects", "A row for each stage and value of a swept parameter.")
    differences = _table("differences", "A row for each stage and pair of levels.")
    claims = _table("claims", "A row for each stage and claim.")
    trials = _table("trials", "Of a search: each candidate that it tried.")
    profiles = _table("profiles", "Of a tune: the effect of moving each parameter away from the best.")
    plateaus = _table(
        "plateaus", "Of a tune: the range of each parameter over which that effect is negligible."
    )
    targets = _table("targets", "Of a ladder: each level against its target.")
    audit = _table("audit", "Of an audit or a search: each level's mean and worst case against the field.")
    stand_ins = _table("stand_ins", "Of an audit or a search: each member of the field against each level.")
    habits = _table("habits", "Of an audit or a search: what a player would notice of each level.")
    curve = _table("curve", "Of a training run: the win rate of each snapshot of the network.")
    predictions = _table("predictions", "Of a fit: how well it, and other bots, predict held-out moves.")
    halving = _table("halving", "Of a fit: each win rate less that of a fit to half the games.")

    @property
    def name(self) -> str:
        return str(self.label["name"])

    @property
    def kind(self) -> str:
        """sweep, tune, ladder, audit, train, exploit or fit."""
        return str(self.label["kind"])

    @functools.cached_property
    def varied_setup(self) -> list[str]:
        """The columns that tell this experiment's setups apart."""
        return [column for column in SETUP_COLUMNS if self.cells[column].nunique() > 1]

    @functools.cached_property
    def swept(self) -> list[str]:
        """The parameters that take several values in the grid."""
        grid = self.cells[self.cells["in_grid"]]
        return [name for name in self.label["swept"] if grid[name].nunique() > 1]

    @property
    def levels(self) -> dict[str, dict[str, float]]:
        """Each level's parameters, from weakest to strongest."""
        return {name: level["params"] for name, level in self.label["levels"].items()}

    @property
    def summary(self) -> dict[str, Any]:
        """Of a tune: `best`, its `win_rate` on fresh seeds, its `gain` over the start, and more."""
        return dict(self.label["summary"])

    @functools.cached_property
    def largest_stage(self) -> str:
        """The stage with the most cells, and of those the most games a cell. Exact beats any number."""
        sizes = (
            self.cells.fillna({"games": float("inf")})
            .groupby("stage", sort=False)["games"]
            .agg(["size", "max"])
        )
        return str(sizes.sort_values(["size", "max"], kind="stable").index[-1])

    def where(self, /, **values: Any) -> Self:
        """The rows with these values, as in `where(stage="precise", calza=0.35)`. A list means any."""
        wanted = {choose(column, self.cells.columns, "column"): value for column, value in values.items()}
        tables = {
            name: table[rows_with(table, {key: value for key, value in wanted.items() if key in table})]
            for name, table in self.tables.items()
            if name != "blocks"
        }
        if tables["cells"].empty:
            raise InputError(f"{self.name} has no cell with {values}. See its `cells` for the values.")
        return replace(self, tables=self.tables | tables)

    def compare(self, tunes: Mapping[str, Any], than: Mapping[str, Any]) -> pd.DataFrame:
        """Some cells' mean score less that of others, by stage and setup, allowing for shared dice.

        For example, `compare({"challenge": 0.32}, {"challenge": 0.18})`.
        """
        sides = [
            {choose(key, self.cells.columns, "column"): value for key, value in side.items()}
            for side in (tunes, than)
        ]
        groups = groups_of(self.cells, self.blocks)
        rows = [group.keys | found for group in groups if (found := group.compare(sides[0], sides[1]))]
        if not rows:
            raise InputError(f"no stage of {self.name} has cells with {dict(tunes)} and with {dict(than)}.")
        return pd.DataFrame(rows)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(table):,} {name}" for name, table in self.tables.items())
        return f"<results of {self.name}: {sizes}>"


def load(folder: StrPath) -> Results:
    """Open the results that `sweep`, `tune` or `calibrate` wrote."""
    folder = Path(folder).parent if Path(folder).suffix == ".parquet" else Path(folder)
    label = read_label(folder / "cells.parquet", RESULTS_FORMAT)
    paths = {name: folder / f"{name}.parquet" for name in TABLES if name in label.get("tables", TABLES)}
    for path in paths.values():
        if read_label(path, RESULTS_FORMAT) != label:
            raise InputError(
                f"{path} is from another run than the rest of {folder}. Run the experiment again."
            )
    return Results(folder, label, {name: read_table(path) for name, path in paths.items()})
