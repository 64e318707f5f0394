"""What a search is after, and the limits that its tunes must keep."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from harness.study.stats.measures import Numbers


@dataclass(frozen=True)
class Goal:
    # Of the win rates by matchup. Lower is better, it is at most 1, and it changes no faster than they do.
    loss: Callable[[Numbers], float]
    max_calza_share: float = 1.0
    min_bids_per_round: float = 0.0
    max_bids_per_round: float = math.inf

    def pace_missed_by(self, pace: float, slack: float = 0.0) -> float:
        return max(self.min_bids_per_round - pace + slack, pace + slack - self.max_bids_per_round, 0.0)


def too_many_calzas(name: str, limit: float) -> str:
    return (
        f"the tunes of {name} that would do may end over {limit:.0%} of their rounds with calza. "
        "Search other parameters, or allow that with max_calza_share = 1."
    )
