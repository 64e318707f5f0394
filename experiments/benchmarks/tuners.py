"""The games that a search spends before the tune that it would recommend is truly good.

A recommendation is judged on games of its own, which count against neither search.
"""

import functools
import itertools
import statistics
from collections.abc import Iterator
from pathlib import Path

import optuna
from features import EXPERIMENTS
from measuring import Row

import harness
from harness.engine.workers import Workers
from harness.study.experiment.checkpoints import open_checkpoints
from harness.study.experiment.loading import load_study
from harness.study.roster.catalog import Catalog
from harness.study.search.arena import Arena
from harness.study.search.files import Tuning, ranges_of
from harness.study.search.tune import start_search

_SEEDS = range(101, 111)
_GOOD = 0.172
_GAMES_A_TRIAL = 20_000
_GIVE_UP = 20_000_000
_JUDGING_SEED, _JUDGING_GAMES = 4242, 500_000
_THRESHOLD = harness.get_bot("threshold")

Progress = Iterator[tuple[int, harness.Bot]]  # The games spent so far, and the recommendation.


def _score(tune: harness.Bot, seed: int, games: int) -> harness.Match:
    return harness.match(["steady", *[tune] * 3], games=games, seed=seed, seating="fixed", progress=False)


@functools.cache
def _is_good(tune: harness.Bot) -> bool:
    return _score(tune, _JUDGING_SEED, _JUDGING_GAMES).seats[0].ci_high <= _GOOD


def _ours(seed: int) -> Progress:
    file = load_study(Tuning, EXPERIMENTS / "tune-thresholds.toml", seed).study
    file = file.model_copy(update={"max_calza_share": 1})  # Optuna is given no such limit.
    with open_checkpoints(Path(), Workers(), fresh=True) as checkpoints:
        arena = Arena(file.setups(Catalog()), checkpoints)
        search = start_search(arena, file, _THRESHOLD, ranges_of(_THRESHOLD, file.parameters))
        while True:
            search.explore(1, file.games)
            yield search.spent, search.leader.tune


def _optunas(seed: int) -> Progress:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    for trials in itertools.count(1):
        trial = study.ask()
        tune = _THRESHOLD(**{name: trial.suggest_float(name, 0, 1) for name in _THRESHOLD.params})
        study.tell(trial, _score(tune, seed, _GAMES_A_TRIAL).win_rates[0])
        yield trials * _GAMES_A_TRIAL, _THRESHOLD(**study.best_params)


def games_to_a_good_tune() -> Iterator[Row]:
    medians = []
    for name, search in {
        f"Optuna's default sampler, {_GAMES_A_TRIAL:,} games a trial": _optunas,
        "`perudo tune`": _ours,
    }.items():
        needed = [
            next(spent for spent, tune in search(seed) if spent >= _GIVE_UP or _is_good(tune))
            for seed in _SEEDS
        ]
        medians.append(statistics.median(needed))
        yield {
            "Search": name,
            "Median games": f"{medians[-1]:,.0f}",
            "Range over ten seeds": f"{min(needed):,} to {max(needed):,}",
            "Ratio": f"{medians[-1] / medians[0]:.2f}",
        }
