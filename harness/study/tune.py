"""Finding a bot's strongest tune, measuring it afresh, and showing which parameters matter."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from harness.bots.interface import Bot, Param
from harness.study.arena import Arena
from harness.study.catalog import Catalog
from harness.study.checkpoints import Checkpoints
from harness.study.contrasts import contrast
from harness.study.findings import Findings, Job
from harness.study.measures import proportion
from harness.study.results import DIFFERS, SAME, START, TUNED, UNSURE
from harness.study.search import Goal, Search
from harness.study.search_files import Tuning, confirmation_plan, ranges_of
from harness.study.setups import LONE_REFERENCE, weakness_sign
from harness.study.steps import tidy
from harness.study.sweep import run_sweep
from harness.support.errors import InputError, PerudoError
from harness.support.progress import progress_bar

# Shares of the budget.
_EXPLORING, _SEARCHING, _CONFIRMING, _PROFILING = 0.3, 0.6, 0.1, 0.3
_MOST_TRIALS = 1200
_LEAST_FIRST_GAMES = 100
_FINALISTS = 12  # The play-off can bring about this many to its full length.
_LEAST_GAMES = 10_000  # For each parameter and opponent.
_PROFILE_PLACES = np.linspace(0, 1, 21)
_PROFILE_NUDGES = (-0.03, -0.01, 0.01, 0.03)


def prepare_tune(file: Tuning, catalog: Catalog) -> Job:
    start = catalog.read(file.bot)
    ranges = ranges_of(start, file.parameters)
    setups = [file.setup(file.seating, catalog.read(spec)) for spec in file.reference]
    if file.games < (least := _LEAST_GAMES * len(ranges) * len(setups)):
        raise InputError(
            f"games: {file.games:,} is too small a budget for this search. Give at least {least:,}."
        )
    confirming_games = int(_CONFIRMING * file.games / 2 / len(setups))
    confirmation_plan(
        file, setups, {START: (start, start)}, confirming_games
    )  # Its errors come before the wait.
    loss = (lambda rate: rate) if file.seating == LONE_REFERENCE else (lambda rate: 1 - rate)
    goal = Goal(loss, file.min_bids_per_round, file.max_bids_per_round)

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        with progress_bar("searching", int(_SEARCHING * file.games), shown=progress) as bar:
            search = _search(Arena(setups, checkpoints, bar.update), file, start, ranges, goal)
        best = search.leader.tune
        with progress_bar("profiling", int(_PROFILING * file.games), shown=progress) as bar:
            profiles = _profiles(Arena(setups, checkpoints, bar.update), file, best, ranges)
        levels = {START: (start, start), TUNED: (start, best)} if best != start else {TUNED: (start, best)}
        plan = confirmation_plan(file, setups, levels, confirming_games)
        tables = run_sweep(plan, checkpoints, progress=progress)
        summary = {"best": {name: best.settings[name] for name in ranges}, "search_games": search.spent}
        summary |= _verdict(Arena(setups, checkpoints), file, goal, start, best, confirming_games)
        extras = {
            "trials": search.trials(),
            "profiles": profiles,
            "plateaus": _plateaus(profiles, file.margin),
        }
        return Findings(plan, tables | extras, summary)

    return run


def start_search(arena: Arena, file: Tuning, start: Bot, ranges: Mapping[str, Param], goal: Goal) -> Search:
    games_a_trial = _EXPLORING * file.games / _MOST_TRIALS / len(arena.setups)
    first_games = max(int(np.sqrt(_LEAST_FIRST_GAMES * games_a_trial / 2)), _LEAST_FIRST_GAMES)
    return Search(arena, start, ranges, goal, seed=file.seed, first_games=first_games)


def _search(arena: Arena, file: Tuning, start: Bot, ranges: Mapping[str, Param], goal: Goal) -> Search:
    search, budget = start_search(arena, file, start, ranges, goal), int(_SEARCHING * file.games)
    search.explore(min(_MOST_TRIALS, 400 * len(ranges)), int(_EXPLORING * file.games))
    search.play_off((budget - search.spent) // _FINALISTS // len(arena.setups), budget)
    if goal.pace_missed_by(search.leader.score.pace[0]):
        paces = search.trials()["bids_per_round"]
        raise PerudoError(
            f"no tune kept to the limit on pace. Those tried made {paces.min():.2f} to {paces.max():.2f} "
            "bids a round. Loosen the limit."
        )
    return search


def _verdict(arena: Arena, file: Tuning, goal: Goal, start: Bot, best: Bot, games: int) -> dict[str, Any]:
    """From the games that confirmed the winner. `gain` is positive if it is stronger than the start."""
    before, after = arena.score([start, best], file.fresh_seed(1), [range(games)] * 2)
    gain = contrast(weakness_sign(file.seating) * (before.wins - after.wins), after.games)
    # A pool's opponents share dice, so its error is taken as that of one opponent's games.
    strength = {key: float(value) for key, value in proportion(after.win_rate * games, games).items()}
    return strength | {
        "games": games,
        "bids_per_round": after.pace[0],
        "bids_per_round_se": after.pace[1],
        "keeps_pace": not goal.pace_missed_by(after.pace[0]),
        "start_win_rate": before.win_rate,
        "gain": float(gain["difference"]),
        "gain_se": float(gain["se"]),
        "beats_start": bool(gain["ci_low"] > 0),
    }


def _profiles(arena: Arena, file: Tuning, best: Bot, ranges: Mapping[str, Param]) -> pd.DataFrame:
    """Move one parameter at a time from the best. `weaker_by` is what that costs."""
    points = []
    for name, param in ranges.items():
        width, own = param.high - param.low, best.settings[name]
        values = np.clip(
            [*(param.low + width * _PROFILE_PLACES), *(own + width * np.array(_PROFILE_NUDGES))],
            param.low,
            param.high,
        )
        points += [
            (name, value)
            for value in sorted({own, *(tidy(each, param, arena.most_unseen) for each in values.tolist())})
        ]
    tunes = [best(**{name: value}) for name, value in points]
    distinct = list(dict.fromkeys(tunes))
    games = int(_PROFILING * file.games / len(distinct) / len(arena.setups))
    scores = dict(
        zip(distinct, arena.score(distinct, file.fresh_seed(2), [range(games)] * len(distinct)), strict=True)
    )
    gaps = weakness_sign(file.seating) * np.array([scores[tune].wins - scores[best].wins for tune in tunes])
    effect = contrast(gaps, scores[best].games, family=len(distinct) - 1)
    profiles = pd.DataFrame(points, columns=["parameter", "value"]).assign(
        is_best=[tune == best for tune in tunes],
        games=games,
        win_rate=[scores[tune].win_rate for tune in tunes],
        bids_per_round=[scores[tune].pace[0] for tune in tunes],
        weaker_by=effect["difference"],
        **{column: effect[column] for column in ("se", "ci_low", "ci_high")},
    )
    profiles.loc[profiles["is_best"], ["se", "ci_low", "ci_high"]] = 0.0
    low, high = profiles["ci_low"], profiles["ci_high"]
    is_same, differs = (
        (low >= -file.margin) & (high <= file.margin),
        (low > file.margin) | (high < -file.margin),
    )
    return profiles.assign(verdict=np.select([is_same, differs], [SAME, DIFFERS], UNSURE))


def _plateaus(profiles: pd.DataFrame, margin: float) -> pd.DataFrame:
    """For each parameter, the unbroken run of tried values around the best that are all within the margin."""
    rows = []
    for name, profile in profiles.groupby("parameter", sort=False):
        runs = [
            list(run)
            for _, run in itertools.groupby(profile.to_dict("records"), lambda row: row["verdict"] == SAME)
        ]
        plateau = next(run for run in runs if any(row["is_best"] for row in run))
        worst = profile.loc[profile["weaker_by"].idxmax()]
        rows.append(
            {
                "parameter": name,
                "best": profile.loc[profile["is_best"], "value"].item(),
                "low": plateau[0]["value"],
                "high": plateau[-1]["value"],
                "margin": margin,
                "largest_effect": worst["weaker_by"],
                "largest_effect_se": worst["se"],
                "values_tried": len(profile),
                "values_unsure": int((profile["verdict"] == UNSURE).sum()),
            }
        )
    return pd.DataFrame(rows)
