"""Searching a bot's parameters: Optuna proposes, and a race spends games only on those in contention."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import optuna
import pandas as pd
from optuna.distributions import FloatDistribution
from optuna.samplers import RandomSampler, TPESampler

from harness.bots.interface import Bot, Param
from harness.study.search.arena import Arena, Score
from harness.study.search.goal import Goal, too_many_calzas
from harness.study.search.steps import nudged, tidy, value_at
from harness.study.stats.measures import proportion
from harness.support.errors import PerudoError

_GROWTH = 2  # A promotion multiplies a candidate's games by this.
_CONTENTION = 2  # A candidate contends while it is within this many of its own errors of the leader.
_AT_ONCE = 4  # Fixed, so that the search does not depend on the number of workers.
_BLIND_TRIALS_A_PARAMETER = 16
_WORST_LOSS = 1.0


@dataclass(eq=False)
class Candidate:
    tune: Bot
    found_after: int  # The games that the search had spent.
    calza_excess: float
    score: Score = field(default_factory=Score.empty)
    games: int = 0  # At each setup.
    loss: float = math.inf
    se: float = math.inf
    surely_keeps_limits: bool = False


class Search:
    """Every candidate plays the same games, from game 0 of `seed` on, so that luck largely cancels."""

    def __init__(
        self,
        arena: Arena,
        start: Bot,
        ranges: Mapping[str, Param],
        goal: Goal,
        *,
        seed: int,
        first_games: int,
        spent: int = 0,
    ) -> None:
        self.goal, self.spent = goal, spent
        self._arena, self._start, self._ranges = arena, start, ranges
        self._seed, self._first_games = seed, first_games
        self._candidates: dict[Bot, Candidate] = {}
        self._trials = self._spent_on_newcomers = 0
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        self._blind, self._informed = RandomSampler(seed % 2**32), TPESampler(seed=(seed + 1) % 2**32)
        self._study = optuna.create_study()

    @property
    def leader(self) -> Candidate:
        """The best on a cautious estimate, which a few lucky games cannot earn."""
        return min(
            self._candidates.values(),
            key=lambda each: (not each.surely_keeps_limits, each.loss + _CONTENTION * each.se),
        )

    def allows(self, tune: Bot) -> bool:
        """Whether it was tried, and kept the limits."""
        return tune in self._candidates and float(self._candidates[tune].loss) <= _WORST_LOSS

    def check_limits(self) -> None:
        if self.goal.pace_missed_by(self.leader.score.pace[0]):
            paces = self.trials()["bids_per_round"]
            raise PerudoError(
                f"no tune kept to the limit on pace. Those tried made {paces.min():.2f} to {paces.max():.2f} "
                "bids a round. Loosen the limit."
            )
        if self.leader.calza_excess:
            raise PerudoError(too_many_calzas(self._start.name, self.goal.max_calza_share))

    def explore(self, trials: int, budget: int) -> None:
        """Try so many more proposals, or stop once `budget` games have been spent in all."""
        if not self._candidates and all(
            p.low <= self._start.settings[name] <= p.high for name, p in self._ranges.items()
        ):
            self._enter([self._start])
        for _ in range(0, trials, _AT_ONCE):
            if self._candidates and not self._can_afford(_AT_ONCE * self._first_games, budget):
                return
            asked = [self._ask() for _ in range(_AT_ONCE)]
            tunes = [self._tune_at(trial.params) for trial in asked]
            self._enter(tunes)
            # Racing gets as many games as newcomers do.
            while self._promote_most_promising(min(2 * self._spent_on_newcomers, budget)):
                pass
            for trial, tune in zip(asked, tunes, strict=True):
                self._study.tell(trial, self._candidates[tune].loss)

    def try_neighbours(self, budget: int) -> None:
        """Enter the leader with each parameter nudged, since strength is more jagged than TPE sees."""
        best = self.leader.tune
        tunes = [
            best(**{name: tidy(value, param, self._arena.most_unseen)})
            for name, param in self._ranges.items()
            for value in nudged(best.settings[name], param)
        ]
        if self._can_afford(len(tunes) * self._first_games, budget):
            self._enter(tunes)

    def play_off(self, games: int, budget: int, good_enough: float = -math.inf) -> None:
        """Race those in contention until each has `games`, or the leader has them and is good enough."""
        while self.leader.games < games or self.leader.loss > good_enough:
            if not self._promote_most_promising(budget, games):
                return

    def trials(self) -> pd.DataFrame:
        """A row for each candidate. These figures chose the winner, so they flatter it."""
        return pd.DataFrame(
            {
                "trial": trial,
                "spent": each.found_after,
                **{name: each.tune.settings[name] for name in self._ranges},
                "games": each.games,
                "win_rate": each.score.win_rate,
                "se": each.se,
                "bids_per_round": each.score.pace[0],
            }
            for trial, each in enumerate(self._candidates.values())
        )

    def _ask(self) -> optuna.Trial:
        """Every other proposal is blind: strength has narrow valleys, and TPE settles in a wide one."""
        self._trials += 1
        is_blind = self._trials % 2 or self._trials <= _BLIND_TRIALS_A_PARAMETER * len(self._ranges)
        self._study.sampler = self._blind if is_blind else self._informed
        return self._study.ask(dict.fromkeys(self._ranges, FloatDistribution(0, 1)))

    def _tune_at(self, places: Mapping[str, float]) -> Bot:
        values = {
            name: tidy(value_at(places[name], param), param, self._arena.most_unseen)
            for name, param in self._ranges.items()
        }
        return self._start(**values)

    def _enter(self, tunes: list[Bot]) -> None:
        limit = self.goal.max_calza_share
        new = {
            tune: Candidate(tune, self.spent, self._arena.calza_excess(tune, self._seed, limit))
            for tune in tunes
            if tune not in self._candidates
        }
        self._spent_on_newcomers += self._play(list(new.values()), self._first_games)
        self._candidates |= new

    def _promote_most_promising(self, budget: int, most: float = math.inf) -> bool:
        """Returns whether there was a contender under `most` games, and room in the budget."""
        leader = self.leader
        to_beat = leader.loss if leader.surely_keeps_limits else _WORST_LOSS
        waiting = (
            each
            for each in self._candidates.values()
            if each.games < most and each.loss - _CONTENTION * each.se <= to_beat
        )
        if (chosen := min(waiting, key=lambda each: each.loss - each.se, default=None)) is None:
            return False
        games = int(min(_GROWTH * chosen.games, most))
        return self._can_afford(games - chosen.games, budget) and self._play([chosen], games) > 0

    def _can_afford(self, games: int, budget: int) -> bool:
        return self.spent + games * len(self._arena.setups) <= budget

    def _play(self, candidates: list[Candidate], games: int) -> int:
        """Bring each up to `games`, and return what that cost."""
        before, ranges = self.spent, [range(each.games, games) for each in candidates]
        scores = self._arena.score([each.tune for each in candidates], self._seed, ranges)
        for each, score in zip(candidates, scores, strict=True):
            each.score, each.games = each.score + score, games
            interval = proportion(each.score.wins.sum(axis=1), each.score.games.sum(axis=1))
            each.se = max(interval["ci_high"] - interval["ci_low"]) / 4  # Never 0, unlike the plain error.
            pace, pace_se = each.score.pace
            missed_by = self.goal.pace_missed_by(pace) + each.calza_excess
            each.loss = 2 * _WORST_LOSS + missed_by if missed_by else self.goal.loss(each.score.win_rates)
            each.surely_keeps_limits = not missed_by and not self.goal.pace_missed_by(pace, slack=3 * pace_se)
            self.spent += int(score.games.sum())
        return self.spent - before
