"""Finding a bot's strongest tune, measuring it afresh, and showing which parameters matter."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from harness.bots.interface import Bot, Param
from harness.study.audit.run import short_audit
from harness.study.experiment.checkpoints import Checkpoints
from harness.study.experiment.setups import LONE_REFERENCE, weakness_sign
from harness.study.results.opening import START, TUNED
from harness.study.roster.catalog import Catalog
from harness.study.search.arena import Arena
from harness.study.search.files import Tuning, ranges_of
from harness.study.search.goal import Goal
from harness.study.search.profiles import plateaus_of, profiles_of
from harness.study.search.race import Search
from harness.study.stats.measures import Numbers
from harness.study.sweep.analysis import groups_of, pooled
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.stages import run_sweep
from harness.support.errors import InputError
from harness.support.progress import progress_bar

# Shares of the budget. Exploring, and measuring the start for a tune of both matchups, are part of searching.
_EXPLORING, _SEARCHING, _CONFIRMING, _PROFILING, _MEASURING_START = 0.3, 0.6, 0.1, 0.3, 0.03
_TRIALS_A_PARAMETER, _MOST_TRIALS = 400, 1200
_LEAST_FIRST_GAMES = 100
_POLISHES = 4
_FINALISTS = 12  # What is left of the budget can bring about this many to the play-off's full length.
_LEAST_GAMES = 10_000  # For each parameter and each reference named.
_MOST_GAMES_WHEN_SLOW = 20_000  # A cell, where the field's slow members confirm a search.


def prepare_tune(file: Tuning, catalog: Catalog) -> Job:
    start = catalog.read(file.bot)
    ranges, setups, quick = (
        ranges_of(start, file.parameters),
        file.setups(catalog),
        file.setups(catalog, True),
    )
    if file.games < (least := _LEAST_GAMES * len(ranges) * len(file.reference)):
        raise InputError(
            f"games: {file.games:,} is too small a budget for this search. Give at least {least:,}."
        )
    games = max(int(_CONFIRMING * file.games / 2 / len(setups)), 1)
    games = games if setups == quick else min(games, _MOST_GAMES_WHEN_SLOW)
    # Planned now too, so that its errors come before the wait.
    file.confirmation(setups, {START: (start, start)}, games)

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        def confirm(tune: Bot) -> Findings:
            levels = {START: (start, start)} if tune != start else {}
            plan = file.confirmation(setups, levels | {TUNED: (start, tune)}, games)
            frames = run_sweep(plan, checkpoints, progress=progress)
            return Findings(plan, frames, _verdict(frames, search.goal))

        with progress_bar("searching", int(_SEARCHING * file.games), shown=progress) as bar:
            search = _search(Arena(quick, checkpoints, bar.update), file, start, ranges)
        found = confirm(best := search.leader.tune)
        is_weaker = any(each["gain"] < 0 or each["ci_low"] < -file.margin for each in found.summary["gains"])
        if keeps_start := file.seating is None and is_weaker and search.allows(start):
            found = confirm(best := start)
        with progress_bar("profiling", budget := int(_PROFILING * file.games), shown=progress) as bar:
            arena = Arena(quick, checkpoints, bar.update)
            profiles = profiles_of(arena, file, best, ranges, budget)
        frames = short_audit(found.plan, found.plan.levels, checkpoints, progress, lambda _setup: games) | {
            "trials": search.trials(),
            "profiles": profiles,
            "plateaus": plateaus_of(profiles, ranges, file.margin, arena.most_unseen),
        }
        summary = {"best": {name: best.settings[name] for name in ranges}, "search_games": search.spent}
        return Findings(
            found.plan, found.tables | frames, summary | found.summary | {"kept_start": keeps_start}
        )

    return run


def start_search(arena: Arena, file: Tuning, start: Bot, ranges: Mapping[str, Param]) -> Search:
    loss, spent = _loss(arena, file, start)
    goal = Goal(loss, file.max_calza_share, file.min_bids_per_round, file.max_bids_per_round)
    # A larger budget mostly lengthens the race. A newcomer's first games grow only with its square root.
    least = math.ceil(_LEAST_FIRST_GAMES * len(arena.matchups) / len(arena.setups))
    first_games = max(math.isqrt(file.games // len(arena.setups)) // 10, least)
    return Search(arena, start, ranges, goal, seed=file.seed, first_games=first_games, spent=spent)


def _loss(arena: Arena, file: Tuning, start: Bot) -> tuple[Callable[[Numbers], float], int]:
    """With the games that it cost. In both matchups, a tune is as good as the smaller of its two gains."""
    if len(arena.matchups) == 1:
        return (lambda rates: rates[0] if arena.matchups == [LONE_REFERENCE] else 1 - rates[0]), 0
    games = math.ceil(_MEASURING_START * file.games / len(arena.setups))
    (before,), signs = arena.score([start], file.seed, [range(games)]), arena.weakness_signs
    return (lambda rates: max(signs * (rates - before.win_rates))), games * len(arena.setups)


def _search(arena: Arena, file: Tuning, start: Bot, ranges: Mapping[str, Param]) -> Search:
    search, budget = start_search(arena, file, start, ranges), int(_SEARCHING * file.games)
    search.explore(min(_TRIALS_A_PARAMETER * len(ranges), _MOST_TRIALS), int(_EXPLORING * file.games))
    games = (budget - search.spent) // _FINALISTS // len(arena.setups)
    for polishes_left in range(_POLISHES, 0, -1):
        search.try_neighbours(budget)
        search.play_off(games >> polishes_left, search.spent + (budget - search.spent) // (polishes_left + 2))
    search.play_off(games, budget)
    search.check_limits()
    return search


def _verdict(frames: Mapping[str, pd.DataFrame], goal: Goal) -> dict[str, Any]:
    """From the games that confirmed a tune, in its first matchup. `gains` has every matchup."""
    pools = pooled(list(groups_of(frames["cells"], frames["blocks"])), over=("reference", "players"))
    gains = []
    for pool in pools:
        gap = pool.contrast(weakness_sign(pool.keys["seating"]) * (pool.wins[0] - pool.wins[-1]))
        is_sampled = len(pool.wins) > 1  # The start's gain over itself is exactly 0.
        figures = {key: float(gap[key]) if is_sampled else 0.0 for key in ("difference", "se", "ci_low")}
        gains.append({"seating": pool.keys["seating"], "gain": figures.pop("difference"), **figures})
    scores, cells = pools[0].scores(), frames["cells"]
    tuned = cells[(cells["level"] == TUNED) & (cells["seating"] == pools[0].keys["seating"])]
    shares = tuned["rounds_per_game"] / tuned["rounds_per_game"].sum()
    pace = float(shares @ tuned["bids_per_round"])
    return {key: float(scores[key].iloc[-1]) for key in ("win_rate", "se", "ci_low", "ci_high")} | {
        "games": int(scores["games"].iloc[-1]),
        "bids_per_round": pace,
        # The cells share their dice, so their errors are taken to add up rather than to cancel.
        "bids_per_round_se": float(shares @ tuned["bids_per_round_se"]),
        "keeps_pace": not goal.pace_missed_by(pace),
        "start_win_rate": float(scores["win_rate"].iloc[0]),
        "gain": gains[0]["gain"],
        "gain_se": gains[0]["se"],
        "beats_start": all(each["ci_low"] > 0 for each in gains),
        "gains": gains,
    }
