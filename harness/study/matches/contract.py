"""The contract that every bot must meet."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from harness.bots.baselines import random
from harness.bots.interface import Bot, Strategy
from harness.bots.threshold import LEVELS
from harness.engine.pool import programs_kept
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.game.rules import MAX_DICE, MAX_SEATS, MIN_SEATS, PRESETS, Rules, read_rules
from harness.study.roster.catalog import BotLike, get_bot
from harness.support.errors import BotError
from harness.support.structs import Ints

_SEED = 0
_GAMES_COMPILED, _GAMES_IN_PYTHON = 60, 4  # At each table.
_HOUSE_RULES = (
    "perudo:aces=plain,raises=face-first,calza_reward=bidder-pays",
    "perudo:aces=wild-high,raises=never-lower,loss=difference,calza_by=anyone",
    "perudo:aces=wild-low,palifico_face=one-die,loss=bluff,calza_reward=others-pay",
)


@dataclass(frozen=True)
class Passed:
    promise: str
    games: int


def check(bot: BotLike, *, python: bool = False) -> list[Passed]:
    """Put a bot through the contract. Raises `BotError` at the first promise that it breaks."""
    bot = get_bot(bot).in_python() if python else get_bot(bot)
    with programs_kept():
        return list(_Examiner(bot).promises())


class _Examiner:
    def __init__(self, bot: Bot) -> None:
        self._bot, self._known = bot, dict[Strategy, str]()
        self._is_compiled = not (bot.strategy.python or bot.strategy.command)
        self._games = range(_GAMES_COMPILED if self._is_compiled else _GAMES_IN_PYTHON)
        self._played = 0

    def promises(self) -> Iterator[Passed]:
        bot, steady = self._bot, LEVELS["steady"]
        # `random` leads it into situations that sensible players never reach.
        for rules, seats, dice in itertools.product(
            PRESETS.values(), range(MIN_SEATS, MAX_SEATS + 1), (1, 2, MAX_DICE)
        ):
            for opponent in (bot, steady, random):
                self._play([bot, *[opponent] * (seats - 1)], self._games, rules._replace(dice=dice))
        for name in _HOUSE_RULES:
            self._play([bot, random, bot, steady], self._games, read_rules(name))
        yield self._passed("moves legally and finishes, under every preset, house rule and table size")

        for name, param in bot.declared.items():
            for value in (param.low, param.high):
                self._play([bot(**{name: value}), steady, random], self._games)
        yield self._passed("does so at both ends of each parameter's range")

        bots, games = [bot, steady, bot, steady], range(5 * len(self._games))
        together = self._play(bots, games)
        apart = [self._play(bots, range(game, game + 1)) for game in reversed(games)]
        self._compare(
            bots,
            together,
            np.concatenate(apart[::-1]),
            "depends on the games before it. Keep state in view.memory",
        )
        yield self._passed("plays each game the same, whatever came before")

        if self._is_compiled:
            in_python = self._play([bot.in_python(), *bots[1:]], games[:_GAMES_IN_PYTHON])
            self._compare(
                bots,
                together[:_GAMES_IN_PYTHON],
                in_python,
                "plays differently as plain Python. Look for overflow",
            )
            yield self._passed("plays the same compiled and as plain Python")

    def _play(self, bots: list[Bot], games: range, rules: Rules = PRESETS["perudo"]) -> Ints:
        played = play_games(Table.of(bots, rules, known=self._known), _SEED, games)
        if played.fault:
            raise played.fault
        self._played += len(games)
        return played.outcomes

    def _compare(self, bots: list[Bot], first: Ints, second: Ints, fault: str) -> None:
        for game in np.flatnonzero((first != second).any(axis=1)):
            command = Table.of(bots, Rules(), known=self._known).replay_command(_SEED, int(game))
            raise BotError(f"{self._bot.name} {fault}. To see the game: {command}")

    def _passed(self, promise: str) -> Passed:
        games, self._played = self._played, 0
        return Passed(promise, games)
