"""Playing a range of a table's games, on whichever loop suits its bots."""

from dataclasses import dataclass

import numpy as np

from harness.bots.entry import RAISED
from harness.bots.views import MAX_ROUNDS
from harness.engine import faults
from harness.engine.asking import BAD_ANSWER, ENDLESS
from harness.engine.counts import Counts
from harness.engine.lanes import HANDS, play_in_lanes
from harness.engine.machine import Round
from harness.engine.table import Table
from harness.engine.turns import LOG_FULL, play_by_turns
from harness.engine.workspace import Workspace, borrowed_workspace
from harness.support.errors import BotError
from harness.support.structs import Ints

MAX_GAMES = 10**11
_USUAL_ROUNDS_A_SEAT = 8


@dataclass(frozen=True)
class Played:
    """Consecutive games. If a bot stopped them, the outcomes are incomplete and the log ends at the fault."""

    outcomes: Ints  # [game, WINNER or TALLY]
    log: list[Round]
    fault: BotError | None


def count_games(table: Table, seed: int, games: range) -> Counts:
    played = play_games(table, seed, games)
    if played.fault:
        raise played.fault
    return Counts.of_outcomes(played.outcomes, games.start, table.seats, len(table.orders))


def play_games(table: Table, seed: int, games: range, *, logged: bool = False) -> Played:
    outcomes = np.empty((len(games), 2), np.int64)
    with borrowed_workspace() as workspace:
        arguments = (*workspace.lay(table), table.orders, seed, games.start, outcomes)

        def run() -> tuple[int, list[Round]]:
            if not logged and all(bot.is_table for bot in table.bots):
                return play_in_lanes(*arguments, workspace.lanes, HANDS), []
            capacity = len(games) * table.seats * _USUAL_ROUNDS_A_SEAT if logged else 1
            while True:
                log = Round.array(capacity)
                status, rounds = play_by_turns(*arguments, workspace.views, log)
                if status != LOG_FULL:
                    return status, log[: rounds if logged else 0]
                capacity *= 4

        try:
            status, log = faults.watched(table, workspace, run)
        except faults.StuckError:
            raise faults.fault(table, workspace, None, _replay_advice(table, workspace, seed)) from None
        return Played(outcomes, log, _explain(status, table, workspace, seed))


def _explain(status: int, table: Table, workspace: Workspace, seed: int) -> BotError | None:
    desk = workspace.desk
    if status == ENDLESS:
        names = ", ".join(dict.fromkeys(bot.name for bot in table.bots))
        return BotError(
            f"a game of {names} had not ended after {MAX_ROUNDS} rounds, kept going by right calzas."
            + _replay_advice(table, workspace, seed)
        )
    if status != BAD_ANSWER:
        return None
    bot = table.bots[desk.entrant]
    what = faults.describe_answer(table, workspace)
    if desk.answer == RAISED and not bot.is_narrow and not bot.strategy.python:
        # Compiled exceptions carry no line. The bot's memory matters, so the whole game is played again.
        in_python = table.with_python(desk.entrant)
        with borrowed_workspace() as second:
            outcomes = np.empty((1, 2), np.int64)
            arguments = (*second.lay(in_python), table.orders, seed, desk.game, outcomes)
            if play_by_turns(*arguments, second.views, Round.array(1))[0] == BAD_ANSWER:
                what = faults.describe_answer(in_python, second)
    return faults.fault(table, workspace, what, _replay_advice(table, workspace, seed))


def _replay_advice(table: Table, workspace: Workspace, seed: int) -> str:
    return f" To see the game: {table.replay_command(seed, workspace.desk.game)}"
