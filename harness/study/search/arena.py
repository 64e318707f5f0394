"""Scoring tunes against a pool of opponents."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from harness.bots.interface import Bot, Strategy
from harness.engine.counts import BLOCKS, Counts
from harness.engine.table import Table
from harness.study.experiment.checkpoints import Checkpoints, Request
from harness.study.experiment.fields import seed_after
from harness.study.experiment.setups import Setup, weakness_sign
from harness.study.stats.measures import Numbers, ratio

_SEED_STRIDE = 1_000_003  # Each setup has its own dice, so that the luck of a pool's members averages out.
_GAMES_FOR_CALZAS = (48, 1_200)  # The second only if the first leaves it in doubt.


@dataclass(frozen=True)
class Score:
    """A tune's games at every setup of a pool. Its win rate and its pace are those of the first matchup."""

    wins: Numbers  # Each is [matchup, block].
    games: Numbers
    bids: Numbers
    rounds: Numbers

    @classmethod
    def of(cls, by_matchup: Sequence[Sequence[Counts]]) -> Self:
        def figures(counts: Counts) -> list[Numbers]:
            return [
                counts.wins[:, 0],
                counts.block_games,
                counts.per_block("bids"),
                counts.per_block("rounds"),
            ]

        return cls(*np.stack([np.sum([*map(figures, pool)], axis=0) for pool in by_matchup], axis=1))

    @classmethod
    def empty(cls) -> Self:
        return cls(*np.zeros((4, 1, BLOCKS), np.int64))

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.wins + other.wins,
            self.games + other.games,
            self.bids + other.bids,
            self.rounds + other.rounds,
        )

    @functools.cached_property
    def win_rates(self) -> Numbers:
        """By matchup."""
        return np.asarray(self.wins.sum(axis=1) / self.games.sum(axis=1))

    @property
    def win_rate(self) -> float:
        return float(self.win_rates[0])

    @functools.cached_property
    def pace(self) -> tuple[float, float]:
        """Bids a round, and its standard error."""
        value, se = ratio(self.bids[0], self.rounds[0])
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

    @property
    def matchups(self) -> list[str]:
        return list(dict.fromkeys(setup.seating for setup in self.setups))

    @property
    def weakness_signs(self) -> Numbers:
        return np.array([weakness_sign(matchup) for matchup in self.matchups])

    def score(self, tunes: Sequence[Bot], seed: int, games: Sequence[range]) -> list[Score]:
        """Each tune's score over its own range of games, which it plays at every setup."""
        pools = [[setup for setup in self.setups if setup.seating == matchup] for matchup in self.matchups]
        requests = [
            Request(setup.table(tune, self.fingerprints), seed_after(seed, place * _SEED_STRIDE), own)
            for tune, own in zip(tunes, games, strict=True)
            for pool in pools
            for place, setup in enumerate(pool)
        ]
        counts = iter(self.checkpoints.count(requests, self.advance))
        return [Score.of([[next(counts) for _ in pool] for pool in pools]) for _ in tunes]

    def calza_excess(self, tune: Bot, seed: int, limit: float) -> float:
        """How far over `limit` its share of rounds that end in calza may be, at any table size.

        It plays copies of itself, so that every call is its own.
        """
        rules, excess = self.setups[0].rules, 0.0
        for size in sorted({setup.players for setup in self.setups}) if limit < 1 and rules.calza else ():
            table = Table.of([tune] * size, rules, known=self.fingerprints)
            for games in _GAMES_FOR_CALZAS:
                (counts,) = self.checkpoints.count([Request(table, seed, range(games))], lambda _games: None)
                dudos, se = ratio(counts.per_block("dudos"), counts.per_block("rounds"))
                if abs(1 - dudos - limit) >= 4 * se:
                    break
            excess = max(excess, float(1 - dudos + 2 * se - limit))
        return excess
