"""Finding, for each level, settings against which the stand-in wins a given share of games."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from harness.bots.interface import Bot, Param
from harness.study.experiment.checkpoints import Checkpoints
from harness.study.experiment.fields import games_for
from harness.study.experiment.setups import LONE_REFERENCE
from harness.study.roster.catalog import Catalog
from harness.study.search.arena import Arena
from harness.study.search.files import Ladder, confirmation_plan, ranges_of
from harness.study.search.race import Goal, Search
from harness.study.stats.measures import proportion
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.stages import run_sweep
from harness.support.errors import InputError, PerudoError, reading
from harness.support.progress import progress_bar

# As shares of the tolerance. With both, a level misses on fresh seeds a few times in a thousand at most.
_ERROR, _GOOD_ENOUGH = 1 / 6, 1 / 3
_DEFAULT_BUDGET, _LEAST_BUDGET = 40, 4  # For each level, in multiples of the games that confirm it.
_FIRST_GAMES = 400
_ATTEMPTS, _TRIALS_A_PARAMETER = 8, 32


class _Level(NamedTuple):
    name: str
    target: float
    base: Bot
    ranges: Mapping[str, Param]


def prepare_ladder(file: Ladder, catalog: Catalog) -> Job:
    setups, levels = [file.setup(LONE_REFERENCE, catalog.read(file.reference))], []
    for name, rung in sorted(file.levels.items(), key=lambda item: -item[1].target):
        with reading(f"levels > {name}"):
            base = catalog.read(rung.bot or file.bot)
            levels.append(
                _Level(
                    name,
                    rung.target,
                    base,
                    ranges_of(base, rung.parameters or (None if rung.bot else file.parameters)),
                )
            )
    games = games_for(_ERROR * file.tolerance)
    budget = file.games or _DEFAULT_BUDGET * max(games, 100 * _FIRST_GAMES)
    if budget < (least := _LEAST_BUDGET * max(games, 10 * _FIRST_GAMES)):
        raise InputError(f"games: this tolerance needs a budget of at least {least:,} games a level.")

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        searches = []
        for level in levels:
            with progress_bar(level.name, budget, shown=progress) as bar:
                searches.append(_search(Arena(setups, checkpoints, bar.update), file, level, budget))
        chosen = {
            level.name: (level.base, search.leader.tune)
            for level, search in zip(levels, searches, strict=True)
        }
        if len({tune for _, tune in chosen.values()}) < len(chosen):
            raise PerudoError(
                "two levels came to the same settings. Move their targets apart, or lower the tolerance."
            )
        plan = confirmation_plan(file, setups, chosen, games)
        tables = run_sweep(plan, checkpoints, progress=progress)
        targets = tables["cells"][["level", "win_rate", "se", "ci_low", "ci_high"]].assign(
            target=[level.target for level in levels],
            tolerance=file.tolerance,
            on_target=lambda rows: (rows["win_rate"] - rows["target"]).abs() <= file.tolerance,
        )
        trials = pd.concat(
            search.trials().assign(level=level.name) for level, search in zip(levels, searches, strict=True)
        )
        return Findings(plan, tables | {"targets": targets, "trials": trials})

    return run


def _search(arena: Arena, file: Ladder, level: _Level, budget: int) -> Search:
    goal, good_enough = Goal(lambda rate: abs(rate - level.target)), _GOOD_ENOUGH * file.tolerance
    search = Search(arena, level.base, level.ranges, goal, seed=file.seed, first_games=_FIRST_GAMES)
    games = math.ceil(level.target * (1 - level.target) / (_ERROR * file.tolerance) ** 2)
    for attempt in range(1, _ATTEMPTS + 1):
        search.explore(_TRIALS_A_PARAMETER * len(level.ranges), budget - games)
        if search.leader.loss - 3 * search.leader.se <= file.tolerance:
            search.play_off(
                games, max(budget * attempt // _ATTEMPTS, min(search.spent + games, budget)), good_enough
            )
        if search.leader.games >= games and search.leader.loss <= good_enough:
            break
    if search.leader.loss > file.tolerance:
        raise _unreachable(arena, file, level, search)
    return search


def _unreachable(arena: Arena, file: Ladder, level: _Level, nearest: Search) -> PerudoError:
    tunes = []
    for goal in (Goal(lambda rate: rate), Goal(lambda rate: 1 - rate)):
        search = Search(arena, level.base, level.ranges, goal, seed=file.seed, first_games=_FIRST_GAMES)
        search.explore(2 * _TRIALS_A_PARAMETER * len(level.ranges), nearest.spent)
        tunes.append(search.leader.tune)
    games = games_for(file.tolerance / 3)
    scores = arena.score([*tunes, nearest.leader.tune], file.fresh_seed(1), [range(games)] * 3)
    rates = [score.win_rate for score in scores]
    low, high, near = (
        f"{rate:.3f} ± {proportion(rate * games, games)['se']:.3f}"
        for rate in (min(rates), max(rates), rates[-1])
    )
    return PerudoError(
        f"{level.name}'s target of {level.target:g} was not reached. By tuning {level.base.name}, the "
        f"reachable range is about {low} to {high}, and the nearest found was {near}. "
        "Change the target, the bot or its parameters."
    )
