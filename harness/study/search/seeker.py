"""Finding the settings of one level of a ladder."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from harness.bots.interface import Bot, Param
from harness.bots.network.policy import is_network
from harness.study.experiment.fields import games_for
from harness.study.search.arena import Arena
from harness.study.search.files import Ladder
from harness.study.search.goal import Goal, too_many_calzas
from harness.study.search.race import Search
from harness.study.search.temperature import CORRECTIONS, GAMES_A_POINT, POINTS, TEMPERATURE, Curve
from harness.study.stats.measures import proportion
from harness.support.errors import PerudoError
from harness.support.progress import progress_bar
from harness.support.text import with_error

# As shares of the tolerance. With both, a level misses on fresh seeds a few times in a thousand at most.
ERROR, _GOOD_ENOUGH = 1 / 6, 1 / 3
FIRST_GAMES = 400
_ATTEMPTS, _TRIALS_A_PARAMETER = 8, 32


class Level(NamedTuple):
    name: str
    target: float
    base: Bot
    ranges: Mapping[str, Param]


@dataclass
class Seeker:
    file: Ladder
    arena: Arena
    budget: int  # For each level.
    progress: bool
    curves: dict[tuple[Bot, Param], Curve] = field(default_factory=dict)
    races: dict[str, Search] = field(default_factory=dict)

    def find(self, level: Level) -> Bot:
        games = math.ceil(level.target * (1 - level.target) / (ERROR * self.file.tolerance) ** 2)
        if is_network(level.base) and list(level.ranges) == [TEMPERATURE]:
            return self._follow_curve(level, games)
        with self._showing(level.name, self.budget):
            return self._race(level, games)

    def trials(self) -> pd.DataFrame:
        races = [search.trials().assign(level=name) for name, search in self.races.items()]
        return pd.concat([*races, *(curve.trials() for curve in self.curves.values())])

    @contextmanager
    def _showing(self, label: str, games: int) -> Iterator[None]:
        quiet = self.arena.advance
        with progress_bar(label, games, shown=self.progress) as bar:
            self.arena.advance = bar.update
            yield
        self.arena.advance = quiet

    def _follow_curve(self, level: Level, games: int) -> Bot:
        if (key := (level.base, level.ranges[TEMPERATURE])) not in self.curves:
            with self._showing("curve", POINTS * min(games, GAMES_A_POINT)):
                self.curves[key] = Curve(self.arena, *key, self.file.seed, min(games, GAMES_A_POINT))
        with self._showing(level.name, math.ceil(sum(CORRECTIONS) * games)):
            tune, miss = self.curves[key].find(level.name, level.target, games)
        if miss > self.file.tolerance:
            raise self._unreachable(level, self.curves[key].ends(), tune)
        if self.arena.calza_excess(tune, self.file.seed, self.file.max_calza_share):
            raise PerudoError(too_many_calzas(level.base.name, self.file.max_calza_share))
        return tune

    def _search(self, level: Level, loss: Callable[[float], float]) -> Search:
        goal = Goal(lambda rates: loss(rates[0]), self.file.max_calza_share)
        first_games = math.ceil(FIRST_GAMES / len(self.arena.setups))
        return Search(
            self.arena, level.base, level.ranges, goal, seed=self.file.seed, first_games=first_games
        )

    def _race(self, level: Level, games: int) -> Bot:
        search = self.races[level.name] = self._search(level, lambda rate: abs(rate - level.target))
        budget, tolerance, each = self.budget, self.file.tolerance, math.ceil(games / len(self.arena.setups))
        for attempt in range(1, _ATTEMPTS + 1):
            search.explore(_TRIALS_A_PARAMETER * len(level.ranges), budget - games)
            if search.leader.loss - 3 * search.leader.se <= tolerance:
                allowed = max(budget * attempt // _ATTEMPTS, min(search.spent + games, budget))
                search.play_off(each, allowed, _GOOD_ENOUGH * tolerance)
            if search.leader.games >= each and search.leader.loss <= _GOOD_ENOUGH * tolerance:
                break
        search.check_limits()
        if search.leader.loss > tolerance:
            extremes = [self._search(level, loss) for loss in (lambda rate: rate, lambda rate: 1 - rate)]
            for extreme in extremes:
                extreme.explore(2 * _TRIALS_A_PARAMETER * len(level.ranges), search.spent)
            raise self._unreachable(level, [extreme.leader.tune for extreme in extremes], search.leader.tune)
        return search.leader.tune

    def _unreachable(self, level: Level, extremes: list[Bot], nearest: Bot) -> PerudoError:
        each = math.ceil(games_for(self.file.tolerance / 3) / len(self.arena.setups))
        scores = self.arena.score([*extremes, nearest], self.file.fresh_seed(1), [range(each)] * 3)
        rates, games = [score.win_rate for score in scores], each * len(self.arena.setups)
        low, high, near = (
            with_error(rate, float(proportion(rate * games, games)["se"]), 3)
            for rate in (min(rates), max(rates), rates[-1])
        )
        steps = "Strength moves in steps, and none lands on it. " * (min(rates) < level.target < max(rates))
        return PerudoError(
            f"{level.name}'s target of {level.target:g} was not reached. By tuning {level.base.name}, the "
            f"reachable range is about {low} to {high}, and the nearest found was {near}. "
            f"{steps}Change the target, the bot or its parameters."
        )
