"""The memory that one worker plays in, kept between batches so that lookup tables stay filled."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from harness.bots.entry import Entry, entry_of
from harness.bots.views import FullView
from harness.engine.asking import UNKNOWN, Desk, Player, table_size
from harness.engine.lanes import Lanes
from harness.engine.table import Table
from harness.game.rules import MAX_SEATS, Rules
from harness.support.structs import Bytes

_SLOT_BYTES = table_size(Rules(), MAX_SEATS)


class Workspace:
    def __init__(self) -> None:
        self.desk = Desk.new()
        self.lanes = Lanes.new()
        self.entries: list[Entry] = []
        self._tables = np.zeros(MAX_SEATS * _SLOT_BYTES, np.uint8)
        self._owners: list[object] = [None] * MAX_SEATS

    @cached_property
    def views(self) -> list[FullView]:
        return FullView.array(MAX_SEATS)

    def lay(self, table: Table) -> tuple[Rules, Desk, list[Player], Bytes]:
        """The arguments with which every kernel starts: rules, desk, players and lookup tables."""
        self.entries = [entry_of(*each) for each in zip(table.bots, table.fingerprints, strict=True)]
        owners = [
            (fingerprint, bot.values, table.rules, table.seats) if bot.is_narrow else None
            for bot, fingerprint in zip(table.bots, table.fingerprints, strict=True)
        ]
        players = Player.array(table.seats)
        for player, bot, entry, owner in zip(players, table.bots, self.entries, owners, strict=True):
            for index, (value, param) in enumerate(
                zip(bot.values, bot.strategy.params.values(), strict=True)
            ):
                player.params.view(np.int64 if param.whole else np.float64)[index] = value
            player.address, player.is_narrow = entry.address, bot.is_narrow
            player.bluff, player.blunder = bot.bluff, bot.blunder
            if owner is not None:
                player.table_start = self._shelve(owner, owners, table_size(table.rules, table.seats))
        return table.rules, self.desk, players, self._tables

    def _shelve(self, owner: object, needed: list[Any], size: int) -> int:
        """Where `owner`'s lookup table starts. A new one replaces a table that is not needed now."""
        if owner not in self._owners:
            slot = next(slot for slot, old in enumerate(self._owners) if old is None or old not in needed)
            if self._owners[slot] is not None:
                self._tables[slot * _SLOT_BYTES :][:size] = UNKNOWN
            self._owners[slot] = owner
        return self._owners.index(owner) * _SLOT_BYTES


_idle: list[Workspace] = []


@contextmanager
def borrowed_workspace() -> Iterator[Workspace]:
    """A workspace for this thread alone. One that an error or an interrupt left mid-game is dropped."""
    try:
        workspace = _idle.pop()
    except IndexError:
        workspace = Workspace()
    yield workspace
    _idle.append(workspace)
