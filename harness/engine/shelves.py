"""Room for the lookups of one table's narrow bots. A lookup outlasts its table, for the next to use."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from harness.engine.asking import UNKNOWN, bid_stride, lookup_size, situation
from harness.engine.table import Table
from harness.game import odds
from harness.game.rules import MAX_SEATS, MAX_TOTAL, Rules

_SHELF_BYTES = lookup_size(Rules(), MAX_SEATS)
_BYTES_AN_UNSEEN = situation(0, 1, False, False)


class _Label(NamedTuple):
    """Lookups of one `kind` hold the same moves wherever their `steps` are equal."""

    kind: object
    steps: list[tuple[float, ...]]  # By the number of unseen dice.


class Shelves:
    def __init__(self) -> None:
        self.lookups = np.zeros(MAX_SEATS * _SHELF_BYTES, np.uint8)
        self._labels: list[_Label | None] = [None] * MAX_SEATS

    def arrange(self, table: Table) -> list[int]:
        """Where each entrant's lookup starts, if it has one. New ones replace those that are not needed."""
        labels = [_label(table, entrant) for entrant in range(table.seats)]
        for label in labels:
            if label and label not in self._labels:
                self._relabel(label, labels, table)
        return [self._labels.index(label) * _SHELF_BYTES if label else 0 for label in labels]

    def _relabel(self, label: _Label, needed: Sequence[_Label | None], table: Table) -> None:
        shelf, old = next(
            (shelf, old) for shelf, old in enumerate(self._labels) if old is None or old not in needed
        )
        self._labels[shelf] = label
        lookup = self.lookups[shelf * _SHELF_BYTES :][: lookup_size(table.rules, table.seats)]
        if old and old.kind == label.kind:
            stride = bid_stride(table.rules, table.seats)
            by_unseen = lookup.reshape(-1, stride // _BYTES_AN_UNSEEN, _BYTES_AN_UNSEEN).swapaxes(0, 1)
            for part, before, after in zip(by_unseen, old.steps, label.steps, strict=False):
                if before != after:
                    part[:] = UNKNOWN
        elif old:
            lookup[:] = UNKNOWN


def _label(table: Table, entrant: int) -> _Label | None:
    bot = table.bots[entrant]
    if not bot.is_narrow:
        return None
    # A user's `threshold_on` is unchecked, so counts never rest on it.
    params = bot.strategy.params.values() if bot.strategy.is_builtin else [None] * len(bot.values)
    steps = map(_steps, bot.values, (param and param.threshold_on for param in params))
    return _Label((table.fingerprints[entrant], table.rules, table.seats), [*zip(*steps, strict=True)])


@lru_cache(4096)
def _steps(value: float, threshold_on: str | None) -> list[float]:
    """Few odds occur with each number of unseen dice. Thresholds between the same two of them play alike."""
    if not threshold_on:
        return [value] * (MAX_TOTAL + 1)
    table = odds.TABLES[threshold_on]
    return list(((table > value).sum(axis=(0, 2)) + (table >= value).sum(axis=(0, 2))).tolist())
