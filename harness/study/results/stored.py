"""Laying the table of a stored cell again."""

import pandas as pd

from harness.bots.identity import code_in, fingerprint
from harness.bots.interface import Bot
from harness.engine.table import ENGINE_VERSION, Table
from harness.game.rules import read_rules
from harness.study.experiment.setups import Setup
from harness.study.results.opening import Results
from harness.study.roster.catalog import Catalog
from harness.support.errors import InputError
from harness.support.text import check_range, choose


def stored_table(results: Results, stage: str | None, cell: int | str, game: int) -> tuple[Table, int]:
    """The table and seed of a cell, given by its number or its level. This runs the files of users' bots."""
    if results.label["engine_version"] != ENGINE_VERSION:
        raise InputError(
            f"{results.folder} was played by another version of the engine. Run the experiment again."
        )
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
    catalog = Catalog(results.folder)
    reference, base = (_stored_bot(results, catalog, row[column]) for column in ("reference", "bot"))
    tune = base(**{name: row.get(name, 0) for name in base.declared})
    tune = tune if pd.isna(row["level"]) else tune.named(row["level"])
    setup = Setup(read_rules(row["rules"], row["dice"]), row["players"], row["seating"], reference)
    return setup.table(tune, {}), results.label["seeds"][stage]


def _stored_bot(results: Results, catalog: Catalog, name: str) -> Bot:
    stored = results.label["bots"][name]
    bot = catalog.read(stored["bot"])(**stored["params"]).named(name)
    if code_in(fingerprint(bot.strategy)) != stored["code"]:
        raise InputError(f"{name} has changed since these games were played. Run the experiment again.")
    return bot
