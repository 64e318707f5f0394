"""Cutting games into batches of about a tenth of a second, and playing them on the workers."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.engine.counts import Counts
from harness.engine.simulate import count_games
from harness.engine.table import Table
from harness.engine.workers import Workers

# Long enough to dwarf the overhead; short enough to answer Ctrl-C, which cannot interrupt a kernel.
_LONGEST_SECONDS = 0.1
_SHORTEST_SECONDS = 0.01
_PROGRAMS_SECONDS = (0.5, 2.0)  # A program is fast only with many games in flight.
_MOST_GAMES = 2**18
_MOST_BATCHES_A_TASK = 32
_PROBE_GAMES = 16


class Batch(NamedTuple):
    owner: int  # The caller's own number for what these games belong to.
    table: Table
    seed: int
    games: range


def play_batches(wanted: Sequence[Batch], workers: Workers) -> Iterator[tuple[int, range, Counts]]:
    """Play all that is wanted. Yield the owner, the games and their counts, in pieces and in any order."""
    strategies = {bot.strategy for batch in wanted for bot in batch.table.bots}
    workers.share(strategies)
    holds_gil = any(strategy.holds_gil for strategy in strategies)
    kinds = {batch.owner: _kind(batch.table) for batch in wanted}
    for results in workers.map(_play_task, _tasks(wanted, workers), holds_gil=holds_gil):
        for owner, games, counts, seconds in results:
            # A few games, such as a remainder, mostly measure the overhead.
            known = workers.seconds_a_game.get(kinds[owner])
            if known is None or seconds > _SHORTEST_SECONDS or seconds / len(games) < known:
                workers.seconds_a_game[kinds[owner]] = seconds / len(games)
            yield owner, games, counts


def _kind(table: Table) -> object:
    """Equal for tables that play at about the same pace."""
    return table.fingerprints, table.rules, all(bot.is_lookup for bot in table.bots)


def _tasks(wanted: Sequence[Batch], workers: Workers) -> Iterator[tuple[list[Batch]]]:
    games_left = sum(len(batch.games) for batch in wanted)
    task: list[Batch] = []
    filled = 0.0
    for batch in wanted:
        games, kind = batch.games, _kind(batch.table)
        has_program = any(bot.strategy.command for bot in batch.table.bots)
        shortest, longest = _PROGRAMS_SECONDS if has_program else (_SHORTEST_SECONDS, _LONGEST_SECONDS)
        while games:
            pace = workers.seconds_a_game.get(kind, longest / _PROBE_GAMES)
            # Tasks shrink towards the end, so that the workers finish together.
            length = min(max(games_left * pace / (2 * workers.count), shortest), longest)
            size = min(max(int(length / pace), 1), _MOST_GAMES, len(games))
            task.append(batch._replace(games=games[:size]))
            games, games_left, filled = games[size:], games_left - size, filled + size * pace
            if games or filled >= length or len(task) == _MOST_BATCHES_A_TASK:
                yield (task,)
                task, filled = [], 0.0
    if task:
        yield (task,)


def _play_task(batches: list[Batch]) -> list[tuple[int, range, Counts, float]]:
    results = []
    for owner, table, seed, games in batches:
        started = time.perf_counter()
        counts = count_games(table, seed, games)
        results.append((owner, games, counts, time.perf_counter() - started))
    return results
