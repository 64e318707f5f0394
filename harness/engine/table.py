"""A table: who plays, under which rules, in which seats."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from harness.bots.identity import fingerprint
from harness.bots.interface import Bot, Strategy
from harness.game.rules import MAX_SEATS, MIN_SEATS, Rules
from harness.support.errors import InputError
from harness.support.jit import inline
from harness.support.structs import Ints
from harness.support.text import choose, command_line

# Raise this whenever the counts for a seed change. A test of fixed counts guards it.
ENGINE_VERSION = 2
SEATINGS = ("all", "fixed")


@dataclass(frozen=True)
class Table:
    """Bots are "entrants", numbered as given. Each order of the seating puts one in each seat."""

    bots: tuple[Bot, ...]
    fingerprints: tuple[str, ...]  # Of each bot's code, when the table was made.
    rules: Rules
    seating: str = "fixed"

    @classmethod
    def of(
        cls,
        bots: Sequence[Bot],
        rules: Rules,
        seating: str = "fixed",
        known: dict[Strategy, str] | None = None,
    ) -> Self:
        """Pass one `known` dict for many tables, so that each strategy is fingerprinted once."""
        if not MIN_SEATS <= len(bots) <= MAX_SEATS:
            raise InputError(f"a table seats {MIN_SEATS} to {MAX_SEATS} players, not {len(bots)}.")
        known = {} if known is None else known
        known.update({each: fingerprint(each) for each in {bot.strategy for bot in bots} - known.keys()})
        fingerprints = tuple(known[bot.strategy] for bot in bots)
        return cls(tuple(bots), fingerprints, rules, choose(seating, SEATINGS, "seating"))

    @property
    def seats(self) -> int:
        return len(self.bots)

    @property
    def orders(self) -> Ints:
        """[order, seat]: the entrant. Entrant 0 keeps seat 0, since rotating a table changes nothing."""
        return _all_orders(self.seats)[: 1 if self.seating == "fixed" else None]

    @property
    def engine_version(self) -> int:
        """The oldest engine that gave this table the counts that it has now."""
        return ENGINE_VERSION if any(bot.blunder for bot in self.bots) else 1

    def identity(self, entrant: int) -> tuple[object, ...]:
        """Equal for entrants that play alike."""
        bot = self.bots[entrant]
        return self.fingerprints[entrant], bot.values, bot.bluff, bot.blunder

    def with_python(self, entrant: int) -> Self:
        bots = [bot.in_python() if index == entrant else bot for index, bot in enumerate(self.bots)]
        return replace(self, bots=tuple(bots), fingerprints=Table.of(bots, self.rules).fingerprints)

    def replay_command(self, seed: int, game: int) -> str:
        if not all(bot.strategy.is_builtin or bot.source.file for bot in self.bots):
            return (
                f"harness.replay(bots, game={game}, seed={seed}, rules={self.rules.name!r}, "
                f"dice={self.rules.dice}, seating={self.seating!r})"
            )
        words = ["perudo", "replay", *(bot.spec for bot in self.bots), "--game", game, "--seed", seed]
        words += ["--rules", self.rules.name, "--dice", self.rules.dice, "--seating", self.seating]
        words += ["--python"] * any(bot.strategy.python for bot in self.bots)
        return command_line(words)


@cache
def _all_orders(seats: int) -> Ints:
    orders = np.array([(0, *others) for others in itertools.permutations(range(1, seats))])
    # A stride that is coprime to their number, so that a short match samples them evenly too.
    return orders[77 * np.arange(len(orders)) % len(orders)]


@inline
def opener_of(game: int, seats: int) -> int:
    return game % seats


@inline
def order_of(game: int, seats: int, orders: int) -> int:
    """Each order is kept for one full rotation of the opener."""
    return game // seats % orders
