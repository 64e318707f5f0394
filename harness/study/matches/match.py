"""Playing one table."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from harness.engine.batches import Batch, play_batches
from harness.engine.counts import Counts
from harness.engine.simulate import MAX_GAMES
from harness.engine.table import Table
from harness.engine.workers import Workers
from harness.game.dice import MAX_SEED
from harness.game.rules import RulesLike
from harness.study.matches.standings import Order, Standings, standings_of
from harness.study.roster.catalog import BotLike, table_of
from harness.study.stats.measures import Sample, proportion
from harness.support.files import StrPath
from harness.support.progress import progress_bar
from harness.support.text import check_range


@dataclass(frozen=True)
class Match(Standings):
    games: int
    seed: int


def match(
    bots: Iterable[BotLike],
    *,
    games: int = 100_000,
    seed: int = 0,
    rules: RulesLike | None = None,
    dice: int | None = None,
    seating: str = "all",
    jobs: int | None = None,
    records: StrPath | None = None,
    force: bool = False,
    python: bool = False,
    progress: bool = True,
) -> Match:
    """Play seeded games at one table.

    `seating` is "all" to spread the games over every seat order, or "fixed" to sit clockwise as given.
    `records` is a folder for the games, rounds and moves, and `force` lets them replace others.
    `python` runs users' bots without numba.
    """
    games, seed = check_range("games", games, 1, MAX_GAMES), check_range("seed", seed, 0, MAX_SEED)
    table, workers = table_of(bots, rules, dice, seating, python=python), Workers(jobs)
    pieces: Generator[Counts]
    if records is None:
        pieces = (counts for _, _, counts in play_batches([Batch(0, table, seed, range(games))], workers))
    else:
        from harness.study.matches.records import play_recorded  # pyarrow is slow to import.

        pieces = play_recorded(table, seed, games, Path(records), workers, force=force)
    total = Counts.empty(table.seats, len(table.orders))
    with closing(pieces), progress_bar("playing", games, shown=progress) as bar:
        for counts in pieces:
            total += counts
            bar.update(counts.games)
    return Match(
        **standings_of(table, Sample.of_counts([total]), _orders(table, total)), games=games, seed=seed
    )


def _orders(table: Table, counts: Counts) -> Iterator[Order]:
    for clockwise, wins in zip(table.orders.tolist(), counts.order_wins, strict=True):
        if games := int(wins.sum()):
            rates = proportion(wins, games)
            yield Order(
                tuple(clockwise), games, tuple(rates["win_rate"].tolist()), tuple(rates["se"].tolist())
            )
