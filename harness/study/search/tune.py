"""Finding a bot's strongest tune, measuring it afresh, and showing which parameters matter."""

import math
from collections.abc import Mapping
from typing import Any

from harness.bots.interface import Bot, Param
from harness.study.experiment.checkpoints import Checkpoints
from harness.study.experiment.setups import LONE_REFERENCE, weakness_sign
from harness.study.results.opening import START, TUNED
from harness.study.roster.catalog import Catalog
from harness.study.search.arena import Arena
from harness.study.search.files import Tuning, confirmation_plan, ranges_of
from harness.study.search.profiles import plateaus_of, profiles_of
from harness.study.search.race import Goal, Search
from harness.study.stats.contrasts import contrast
from harness.study.stats.measures import proportion
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.stages import run_sweep
from harness.support.errors import InputError, PerudoError
from harness.support.progress import progress_bar

# Shares of the budget. Exploring is part of searching.
_EXPLORING, _SEARCHING, _CONFIRMING, _PROFILING = 0.3, 0.6, 0.1, 0.3
_TRIALS_A_PARAMETER, _MOST_TRIALS = 400, 1200
_LEAST_FIRST_GAMES = 100
_POLISHES = 4
_FINALISTS = 12  # What is left of the budget can bring about this many to the play-off's full length.
_LEAST_GAMES = 10_000  # For each parameter and opponent.


def prepare_tune(file: Tuning, catalog: Catalog) -> Job:
    start = catalog.read(file.bot)
    ranges = ranges_of(start, file.parameters)
    setups = [file.setup(file.seating, catalog.read(spec)) for spec in file.reference]
    if file.games < (least := _LEAST_GAMES * len(ranges) * len(setups)):
        raise InputError(
            f"games: {file.games:,} is too small a budget for this search. Give at least {least:,}."
        )
    confirming_games = int(_CONFIRMING * file.games / 2 / len(setups))
    # Planned now too, so that its errors come before the wait.
    confirmation_plan(file, setups, {START: (start, start)}, confirming_games)
    loss = (lambda rate: rate) if file.seating == LONE_REFERENCE else (lambda rate: 1 - rate)
    goal = Goal(loss, file.min_bids_per_round, file.max_bids_per_round)

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        with progress_bar("searching", int(_SEARCHING * file.games), shown=progress) as bar:
            search = _search(Arena(setups, checkpoints, bar.update), file, start, ranges, goal)
        best = search.leader.tune
        with progress_bar("profiling", budget := int(_PROFILING * file.games), shown=progress) as bar:
            profiles = profiles_of(Arena(setups, checkpoints, bar.update), file, best, ranges, budget)
        levels = {START: (start, start), TUNED: (start, best)} if best != start else {TUNED: (start, best)}
        plan = confirmation_plan(file, setups, levels, confirming_games)
        tables = run_sweep(plan, checkpoints, progress=progress)
        summary = {"best": {name: best.settings[name] for name in ranges}, "search_games": search.spent}
        arena = Arena(setups, checkpoints, fingerprints=plan.fingerprints)
        summary |= _verdict(arena, file, goal, start, best, confirming_games)
        extras = {
            "trials": search.trials(),
            "profiles": profiles,
            "plateaus": plateaus_of(profiles, ranges, file.margin, arena.most_unseen),
        }
        return Findings(plan, tables | extras, summary)

    return run


def start_search(arena: Arena, file: Tuning, start: Bot, ranges: Mapping[str, Param], goal: Goal) -> Search:
    # A larger budget mostly lengthens the race. A newcomer's first games grow only with its square root.
    first_games = max(math.isqrt(file.games // len(arena.setups)) // 10, _LEAST_FIRST_GAMES)
    return Search(arena, start, ranges, goal, seed=file.seed, first_games=first_games)


def _search(arena: Arena, file: Tuning, start: Bot, ranges: Mapping[str, Param], goal: Goal) -> Search:
    search, budget = start_search(arena, file, start, ranges, goal), int(_SEARCHING * file.games)
    search.explore(min(_TRIALS_A_PARAMETER * len(ranges), _MOST_TRIALS), int(_EXPLORING * file.games))
    games = (budget - search.spent) // _FINALISTS // len(arena.setups)
    for polishes_left in range(_POLISHES, 0, -1):
        search.try_neighbours(budget)
        search.play_off(games >> polishes_left, search.spent + (budget - search.spent) // (polishes_left + 2))
    search.play_off(games, budget)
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
