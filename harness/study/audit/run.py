"""An audit: a sweep of some bots against the field, and the frames that sum it up."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from harness.bots.interface import Bot
from harness.engine.simulate import play_games
from harness.study.audit.habits import count_habits, habits_of
from harness.study.audit.order import BREAK_COLUMNS, order_breaks
from harness.study.audit.request import STAGE, against_the_field
from harness.study.experiment.checkpoints import Checkpoints, Request
from harness.study.experiment.fields import seed_after
from harness.study.experiment.setups import Setup
from harness.study.roster.catalog import Catalog
from harness.study.roster.field import FIELD_VERSION
from harness.study.stats.measures import ALPHA, proportion
from harness.study.sweep.analysis import Group, groups_of, pooled
from harness.study.sweep.file import Experiment
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.plan import Plan, plan_of
from harness.study.sweep.stages import GamesAt, run_sweep
from harness.support.progress import progress_bar

SHORT_GAMES = 1_000  # A cell, in the audit that follows a search.
_GAMES_FOR_HABITS = 120  # A cell at most. Every game has many calls and bids, so these need few.
_TABLE = ["rules", "dice", "players", "seating"]
_ESTIMATE = ["games", "win_rate", "se", "ci_low", "ci_high"]

Frames = dict[str, pd.DataFrame]


def prepare_audit(experiment: Experiment, catalog: Catalog) -> Job:
    plan = plan_of(experiment, catalog)

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        frames = run_sweep(plan, checkpoints, progress=progress)
        frames |= _sum_up(plan, frames, checkpoints, progress)
        in_order = all(frames[name]["easier_than"].isna().all() for name in ("audit", "stand_ins"))
        return Findings(plan, frames, {"in_order": in_order})

    return run


def short_audit(
    confirmed: Plan, levels: Mapping[str, Bot], checkpoints: Checkpoints, progress: bool, games_at: GamesAt
) -> Frames:
    """The audit of a search's levels, at its tables. Games that confirmed them on the field count."""
    file, rules = confirmed.experiment, confirmed.setups[0].rules
    content = against_the_field(rules, file.players, SHORT_GAMES, file.seeds[0])
    # Renamed, since a user's bot may share its name with a stand-in.
    named = {name: {"bot": bot.named(f"level {name}")} for name, bot in levels.items()}
    plan = plan_of(Experiment.parse(content | {"name": file.name, "levels": named}, STAGE), Catalog())

    def games(setup: Setup) -> int:
        return max(games_at(setup), SHORT_GAMES) if set(plan.setups) <= set(confirmed.setups) else SHORT_GAMES

    return _sum_up(
        plan, run_sweep(plan, checkpoints, progress=progress, games_at=games), checkpoints, progress
    )


def _sum_up(plan: Plan, frames: Frames, checkpoints: Checkpoints, progress: bool) -> Frames:
    levels = {tune.level or tune.base.name: tune.bot for tune in plan.tunes}
    cells = frames["cells"].assign(level=lambda rows: rows["level"].fillna(rows["bot"]))
    groups = list(groups_of(cells, frames["blocks"]))
    stand_ins = cells[[*_TABLE, "reference", "level", *_ESTIMATE]].assign(
        beats_level=(cells["win_rate"] > 1 / cells["players"]) & (cells["p_chance_holm"] < ALPHA)
    )
    pools = pooled(groups)
    means = pd.concat(pool.scores() for pool in pools)[[*_TABLE, "level", *_ESTIMATE]]
    means = means.merge(_worst_cases(plan, cells, levels, checkpoints)).assign(field_version=FIELD_VERSION)
    return {
        "audit": _with_breaks(means, pools, list(levels)),
        "stand_ins": _with_breaks(stand_ins, groups, list(levels)),
        "habits": _habits(plan, levels, progress),
    }


def _with_breaks(rows: pd.DataFrame, groups: Sequence[Group], levels: Sequence[str]) -> pd.DataFrame:
    keys = [column for column in ("players", "reference", "level") if column in rows]
    breaks = order_breaks(groups, levels).set_index(keys)[BREAK_COLUMNS]
    return rows.join(breaks.astype(dict(zip(BREAK_COLUMNS, ("str", float, float), strict=True))), on=keys)


def _worst_cases(
    plan: Plan, cells: pd.DataFrame, levels: Mapping[str, Bot], checkpoints: Checkpoints
) -> pd.DataFrame:
    """Each level's best opponent, measured again on the next seed, since luck helped to pick it."""
    worst = cells.loc[cells.groupby(["players", "level"], sort=False)["win_rate"].idxmax()]
    seed, games = seed_after(plan.experiment.seeds[0], 1), worst["games"].to_numpy(int)
    requests = [
        Request(plan.setups[cell // len(levels)].table(levels[level], plan.fingerprints), seed, range(size))
        for cell, level, size in zip(worst["cell"], worst["level"], games, strict=True)
    ]
    wins = np.array([counts.wins[:, 0].sum() for counts in checkpoints.count(requests, lambda _games: None)])
    again = {f"worst_{column}": values for column, values in proportion(wins, games).items()}
    return worst[["players", "level"]].assign(worst_reference=worst["reference"], **again)


def _habits(plan: Plan, levels: Mapping[str, Bot], progress: bool) -> pd.DataFrame:
    """Of the copies of each level, in the audit's first games against every stand-in."""
    seed, games = plan.experiment.seeds[0], min(plan.experiment.stages[0].games_a_cell, _GAMES_FOR_HABITS)
    counts: dict[tuple[int, str], list[pd.DataFrame]] = {}
    with progress_bar("habits", len(plan.setups) * len(levels) * games, shown=progress) as bar:
        for setup in plan.setups:
            is_copy = np.arange(setup.players).clip(max=1)
            for name, bot in levels.items():
                played = play_games(setup.table(bot, plan.fingerprints), seed, range(games), logged=True)
                if played.fault:
                    raise played.fault
                own = count_habits(played.log, setup.rules, is_copy).query("player == 1")
                counts.setdefault((setup.players, name), []).append(own)
                bar.update(games)
    rows = {key: habits_of(pd.concat(own)).drop(columns="player") for key, own in counts.items()}
    return (
        pd.concat(rows, names=["players", "level"]).reset_index(["players", "level"]).reset_index(drop=True)
    )
