"""What is kept of the games: counts that add, whatever the batches were."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from harness.engine.table import order_of
from harness.game.moves import CALZA, DUDO
from harness.support.jit import inline, kernel
from harness.support.structs import Ints

# Games fall into blocks by their number alone, so tables that share a seed share each block's dice.
# A prime keeps blocks independent of the seat orders.
BLOCKS = 61

# A game's tally packs these into one integer: nine bits each, and the rest for the bids.
EVENTS = ("rounds", "dudos", "right_dudos", "exact_dudos", "right_calzas", "bids")
_ROUNDS, _DUDOS, _RIGHT_DUDOS, _EXACT_DUDOS, _RIGHT_CALZAS, _BIDS = range(len(EVENTS))
_WIDTH = 9

# The columns of a batch's outcomes, which have a row for each game.
WINNER, TALLY = range(2)


@inline
def round_tally(call: int, surplus: int, bids: int) -> int:
    return (
        (1 << _WIDTH * _ROUNDS)
        + ((call == DUDO) << _WIDTH * _DUDOS)
        + ((call == DUDO and surplus < 0) << _WIDTH * _RIGHT_DUDOS)
        + ((call == DUDO and surplus == 0) << _WIDTH * _EXACT_DUDOS)
        + ((call == CALZA and surplus == 0) << _WIDTH * _RIGHT_CALZAS)
        + (bids << _WIDTH * _BIDS)
    )


@inline
def events_in(tally: int, event: int) -> int:
    return tally >> _WIDTH * event & (2**18 - 1 if event == _BIDS else 2**_WIDTH - 1)


@inline
def rounds_in(tally: int) -> int:
    return events_in(tally, _ROUNDS)


@dataclass(frozen=True)
class Counts:
    wins: Ints  # [block, entrant]
    events: Ints  # [block, event]
    order_wins: Ints  # [order, entrant]

    @classmethod
    def empty(cls, seats: int, orders: int) -> Self:
        shapes = (BLOCKS, seats), (BLOCKS, len(EVENTS)), (orders, seats)
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))

    @classmethod
    def of_outcomes(cls, outcomes: Ints, first_game: int, seats: int, orders: int) -> Self:
        counts = cls.empty(seats, orders)
        _add_outcomes(outcomes, first_game, counts.wins, counts.events, counts.order_wins)
        return counts

    @classmethod
    def from_bytes(cls, stored: bytes, seats: int) -> Self:
        wins, events, order_wins = np.split(
            np.frombuffer(stored, "<i8"), [BLOCKS * seats, BLOCKS * (seats + len(EVENTS))]
        )
        return cls(wins.reshape(BLOCKS, -1), events.reshape(BLOCKS, -1), order_wins.reshape(-1, seats))

    def to_bytes(self) -> bytes:
        return b"".join(part.astype("<i8").tobytes() for part in (self.wins, self.events, self.order_wins))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.wins + other.wins, self.events + other.events, self.order_wins + other.order_wins
        )

    @property
    def games(self) -> int:
        return int(self.order_wins.sum())

    @property
    def block_games(self) -> Ints:
        return np.asarray(self.wins.sum(axis=1))

    def per_block(self, event: str) -> Ints:
        return self.events[:, EVENTS.index(event)]


@kernel
def _add_outcomes(outcomes: Ints, first_game: int, wins: Ints, events: Ints, order_wins: Ints) -> None:
    orders, seats = order_wins.shape
    for index in range(len(outcomes)):
        game, winner = first_game + index, outcomes[index, WINNER]
        block = game // seats % BLOCKS
        wins[block, winner] += 1
        order_wins[order_of(game, seats, orders), winner] += 1
        for event in range(len(EVENTS)):
            events[block, event] += events_in(outcomes[index, TALLY], event)
