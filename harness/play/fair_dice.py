"""Dice that neither side can steer, and that anyone can derive again from the two seeds."""

import hashlib
import itertools
from dataclasses import dataclass

from harness.game.rules import FACES

_FACE_DIGITS = [str(face) for face in range(1, FACES + 1)]


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True, repr=False)
class FairDice:
    server_seed: str
    client_seed: str

    def die(self, round_number: int, seat: int, index: int) -> int:
        """The first hex digit of the hash that is from 1 to 6. Each is as likely as any other."""
        text = f"{self.server_seed}:{self.client_seed}:{round_number}:{seat}:{index}"
        while True:
            text = sha256(text)
            for digit in filter(_FACE_DIGITS.__contains__, text):
                return int(digit)

    def cup(self, round_number: int, seat: int, held: int) -> tuple[int, ...]:
        return tuple(sorted(self.die(round_number, seat, index) for index in range(held)))

    def roll_for_opening(self, seats: int) -> tuple[list[list[int]], int]:
        """Each seat's rolls in round 0, and who opens. The highest do, and roll again while they tie."""
        rolls: list[list[int]] = [[] for _ in range(seats)]
        tied, attempts = list(range(seats)), itertools.count()
        while len(tied) > 1:
            attempt = next(attempts)
            for seat in tied:
                rolls[seat].append(self.die(0, seat, attempt))
            highest = max(rolls[seat][-1] for seat in tied)
            tied = [seat for seat in tied if rolls[seat][-1] == highest]
        return rolls, tied[0]

    @property
    def bots_key(self) -> int:
        """Seeds the bots' own chances, apart from the dice."""
        return int(sha256(f"{self.server_seed}:{self.client_seed}:bots")[:15], 16)
