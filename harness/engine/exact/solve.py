"""Solving a table: find its distinct rounds, spread them over workers, then solve the chain."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harness.engine import faults
from harness.engine.exact import cup_sets
from harness.engine.exact.chain import Chain, chain_of
from harness.engine.exact.rounds import SOLVED, Walk, walk_round
from harness.engine.table import Table
from harness.engine.workers import Workers
from harness.engine.workspace import borrowed_workspace
from harness.game import moves, packed
from harness.game.cups import FIRST_CUP
from harness.game.position import starting_position
from harness.game.rules import MAX_DICE
from harness.support.errors import InputError
from harness.support.progress import progress_bar
from harness.support.structs import Floats, Ints

# By table size, the most dice a seat that can be solved in a minute or two: in one seat order, and in all.
_MOST_DICE = {5: (5, 4), 6: (3, 2)}


class Setting(NamedTuple):
    """What rounds must have in common to share their sets of cups."""

    total: int
    palifico: bool
    calza_allowed: bool


# The players with dice, from the opener on, as (entrant, dice).
Seating = tuple[tuple[int, int], ...]
SolvedRounds = dict[tuple[Setting, Seating], tuple[Floats, float]]


@dataclass(frozen=True)
class Solution:
    start: Floats  # [order, opening entrant]: each entrant's chance to win, then the expected EVENTS.
    # The rest is for the bots seated clockwise as given.
    dice: Ints  # [position, seat]
    openers: Ints  # [position]
    chances: Floats  # [position, seat]

    @property
    def expected(self) -> Floats:
        """`start`, averaged over the orders and openers."""
        return np.asarray(self.start.mean(axis=(0, 1)))


def check_solvable(table: Table) -> None:
    for bot in table.bots:
        if not bot.is_table:
            reason = "bluffs or blunders by chance" if bot.is_narrow else "can use history and chance"
            raise InputError(
                f"{bot.name} {reason}, so it has no exact answer. Sample it with `perudo match`."
            )
    in_one, in_all = _MOST_DICE.get(table.seats, (MAX_DICE, MAX_DICE))
    most = in_one if len(set(_lineups(table))) == 1 else in_all
    if table.rules.dice > most:
        fewer_orders = "--seating fixed, " if table.rules.dice <= in_one else ""
        raise InputError(
            f"{table.seats} players with {table.rules.dice} dice each have too many ways to bid to solve. "
            f"Use {fewer_orders}--dice {most} or fewer, or `perudo match`."
        )


def _lineups(table: Table) -> list[tuple[int, ...]]:
    """Each seat order, with entrants that play alike standing in for each other."""
    identities = [table.identity(entrant) for entrant in range(table.seats)]
    stand_in = np.array([identities.index(identity) for identity in identities])
    return [tuple(lineup) for lineup in stand_in[table.orders].tolist()]


def solve(table: Table, workers: Workers, *, progress: bool) -> Solution:
    check_solvable(table)
    chain = chain_of(table.rules, table.seats)
    lineups = _lineups(table)
    needed = {lineup: _rounds_of(chain, lineup) for lineup in dict.fromkeys(lineups)}
    solved = _solve_rounds(table, [key for keys in needed.values() for key in keys if key], workers, progress)

    unplayed = np.zeros_like(Walk.new().endings), 0.0
    root_values = {}
    for lineup, keys in needed.items():
        endings, bids = zip(*(solved[key] if key else unplayed for key in keys), strict=True)
        root_values[lineup] = chain.values(np.array(endings), np.array(bids))[: chain.roots].copy()

    held, _, openers, _ = chain.positions[: chain.roots].T
    at_start = held == starting_position(table.rules, table.seats, 0).held
    start = []
    for order, lineup in zip(table.orders, lineups, strict=True):
        seat_of = np.argsort(order)
        by_opener = root_values[lineup][at_start][seat_of]
        start.append(np.hstack([by_opener[:, seat_of], by_opener[:, table.seats :]]))
    dice = np.column_stack([packed.get(held, seat) for seat in range(table.seats)])
    return Solution(np.array(start), dice, openers, root_values[lineups[0]][:, : table.seats])


def _rounds_of(chain: Chain, lineup: tuple[int, ...]) -> list[tuple[Setting, Seating] | None]:
    """A key for each of the chain's rounds, or None where the game is over."""
    keys: list[tuple[Setting, Seating] | None] = []
    for held, opener, palifico in chain.rounds.tolist():
        seats = [(opener + turn) % chain.seats for turn in range(chain.seats)]
        seating = tuple((lineup[seat], dice) for seat in seats if (dice := packed.get(held, seat)))
        calza_allowed = moves.round_allows_calza(chain.rules, palifico, len(seating))
        setting = Setting(packed.total(held), bool(palifico), calza_allowed)
        keys.append((setting, seating) if len(seating) > 1 else None)
    return keys


def _solve_rounds(
    table: Table, keys: list[tuple[Setting, Seating]], workers: Workers, progress: bool
) -> SolvedRounds:
    groups: dict[Setting, list[Seating]] = defaultdict(list)
    for setting, seating in dict.fromkeys(keys):
        groups[setting].append(seating)
    effort = {setting: sum(_effort(setting, each) for each in groups[setting]) for setting in groups}
    # The longest go first, so that the workers finish together.
    tasks = [(table, setting, groups[setting]) for setting in sorted(groups, key=lambda each: -effort[each])]
    solved: SolvedRounds = {}
    with progress_bar("solving", sum(effort.values()), unit=None, shown=progress) as bar:
        for part in workers.map(_solve_group, tasks):
            solved |= part
            bar.update(effort[next(iter(part))[0]])
    return solved


def _effort(setting: Setting, seating: Seating) -> int:
    """A rough guess at the size of a round's tree."""
    cups = math.prod(int(FIRST_CUP[dice + 1] - FIRST_CUP[dice]) for _, dice in seating)
    return 1 if setting.palifico else math.isqrt(cups)


def _solve_group(table: Table, setting: Setting, seatings: list[Seating]) -> SolvedRounds:
    sets, walk, solved = cup_sets.CupSets.new(), Walk.new(), {}
    cup_sets.reset(sets, *setting)
    with borrowed_workspace() as workspace:
        arguments = workspace.lay(table)

        def attempt(seating: Seating) -> int:
            walk.endings[:] = walk.expected_bids = 0
            return faults.watched(
                table, workspace, lambda: walk_round(*arguments, sets, walk, np.array(seating))
            )

        for seating in seatings:
            try:
                if (status := attempt(seating)) == cup_sets.FULL:
                    cup_sets.reset(sets, *setting)
                    status = attempt(seating)
            except faults.StuckError:
                raise faults.fault(table, workspace, None) from None
            if status == cup_sets.FULL:
                raise InputError("these bots tell too many cups apart to solve. Sample with `perudo match`.")
            if status != SOLVED:
                raise faults.fault(table, workspace, faults.describe_answer(table, workspace))
            solved[setting, seating] = walk.endings.copy(), walk.expected_bids
    return solved
