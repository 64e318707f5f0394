"""Finding the temperature of a network that gives a win rate.

Strength falls smoothly as it rises, so one rough curve serves every level, and two corrections finish each.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from harness.bots.interface import Bot, Param
from harness.study.search.arena import Arena
from harness.study.stats.measures import proportion

TEMPERATURE = "temperature"
POINTS = 9
GAMES_A_POINT = 4_000  # At most, over the whole pool.
CORRECTIONS = (0.2, 1.0)  # Each one's share of the games that a level's precision needs.
_LEAST_SLOPE = 0.03  # Win rate for each unit of log temperature. Flatter than this, a step is mostly noise.


class Curve:
    """The win rate against log temperature."""

    def __init__(self, arena: Arena, network: Bot, param: Param, seed: int, games: int) -> None:
        self._arena, self._network, self._param, self._seed = arena, network, param, seed
        self._trials: list[dict[str, Any]] = []
        self._spent = 0
        self._logs = np.linspace(math.log(param.low), math.log(param.high), POINTS)
        rough = [self._measure(log, games, None) for log in self._logs]
        self._rates = optimize.isotonic_regression(rough).x

    def find(self, level: str, target: float, games: int) -> tuple[Bot, float]:
        """The network at the temperature that comes nearest the target, and about how far that misses."""
        log, miss = float(np.interp(target, self._rates, self._logs)), math.inf
        for share in CORRECTIONS:
            slope = max(float(np.interp(log, self._logs, np.gradient(self._rates, self._logs))), _LEAST_SLOPE)
            wanted = log + (target - self._measure(log, int(share * games), level)) / slope
            log = min(max(wanted, self._logs[0]), self._logs[-1])
            miss = abs(wanted - log) * slope
        return self._at(log), miss

    def ends(self) -> list[Bot]:
        return [self._at(self._logs[0]), self._at(self._logs[-1])]

    def trials(self) -> pd.DataFrame:
        """The rough curve's rows have no `level`."""
        return pd.DataFrame(self._trials)

    def _at(self, log: float) -> Bot:
        short = float(f"{math.exp(log):.3g}")
        return self._network(**{TEMPERATURE: min(max(short, self._param.low), self._param.high)})

    def _measure(self, log: float, games: int, level: str | None) -> float:
        tune, each = self._at(log), max(games // len(self._arena.setups), 1)
        (score,) = self._arena.score([tune], self._seed, [range(each)])
        self._trials.append(
            {"trial": len(self._trials), "spent": self._spent, TEMPERATURE: tune.settings[TEMPERATURE]}
            | {"games": each, "win_rate": score.win_rate}
            | {"se": float(proportion(score.wins.sum(), score.games.sum())["se"])}
            | {"bids_per_round": score.pace[0], "level": level}
        )
        self._spent += int(score.games.sum())
        return score.win_rate
