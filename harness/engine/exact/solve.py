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
from harness.engine.workspace import workspace_for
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
Contestants = tuple[tuple[int, int], ...]
SolvedRounds = dict[tuple[Setting, Contestants], tuple[Floats, float]]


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
    if table.rules.calza and table.rules.calza_by == "anyone" and table.seats > 2:
        raise InputError(
            "with calza_by=anyone every player answers each bid, which the solver cannot follow. "
            "Sample it with `perudo match`."
        )
    for bot in table.bots:
        if not bot.is_lookup:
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
    at_start = held == starting_position(chain.rules, table.seats, 0).held
    start = []
    for order, lineup in zip(table.orders, lineups, strict=True):
        seat_of = np.argsort(order)
        by_opener = root_values[lineup][at_start][seat_of]
        start.append(np.hstack([by_opener[:, seat_of], by_opener[:, table.seats :]]))
    dice = np.column_stack([packed.get(held, seat) for seat in range(table.seats)])
    return Solution(np.array(start), dice, openers, root_values[lineups[0]][:, : table.seats])


def _rounds_of(chain: Chain, lineup: tuple[int, ...]) -> list[tuple[Setting, Contestants] | None]:
    """A key for each of the chain's rounds, or None where the game is over."""
    keys: list[tuple[Setting, Contestants] | None] = []
    for held, opener, palifico in chain.rounds.tolist():
        seats = [(opener + turn) % chain.seats for turn in range(chain.seats)]
        contestants = tuple((lineup[seat], dice) for seat in seats if (dice := packed.get(held, seat)))
        calza_allowed = moves.round_allows_calza(chain.rules, palifico, len(contestants))
        setting = Setting(packed.total(held), bool(palifico), calza_allowed)
        keys.append((setting, contestants) if len(contestants) > 1 else None)
    return keys


def _solve_rounds(
    table: Table, keys: list[tuple[Setting, Contestants]], workers: Workers, progress: bool
) -> SolvedRounds:
    groups: dict[Setting, list[Contestants]] = defaultdict(list)
    for setting, contestants in dict.fromkeys(keys):
        groups[setting].append(contestants)
    effort = {setting: sum(_effort(setting, each) for each in groups[setting]) for setting in groups}
    # The longest go first, so that the workers finish together.
    tasks = [(table, setting, groups[setting]) for setting in sorted(groups, key=lambda each: -effort[each])]
    solved: SolvedRounds = {}
    with progress_bar("solving", sum(effort.values()), unit=None, shown=progress) as bar:
        for part in workers.map(_solve_group, tasks):
            solved |= part
            bar.update(effort[next(iter(part))[0]])
    return solved


def _effort(setting: Setting, contestants: Contestants) -> int:
    """A rough guess at the size of a round's tree."""
    cups = math.prod(int(FIRST_CUP[dice + 1] - FIRST_CUP[dice]) for _, dice in contestants)
    return 1 if setting.palifico else math.isqrt(cups)


def _solve_group(table: Table, setting: Setting, group: list[Contestants]) -> SolvedRounds:
    sets, walk, solved = cup_sets.CupSets.new(), Walk.new(), {}
    with workspace_for(table) as workspace:
        seated = workspace.seated

        def attempt(contestants: Contestants) -> int:
            walk.endings[:] = walk.expected_bids = 0
            arguments = seated, workspace.lookups, sets, walk, np.array(contestants)
            return faults.watched(workspace, lambda: walk_round(*arguments))

        cup_sets.reset(sets, seated.rules, *setting)
        for contestants in group:
            if (status := attempt(contestants)) == cup_sets.FULL:
                cup_sets.reset(sets, seated.rules, *setting)
                status = attempt(contestants)
            if status == cup_sets.FULL:
                raise InputError("these bots tell too many cups apart to solve. Sample with `perudo match`.")
            if status != SOLVED:
                view = workspace.asked_view
                raise faults.fault(workspace, faults.describe_answer(workspace, view) or "raised", view)
            solved[setting, contestants] = walk.endings.copy(), walk.expected_bids
        faults.refuse_varying_answers(workspace)
    return solved
