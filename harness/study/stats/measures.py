"""Win rates and the pace of play, each with its standard error."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from harness.engine.counts import EVENTS, Counts
from harness.support.structs import Floats

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
Numbers = NDArray[Any]

# Each measure of pace is one count over another.
PACE = {
    "rounds_per_game": ("rounds", "games"),
    "bids_per_round": ("bids", "rounds"),
    "dudo_share_of_calls": ("dudos", "rounds"),
    "right_share_of_dudos": ("right_dudos", "dudos"),
    "exact_share_of_dudos": ("exact_dudos", "dudos"),
    "right_share_of_calzas": ("right_calzas", "calzas"),
}


def proportion(wins: Any, games: Any) -> dict[str, Floats]:
    """`win_rate`, its binomial `se`, and the 95% Wilson interval from `ci_low` to `ci_high`."""
    rate = np.asarray(wins / games)
    variance, pull = rate * (1 - rate) / games, Z**2 / games
    centre, reach = (rate + pull / 2) / (1 + pull), Z * np.sqrt(variance + pull / games / 4) / (1 + pull)
    low, high = np.clip(centre - reach, 0, rate), np.clip(centre + reach, rate, 1)
    return {"win_rate": rate, "se": np.sqrt(variance), "ci_low": low, "ci_high": high}


def ratio(above: Numbers, below: Numbers) -> tuple[Floats, Floats]:
    """The ratio of two sums over independent blocks (the last axis), and its standard error.

    NaN stands for what too few blocks leave unknown.
    """
    blocks, total = np.count_nonzero(below, axis=-1), below.sum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = above.sum(axis=-1) / total
        scatter = ((above - np.expand_dims(value, -1) * below) ** 2).sum(axis=-1)
        return value, np.where(blocks > 1, np.sqrt(scatter * blocks / (blocks - 1)) / total, np.nan)


@dataclass(frozen=True)
class Sample:
    """Tables of one size that played the same games. Exact answers are one block of one expected game."""

    wins: Numbers  # [table, entrant, block]
    events: Numbers  # [table, event, block]
    is_exact: bool = False

    @classmethod
    def of_counts(cls, counts: list[Counts]) -> Self:
        return cls(np.array([each.wins.T for each in counts]), np.array([each.events.T for each in counts]))

    @classmethod
    def of_expectations(cls, expected: Floats) -> Self:
        """From [table]: each entrant's chance to win, then the expected `EVENTS`."""
        return cls(expected[:, : -len(EVENTS), None], expected[:, -len(EVENTS) :, None], is_exact=True)

    @property
    def block_games(self) -> Numbers:
        return np.ones(1) if self.is_exact else np.asarray(self.wins[0].sum(axis=0))

    def win_rates(self) -> dict[str, Floats]:
        """The columns of `proportion`, each [table, entrant]."""
        wins = self.wins.sum(axis=-1)
        if self.is_exact:
            return {"win_rate": wins, "se": np.zeros_like(wins), "ci_low": wins, "ci_high": wins}
        return proportion(wins, self.block_games.sum())

    def pace(self) -> dict[str, Floats]:
        """Each of `PACE` by table, and its standard error under the same name with `_se`."""
        counts = {event: self.events[:, index] for index, event in enumerate(EVENTS)}
        counts["games"] = np.broadcast_to(self.block_games, counts["rounds"].shape)
        calzas = counts["rounds"] - counts["dudos"]
        counts["calzas"] = np.where(calzas > 1e-9, calzas, 0)  # Exact answers leave rounding error here.
        columns = {}
        for name, (above, below) in PACE.items():
            value, se = ratio(counts[above], counts[below])
            columns[name], columns[f"{name}_se"] = value, np.zeros_like(value) if self.is_exact else se
        return columns
