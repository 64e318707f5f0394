"""Games in flight on the turn loop, for callers that answer some seats themselves."""

from typing import Any

import numpy as np

from harness.bots.showing import show_turn
from harness.bots.views import FullView, NarrowView
from harness.engine.asking import LOG_FULL, UNANSWERED
from harness.engine.turns import Slot, play_by_turns
from harness.engine.workspace import Workspace
from harness.game.state import Round
from harness.support.structs import Ints

_LOG_ROUNDS = 4096


class Flight:
    """`width` slots share out `games`. Results go to `outcomes`, and settled rounds to `log` if `logged`."""

    def __init__(
        self, workspace: Workspace, seed: int, games: range, outcomes: Ints, width: int, *, logged: bool
    ) -> None:
        self.workspace, self.seed, self.games, self.outcomes = workspace, seed, games, outcomes
        self.slots: Any = np.asarray(Slot.array(width))
        self.slots["next_game"], self.slots["stop"] = games.start + np.arange(width), games.stop
        self.slots["answer"] = UNANSWERED
        self.log: list[list[Round]] = []  # In pieces. Each game's rounds are in order.
        self._spare_log = Round.array(_LOG_ROUNDS * logged)
        self.views, self._orders = workspace.views(width), workspace.table.orders

    def advance(self) -> int:
        """Play until every slot waits or has finished, or there is a fault. Returns which it was."""
        workspace, status = self.workspace, LOG_FULL
        while status == LOG_FULL:
            status, rounds = play_by_turns(
                workspace.seated,
                workspace.lookups,
                self._orders,
                self.seed,
                self.games.start,
                self.outcomes,
                self.slots,
                self.views,
                self._spare_log,
            )
            if rounds:
                self.log.append(self._spare_log[:rounds].copy())
        return status

    def waiting_for(self, entrant: int) -> Ints:
        return np.flatnonzero(self.slots["entrant"] == entrant)

    @property
    def asked_slot(self) -> Slot:
        """The slot of the latest question."""
        slot: Slot = self.slots[self.workspace.seated.question.slot]
        return slot

    @property
    def asked_view(self) -> NarrowView:
        view = FullView.new()
        show_turn(self.asked_slot.game, view)
        return view
