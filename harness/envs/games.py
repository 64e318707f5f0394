"""Seeded games that wait for agents, each in a slot of the turn loop."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from harness.bots.interface import Bot, Strategy
from harness.bots.network.observing import INPUTS
from harness.bots.views import FullView
from harness.engine import faults
from harness.engine.counts import WINNER
from harness.engine.flight import Flight
from harness.engine.simulate import explain, fly
from harness.engine.table import Table
from harness.engine.workspace import Workspace
from harness.envs.spaces import MOVES, action_count, describe_slots
from harness.support.errors import InputError
from harness.support.structs import Ints


def agent(_view: FullView) -> int:
    raise NotImplementedError("An agent's moves come from the environment's caller.")


AGENT = Bot.of(Strategy(agent, FullView, {}, is_outside=True))


class AgentGames:
    """Agents take the first seat or all. Slot i plays games i, i + width, ... of the match with this seed."""

    def __init__(self, table: Table, width: int) -> None:
        self.table, self.width = table, width
        self.actions = action_count(table.seats * table.rules.dice)
        self._workspace, self._view, self._inputs = Workspace(), FullView.new(), np.zeros(INPUTS, np.int16)
        self._workspace.seat(table)
        self._rows = np.arange(width)
        self.reseed(0)

    def close(self) -> None:
        """End any program that plays here."""
        self._workspace.release()

    def reseed(self, seed: int) -> None:
        outcomes = np.zeros((self.width, 2), np.int64)
        self._flight = Flight(self._workspace, seed, range(0), outcomes, self.width, logged=False)
        self.slots = self._flight.slots

    @property
    def winners(self) -> Ints:
        """Of each slot's last finished game."""
        return self._flight.outcomes[:, WINNER]

    def start(self, is_starting: Any) -> None:
        """Let these slots drop their games, and begin the next when they advance."""
        self.slots["is_playing"][is_starting] = False
        self.slots["stop"][is_starting] = self.slots["next_game"][is_starting] + 1

    def act(self, actions: Any) -> None:
        """Answer for each waiting slot. If any action is refused, nothing changes."""
        actions, is_playing = np.asarray(actions), self.slots["is_playing"]
        if actions.shape != (self.width,) or actions.dtype.kind not in "iu":
            raise InputError(f"give one whole-number action for each of the {self.width:,} environments.")
        known = actions.clip(0, self.actions - 1)
        is_refused = is_playing & ((known != actions) | (self.masks[self._rows, known] == 0))
        if is_refused.any():
            raise InputError(
                f"action {actions[is_refused][0]} is not legal here. Choose one that the mask allows."
            )
        np.copyto(self.slots["answer"], MOVES[known], where=is_playing)

    def advance(self) -> None:
        """Play on until each slot waits for an agent or has ended its game, and describe them."""
        flight, workspace = self._flight, self._workspace
        status = faults.watched(workspace, lambda: fly(flight), flight.seed)
        if fault := explain(status, workspace, flight.seed, flight):
            raise fault
        faults.refuse_varying_answers(workspace)
        workspace.seated.doubted_count = 0
        self.observations = np.zeros((self.width, INPUTS), np.float32)
        self.masks = np.zeros((self.width, self.actions), np.int8)
        describe_slots(self.slots, self._view, self._inputs, self.observations, self.masks)


def check_opponents(opponents: Iterable[Any]) -> list[Any]:
    if isinstance(opponents, str | Bot):
        raise InputError("give the opponents as a list, as in ['steady', 'jumpy'].")
    return list(opponents)
