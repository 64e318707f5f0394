"""Scoring tunes against a pool of opponents."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from harness.bots.interface import Bot, Strategy
from harness.engine.counts import Counts
from harness.study.experiment.checkpoints import Checkpoints, Request
from harness.study.experiment.setups import Setup
from harness.study.stats.measures import Numbers, ratio


@dataclass(frozen=True)
class Score:
    """A tune's games at every setup of a pool, added up by block."""

    wins: Numbers
    games: Numbers
    bids: Numbers
    rounds: Numbers

    @classmethod
    def of(cls, counts: Counts) -> "Score":
        return cls(
            counts.wins[:, 0], counts.block_games, counts.per_block("bids"), counts.per_block("rounds")
        )

    @classmethod
    def empty(cls) -> "Score":
        return cls.of(Counts.empty(seats=1, orders=1))

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.wins + other.wins,
            self.games + other.games,
            self.bids + other.bids,
            self.rounds + other.rounds,
        )

    @functools.cached_property
    def win_rate(self) -> float:
        return float(self.wins.sum() / self.games.sum())

    @functools.cached_property
    def pace(self) -> tuple[float, float]:
        """Bids a round, and its standard error."""
        value, se = ratio(self.bids, self.rounds)
        return float(value), float(se)


@dataclass
class Arena:
    """Where tunes are scored."""

    setups: Sequence[Setup]
    checkpoints: Checkpoints
    advance: Callable[[int], object] = lambda _games: None
    fingerprints: dict[Strategy, str] = field(default_factory=dict)

    @property
    def most_unseen(self) -> int:
        return max((setup.players - 1) * setup.rules.dice for setup in self.setups)

    def score(self, tunes: Sequence[Bot], seed: int, games: Sequence[range]) -> list[Score]:
        """Each tune's score over its own range of games, which it plays at every setup."""
        requests = [
            Request(setup.table(tune, self.fingerprints), seed, own_games)
            for tune, own_games in zip(tunes, games, strict=True)
            for setup in self.setups
        ]
        counts = self.checkpoints.count(requests, self.advance)
        scores, size = [Score.of(each) for each in counts], len(self.setups)
        return [sum(scores[start : start + size], Score.empty()) for start in range(0, len(scores), size)]
