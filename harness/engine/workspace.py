"""The memory that one worker plays in, kept between batches so that lookups stay filled."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from harness.bots.views import FullView, NarrowView
from harness.engine.asking import UNKNOWN, Seated, bid_stride
from harness.engine.lanes.columns import Lanes
from harness.engine.programs import Program
from harness.engine.runners import Compiled, PlainPython, Runner
from harness.engine.shelves import Shelves
from harness.engine.table import Table
from harness.game.switches import switches_of


class Workspace:
    table: Table

    def __init__(self) -> None:
        self.seated = Seated.new()
        self.lanes = Lanes.new()
        self._shelves = Shelves()
        self.lookups = self._shelves.lookups
        self.runners: list[Runner] = []
        self._views = FullView.array(0)
        self._views_a_game = 0

    def seat(self, table: Table) -> None:
        """Make `seated` and `lookups` ready for this table's games."""
        self.release()
        self.table, seated, self._views_a_game = table, self.seated, 0
        self.runners = _runners_of(table)
        seated.rules, seated.seats, seated.doubted_count = switches_of(table.rules), table.seats, 0
        seated.bid_stride, seated.question.answer = bid_stride(table.rules, table.seats), UNKNOWN
        starts = self._shelves.arrange(table)
        for player, bot, runner, start in zip(seated.players, table.bots, self.runners, starts, strict=False):
            strategy, params = bot.strategy, player.params
            for index, (value, param) in enumerate(zip(bot.values, strategy.params.values(), strict=True)):
                params.view(np.int64 if param.whole else np.float64)[index] = value
            player.address, player.data = (
                runner.address,
                0 if strategy.data is None else strategy.data.location,
            )
            player.is_narrow, player.is_doubted = bot.is_narrow, not strategy.is_builtin
            player.is_python = strategy.python
            player.bluff, player.blunder, player.view_index = bot.bluff, bot.blunder, -1
            player.lookup_start = start
            if not bot.is_narrow and not strategy.is_outside:
                player.view_index, self._views_a_game = self._views_a_game, self._views_a_game + 1

    def release(self, *, is_sound: bool = True) -> None:
        """Let go of programs' processes. `is_sound` says that none was left in the middle of a question."""
        for runner in self.runners:
            runner.release(is_sound=is_sound)

    def view_numbers(self, entrant: int, slots: Any) -> Any:
        """Where among `views` an entrant's own are, for a slot or an array of them."""
        return slots * self._views_a_game + self.seated.players[entrant].view_index

    def views(self, games: int) -> list[FullView]:
        """The full views for so many games in flight."""
        if len(self._views) < games * self._views_a_game:
            self._views = FullView.sparse_array(games * self._views_a_game)
        return self._views[: games * self._views_a_game]

    @property
    def asked_view(self) -> NarrowView:
        """What the last bot to be called was shown."""
        question = self.seated.question
        if self.seated.players[question.entrant].is_narrow:
            return question.narrow_view
        return self._views[int(self.view_numbers(question.entrant, question.slot))]


def _runners_of(table: Table) -> list[Runner]:
    runners: list[Runner] = []
    programs: dict[str, Runner] = {}
    for bot, fingerprint in zip(table.bots, table.fingerprints, strict=True):
        strategy = bot.strategy
        if strategy.command:
            runners.append(programs.setdefault(fingerprint, Program(bot, fingerprint)))
        else:
            kind = Runner if strategy.is_outside else PlainPython if strategy.python else Compiled
            runners.append(kind(bot, fingerprint))
    return runners


_idle: list[Workspace] = []


@contextmanager
def workspace_for(table: Table) -> Iterator[Workspace]:
    """A workspace for this thread alone. One that an error or an interrupt left mid-game is dropped."""
    try:
        workspace = _idle.pop()
    except IndexError:
        workspace = Workspace()
    workspace.seat(table)
    try:
        yield workspace
    except BaseException:
        workspace.release(is_sound=False)
        raise
    workspace.release()
    _idle.append(workspace)
