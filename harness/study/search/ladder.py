"""Finding, for each level, settings against which the stand-ins win a given share of games."""

import math

from harness.study.audit.run import SHORT_GAMES, short_audit
from harness.study.experiment.checkpoints import Checkpoints
from harness.study.experiment.fields import games_for
from harness.study.experiment.setups import Setup
from harness.study.roster.catalog import Catalog
from harness.study.search.arena import Arena
from harness.study.search.files import Ladder, ranges_of
from harness.study.search.seeker import ERROR, FIRST_GAMES, Level, Seeker
from harness.study.sweep.analysis import groups_of, pooled
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.stages import run_sweep
from harness.support.errors import InputError, PerudoError, reading

_DEFAULT_BUDGET, _LEAST_BUDGET = 40, 4  # For each level, in multiples of the games that confirm it.
_FOR_ORDER = 1 / 3  # Other table sizes have no targets, and need only this share of the games.


def prepare_ladder(file: Ladder, catalog: Catalog) -> Job:
    file = file.with_defaults()
    setups, levels = file.setups(catalog), []
    pool = [setup for setup in setups if setup.players == setups[0].players]
    for name, rung in sorted(file.levels.items(), key=lambda item: -item[1].target):
        with reading(f"levels > {name}"):
            base = catalog.read(rung.bot or file.bot)
            ranges = ranges_of(base, rung.parameters or (None if rung.bot else file.parameters))
            levels.append(Level(name, rung.target, base, ranges))
    games = games_for(ERROR * file.tolerance)
    budget = file.games or _DEFAULT_BUDGET * max(games, 100 * FIRST_GAMES)
    if budget < (least := _LEAST_BUDGET * max(games, 10 * FIRST_GAMES)):
        raise InputError(f"games: this tolerance needs a budget of at least {least:,} games a level.")
    for level in levels:  # Planned now too, so that its errors come before the wait.
        file.confirmation(setups, {level.name: (level.base, level.base)}, games)

    def games_at(setup: Setup) -> int:
        return max(math.ceil(games / len(pool) * (1 if setup in pool else _FOR_ORDER)), SHORT_GAMES)

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        seeker = Seeker(file, Arena(pool, checkpoints), budget, progress)
        chosen = {level.name: (level.base, seeker.find(level)) for level in levels}
        if len({tune for _, tune in chosen.values()}) < len(chosen):
            raise PerudoError(
                "two levels came to the same settings. Move their targets apart, or lower the tolerance."
            )
        plan = file.confirmation(setups, chosen, games_at(pool[0]))
        frames = run_sweep(plan, checkpoints, progress=progress, games_at=games_at)
        means = pooled(list(groups_of(frames["cells"], frames["blocks"])))[0].scores()
        targets = means[["level", "win_rate", "se", "ci_low", "ci_high"]].assign(
            target=[level.target for level in levels],
            tolerance=file.tolerance,
            on_target=lambda rows: (rows["win_rate"] - rows["target"]).abs() <= file.tolerance,
        )
        audit = short_audit(plan, plan.levels, checkpoints, progress, games_at)
        return Findings(plan, frames | audit | {"targets": targets, "trials": seeker.trials()})

    return run
