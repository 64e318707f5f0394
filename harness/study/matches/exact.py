"""Solving one table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from harness.engine.exact.solve import solve
from harness.engine.workers import Workers
from harness.game.rules import RulesLike
from harness.study.matches.standings import Order, Standings, standings_of
from harness.study.roster.catalog import BotLike, table_of
from harness.study.stats.measures import Sample

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Opener:
    opener: int  # A position in the list of bots, from 0.
    win_rates: tuple[float, ...]


@dataclass(frozen=True)
class Exact(Standings):
    by_opener: tuple[Opener, ...]


def exact(
    bots: Iterable[BotLike],
    *,
    rules: RulesLike | None = None,
    dice: int | None = None,
    seating: str = "all",
    jobs: int | None = None,
    python: bool = False,
    progress: bool = True,
) -> Exact:
    """Work out a table's win rates with no sampling. Every bot must be a lookup."""
    table = table_of(bots, rules, dice, seating, python=python)
    solution = solve(table, Workers(jobs), progress=progress)
    chances = solution.start[:, :, : table.seats]
    orders = (
        Order(tuple(clockwise), None, tuple(rates), (0.0,) * table.seats)
        for clockwise, rates in zip(table.orders.tolist(), chances.mean(axis=1).tolist(), strict=True)
    )
    by_opener = tuple(
        Opener(opener, tuple(rates)) for opener, rates in enumerate(chances.mean(axis=0).tolist())
    )
    sample = Sample.of_expectations(solution.expected[None])
    return Exact(**standings_of(table, sample, orders), by_opener=by_opener)


def positions(
    bots: Iterable[BotLike],
    *,
    rules: RulesLike | None = None,
    dice: int | None = None,
    jobs: int | None = None,
    progress: bool = True,
) -> "pd.DataFrame":
    """Each seat's exact chance to win from every position, with the bots clockwise as given.

    The columns are `dice_0`, `dice_1`, ..., `opener`, then `win_0`, `win_1`, ... A position is the start of
    an ordinary round, in which the seats that hold one die, and no others, have had their palifico.
    """
    import pandas as pd  # Slow to import, and the command never needs it.

    table = table_of(bots, rules, dice, "fixed")
    solution = solve(table, Workers(jobs), progress=progress)
    held, chances = pd.DataFrame(solution.dice), pd.DataFrame(solution.chances)
    return held.add_prefix("dice_").assign(opener=solution.openers).join(chances.add_prefix("win_"))
