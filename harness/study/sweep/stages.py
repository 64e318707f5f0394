"""Playing an experiment's stages, and tabulating each cell."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from harness.bots.interface import MISTAKES
from harness.study.experiment.checkpoints import Checkpoints, Request
from harness.study.experiment.setups import LONE_REFERENCE, Setup
from harness.study.roster.catalog import Catalog
from harness.study.stats.contrasts import holm
from harness.study.stats.measures import Sample
from harness.study.sweep import analysis
from harness.study.sweep.claims import check_claims, judge_claims
from harness.study.sweep.file import Experiment, Stage
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.plan import Plan, plan_of
from harness.support.progress import progress_bar

GamesAt = Callable[[Setup], int]


def prepare_sweep(experiment: Experiment, catalog: Catalog) -> Job:
    plan = plan_of(experiment, catalog)
    check_claims(_tune_columns(plan), plan.claims)
    return lambda checkpoints, progress: Findings(plan, run_sweep(plan, checkpoints, progress=progress))


def run_sweep(
    plan: Plan, checkpoints: Checkpoints, *, progress: bool, games_at: GamesAt | None = None
) -> dict[str, pd.DataFrame]:
    """Every frame of the results, by name. `games_at` replaces the stages' games, setup by setup."""
    tunes, parts = _tune_columns(plan), []
    for stage, seed in zip(plan.experiment.stages, plan.experiment.seeds, strict=True):
        numbers = np.array(plan.tunes_in(stage))
        samples = _measure(plan, stage, seed, checkpoints, progress, games_at)
        for index, (setup, sample) in enumerate(zip(plan.setups, samples, strict=True)):
            keys = pd.DataFrame(
                {"stage": stage.name, "cell": index * len(plan.tunes) + numbers, **setup.columns}
            )
            keys = keys.join(tunes.iloc[numbers].reset_index(drop=True))
            parts.append(_tabulate(keys, setup, sample, seed))
    cells, seats, blocks = (pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True))
    cells["p_chance_holm"] = cells.groupby("stage")["p_chance_holm"].transform(lambda p: holm(p.to_numpy()))
    groups = list(analysis.groups_of(cells, blocks))
    tables = {
        "cells": cells,
        "seats": seats,
        "blocks": blocks,
        "effects": analysis.main_effects(groups, plan.swept),
        "differences": analysis.level_differences(groups, list(plan.levels)),
        "claims": judge_claims(groups, plan.claims),
    }
    return {name: table for name, table in tables.items() if len(table)}


def _measure(
    plan: Plan, stage: Stage, seed: int, checkpoints: Checkpoints, progress: bool, games_at: GamesAt | None
) -> Iterator[Sample]:
    """A sample for each setup."""
    tables = plan.tables_in(stage)
    size = len(tables) // len(plan.setups)
    starts = range(0, len(tables), size)
    if stage.exact:
        expected = []
        with progress_bar(stage.name, len(tables), unit="cells", shown=progress) as bar:
            for table in tables:
                expected.append(checkpoints.solve(table))
                bar.update()
        return (Sample.of_expectations(np.array(expected[start : start + size])) for start in starts)
    games = [games_at(setup) if games_at else stage.games_a_cell for setup in plan.setups]
    requests = [Request(table, seed, range(games[place // size])) for place, table in enumerate(tables)]
    with progress_bar(stage.name, size * sum(games), shown=progress) as bar:
        counts = checkpoints.count(requests, bar.update)
    return (Sample.of_counts(counts[start : start + size]) for start in starts)


def _tune_columns(plan: Plan) -> pd.DataFrame:
    names = pd.DataFrame(
        {
            "bot": [tune.base.name for tune in plan.tunes],
            "level": pd.array([tune.level for tune in plan.tunes], dtype="str"),
            "in_grid": [tune.in_grid for tune in plan.tunes],
        }
    )
    settings = pd.DataFrame([tune.bot.settings for tune in plan.tunes])
    unused = [name for name in MISTAKES if name not in plan.swept and not settings[name].any()]
    return names.join(settings.drop(columns=unused))


def _tabulate(keys: pd.DataFrame, setup: Setup, sample: Sample, seed: int) -> tuple[pd.DataFrame, ...]:
    """Rows for the cells, the seats and the blocks. `p_chance_holm` is not yet corrected."""
    games, rates, chance = sample.block_games.sum(), sample.win_rates(), 1 / setup.players

    def counted(values: Any, rows: int) -> Any:
        return pd.array([None] * rows if sample.is_exact else np.broadcast_to(values, rows), dtype="Int64")

    wins, gap = sample.wins.sum(axis=-1), np.abs(rates["win_rate"][:, 0] - chance)
    p_chance = (
        1.0 * (gap < 1e-9)
        if sample.is_exact
        else 2 * special.ndtr(-gap / np.sqrt(chance * (1 - chance) / games))
    )
    cells = keys.assign(
        games=counted(games, len(keys)),
        wins=counted(wins[:, 0], len(keys)),
        **{column: values[:, 0] for column, values in rates.items()},
        p_chance_holm=p_chance,
        **sample.pace(),
        seed=counted(seed, len(keys)),
    )
    seat = np.tile(np.arange(setup.players), len(keys))
    seats = keys.loc[keys.index.repeat(setup.players)].assign(
        seat=seat,
        role=np.where((seat == 0) == (setup.seating == LONE_REFERENCE), "reference", "tune"),
        games=counted(games, len(seat)),
        wins=counted(wins.ravel(), len(seat)),
        **{column: values.ravel() for column, values in rates.items()},
    )
    by_block = {"wins": [*sample.wins[:, 0].astype(float)], "games": [1.0 * sample.block_games] * len(keys)}
    return cells, seats, keys[["stage", "cell"]].join(pd.DataFrame(by_block))
