"""Playing a range of a table's games, on whichever loop suits its bots and rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.bots.entry import RAISED
from harness.engine import faults
from harness.engine.asking import BAD_ANSWER, ENDLESS, WAITING
from harness.engine.counts import TALLY, Counts
from harness.engine.flight import Flight
from harness.engine.lanes.loop import HANDS, play_in_lanes
from harness.engine.lanes.slips import Slips
from harness.engine.pool import POOL
from harness.engine.runners import Runner
from harness.engine.table import Table
from harness.engine.workspace import Workspace, workspace_for
from harness.game.state import MAX_ROUNDS, Round
from harness.game.switches import switch_values
from harness.support.errors import BotError
from harness.support.structs import Ints

MAX_GAMES = 10**11
_GAMES_IN_FLIGHT = 256  # For runners that answer many questions at once.
_GAMES_REPEATED = 64


@dataclass(frozen=True)
class Played:
    """Consecutive games. If a bot stopped them, only the first few are `finished`."""

    outcomes: Ints  # [game, WINNER or TALLY]
    log: list[Round]  # By game and round, with the round in which a fault came.
    fault: BotError | None

    @property
    def finished(self) -> int:
        return int(np.argmin(np.append(self.outcomes[:, TALLY] != 0, False)))


def count_games(table: Table, seed: int, games: range) -> Counts:
    played = play_games(table, seed, games)
    if played.fault:
        raise played.fault
    return Counts.of_outcomes(played.outcomes, games.start, table.seats, len(table.orders))


def play_games(table: Table, seed: int, games: range, *, logged: bool = False) -> Played:
    with POOL.kept():
        played = _play(table, seed, games, logged=logged)
        if not played.fault and any(bot.strategy.command for bot in table.bots):
            _refuse_unrepeatable(table, seed, games, played)
        return played


def _refuse_unrepeatable(table: Table, seed: int, games: range, played: Played) -> None:
    """Nothing can see into a program, so games are played again: at once, and then ever more rarely."""
    suspects = {
        table.identity(entrant): bot.name
        for entrant, bot in enumerate(table.bots)
        if bot.strategy.command or (bot.strategy.python and not bot.is_narrow)
    }
    POOL.uses.update(suspects.keys())
    if any(POOL.uses[suspect].bit_count() == 1 for suspect in suspects):
        again = _play(table, seed, games[:_GAMES_REPEATED], logged=False).outcomes
        for index in np.flatnonzero((again != played.outcomes[:_GAMES_REPEATED]).any(axis=1)):
            raise BotError(
                f"{' or '.join(suspects.values())} played one game in two ways. Take all chance from each "
                "line's `random` numbers, and keep nothing from one game to the next. "
                f"To see the game: {table.replay_command(seed, games[index])}"
            )


def _play(table: Table, seed: int, games: range, *, logged: bool) -> Played:
    outcomes = np.zeros((len(games), 2), np.int64)
    with workspace_for(table) as workspace:
        if logged or table.rules.calza_by == "anyone" or not all(bot.is_narrow for bot in table.bots):
            is_batched = not all(runner.address for runner in workspace.runners)
            width = min(len(games), _GAMES_IN_FLIGHT) if is_batched else 1
            played = _in_flight(Flight(workspace, seed, games, outcomes, width, logged=logged), logged)
        else:
            played = _in_lanes(workspace, seed, games, outcomes)
        faults.refuse_varying_answers(workspace)
        return played


def _in_lanes(workspace: Workspace, seed: int, games: range, outcomes: Ints) -> Played:
    table = workspace.table
    slips = None if all(bot.is_lookup for bot in table.bots) else Slips.new()
    arguments = workspace.seated, workspace.lookups, table.orders, seed, games.start, outcomes
    status = faults.watched(
        workspace,
        lambda: play_in_lanes(*arguments, switch_values(table.rules), workspace.lanes, slips, HANDS),
        seed,
    )
    return Played(outcomes, Round.array(0), explain(status, workspace, seed))


def _in_flight(flight: Flight, logged: bool) -> Played:
    status = faults.watched(flight.workspace, lambda: fly(flight), flight.seed)
    unfinished = [np.array([flight.asked_slot.game.round])] * (logged and status == BAD_ANSWER)
    log: Any = np.concatenate([Round.array(0), *flight.log, *unfinished], dtype=Round.layout)
    if len(flight.slots) > 1:
        log = log[np.argsort(log["game"], kind="stable")]
    return Played(flight.outcomes, log, explain(status, flight.workspace, flight.seed, flight))


def fly(flight: Flight) -> int:
    """Advance, with runners answering for their bots, until only the caller's own agents are waited for."""
    outside: dict[Runner, list[int]] = {}
    for entrant, runner in enumerate(flight.workspace.runners):
        if not runner.address and not runner.bot.strategy.is_outside:
            outside.setdefault(runner, []).append(entrant)
    while (status := flight.advance()) == WAITING:
        waiting = {runner: np.concatenate([*map(flight.waiting_for, own)]) for runner, own in outside.items()}
        if not any(map(len, waiting.values())):
            break
        for runner, slots in waiting.items():
            if len(slots):
                runner.answer(flight, slots)
    return status


def explain(status: int, workspace: Workspace, seed: int, flight: Flight | None = None) -> BotError | None:
    table, question = workspace.table, workspace.seated.question
    if status == ENDLESS:
        names = ", ".join(dict.fromkeys(bot.name for bot in table.bots))
        return BotError(
            f"a game of {names} had not ended after {MAX_ROUNDS} rounds, kept going by right calzas."
            + faults.replay_advice(workspace, seed)
        )
    if status != BAD_ANSWER:
        return None
    view = flight.asked_view if flight else workspace.asked_view
    what = faults.describe_answer(workspace, view)
    if what is None and question.answer == RAISED:
        # Compiled exceptions carry no line. The bot's memory matters, so the whole game is played again.
        with workspace_for(table.with_python(question.entrant)) as second:
            games = range(question.game, question.game + 1)
            again = Flight(second, seed, games, np.zeros((1, 2), np.int64), 1, logged=False)
            if faults.watched(second, lambda: fly(again), seed) == BAD_ANSWER:
                what = faults.describe_answer(second, view)
    return faults.fault(workspace, what or "raised an exception", view, seed)
