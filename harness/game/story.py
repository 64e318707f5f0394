"""A round as plain values, for showing or storing it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from harness.game.cups import CUP_DICE
from harness.game.state import Round, change


class Turn(NamedTuple):
    seat: int
    move: int


class Outcome(NamedTuple):
    matches: int  # The dice that counted for the last bid.
    settled_on: int
    changes: tuple[int, ...]  # In each seat's dice.

    @property
    def change(self) -> int:
        return self.changes[self.settled_on]


@dataclass(frozen=True)
class RoundStory:
    number: int  # From 1.
    opener: int
    palifico: bool
    cups: tuple[tuple[int, ...], ...]  # By seat.
    turns: tuple[Turn, ...]
    outcome: Outcome | None  # None until a call.

    @classmethod
    def of(cls, round_: Round, seats: int) -> Self:
        bids = slice(round_.bid_count)
        turns = [
            Turn(*turn)
            for turn in zip(round_.bidders[bids].tolist(), round_.bids[bids].tolist(), strict=True)
        ]
        changes = tuple(change(round_, seat) for seat in range(seats))
        return cls(
            number=round_.number + 1,
            opener=round_.opener,
            palifico=round_.palifico,
            cups=tuple(CUP_DICE[cup] for cup in round_.cups[:seats]),
            turns=(*turns, Turn(round_.mover, round_.call)) if round_.call else tuple(turns),
            outcome=Outcome(round_.count, round_.settled_on, changes) if round_.call else None,
        )

    @property
    def total(self) -> int:
        return sum(map(len, self.cups))
