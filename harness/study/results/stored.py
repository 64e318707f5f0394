"""Seating the table of a stored cell again, and telling whether its bots are still the ones that played."""

import math
from typing import Any

import numpy as np
import pandas as pd

from harness.bots.interface import Bot
from harness.bots.network.policy import network_bot
from harness.bots.network.weights import from_document
from harness.engine.counts import BLOCKS
from harness.engine.exact.solve import solve
from harness.engine.simulate import count_games
from harness.engine.table import ENGINE_VERSION, Table
from harness.engine.workers import Workers
from harness.game.rules import read_rules
from harness.study.experiment.setups import Setup
from harness.study.results.networks import stored_weights
from harness.study.results.opening import Results
from harness.study.roster.catalog import Catalog, file_in
from harness.study.roster.dependencies import recorded_files, what_changed
from harness.support.errors import InputError
from harness.support.text import check_range, choose

Cell = dict[Any, Any]  # A row of `cells`.
_TELLING_GAMES = 3_000


def stored_table(results: Results, stage: str | None, cell: int | str, game: int) -> tuple[Table, int]:
    """The table and seed of a cell, given by its number or its level. This runs the files of users' bots."""
    stage = choose(stage or results.largest_stage, results.label["seeds"], "stage")
    cells = results.where(stage=stage).cells
    is_number = str(cell).isdecimal() and str(cell) not in results.levels
    rows = cells[
        cells["cell"] == int(cell)
        if is_number
        else cells["level"] == choose(str(cell), results.levels, "level")
    ]
    if len(rows) != 1:
        numbers = (rows if len(rows) else cells)["cell"].tolist()
        listed = f"{', '.join(map(str, numbers[:8]))}{', ...' * (len(numbers) > 8)}"
        raise InputError(
            f"{cell} is not one cell of stage {stage!r}. Give a number from cells.parquet: {listed}."
        )
    row = rows.to_dict("records")[0]
    if pd.isna(row["games"]):
        raise InputError(f"stage {stage!r} is exact, so it played no games. Name another with --stage.")
    check_range("game", game, 0, int(row["games"]) - 1)
    return _unchanged_table(results, Catalog(results.folder), row), results.label["seeds"][stage]


def unchanged_files(results: Results, cell: Cell) -> dict[str, str]:
    """The recorded files of a cell's tune, once it is shown that neither it nor the reference has changed.

    Results of format 1 recorded none, so their games are played again. Otherwise this runs no code.
    """
    stored = {name: results.label["bots"][name] for name in (cell["reference"], cell["bot"])}
    if results.label["format"] == 1 and any(file_in(each["bot"]) for each in stored.values()):
        catalog = Catalog(results.folder)
        _unchanged_table(results, catalog, cell)
        return recorded_files(catalog.read(stored[cell["bot"]]["bot"]))
    for name in stored:
        _check_files(results, name)
    return dict(stored[cell["bot"]].get("files", {}))


def _unchanged_table(results: Results, catalog: Catalog, cell: Cell) -> Table:
    reference, base = (_stored_bot(results, catalog, cell[column]) for column in ("reference", "bot"))
    tune = base(**{name: cell[name] for name in base.declared if name in cell})
    tune = tune if pd.isna(cell["level"]) else tune.named(cell["level"])
    setup = Setup(read_rules(cell["rules"], cell["dice"]), cell["players"], cell["seating"], reference)
    table = setup.table(tune, {})
    if not table.engine_version <= results.label["engine_version"] <= ENGINE_VERSION:
        raise InputError(
            f"{results.folder} was played by another version of the engine. Run the experiment again."
        )
    own = [bot.name for bot in (base, reference) if not bot.strategy.is_builtin]
    if own and results.label["format"] == 1 and not _plays_as_stored(results, table, cell):
        raise _changed(" or ".join(dict.fromkeys(own)), "its wins come out differently")
    return table


def _stored_bot(results: Results, catalog: Catalog, name: str) -> Bot:
    stored = results.label["bots"][name]
    if "network" in stored:
        bot = network_bot(from_document(stored_weights(results, stored["network"])), name)
    else:
        bot = catalog.read(stored["bot"])
    _check_files(results, name, bot)
    return bot(**stored["params"]).named(name)


def _check_files(results: Results, name: str, bot: Bot | None = None) -> None:
    stored = results.label["bots"][name]
    if file := file_in(stored["bot"]):
        folder = (results.folder / file).parent
        if change := what_changed(stored.get("files", {}), folder, bot):
            raise _changed(name, change)


def _changed(name: str, change: str) -> InputError:
    return InputError(
        f"{name} has changed since it was measured: {change}. Undo that, or run the experiment again."
    )


def _plays_as_stored(results: Results, table: Table, cell: Cell) -> bool:
    """Whether its first blocks of games, a few thousand in all, give the stored wins."""
    if pd.isna(cell["games"]):
        return math.isclose(solve(table, Workers(), progress=False).expected[0], cell["win_rate"])
    blocks = results.blocks.set_index(["stage", "cell"])
    wins, games = blocks.loc[[(cell["stage"], cell["cell"])], "wins"].iloc[0], int(cell["games"])
    seed, seats = results.label["seeds"][cell["stage"]], table.seats
    kept = min(math.ceil(BLOCKS * _TELLING_GAMES / games), BLOCKS)
    runs = (range(start, min(start + kept * seats, games)) for start in range(0, games, BLOCKS * seats))
    again = sum(count_games(table, seed, run).wins[:kept, 0] for run in runs)
    return np.array_equal(again, wins[:kept])
