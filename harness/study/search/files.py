"""The files that `tune` and `calibrate` read."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from harness.bots.interface import Bot, Param
from harness.game.rules import MAX_DICE, Rules
from harness.study.experiment.fields import (
    DEFAULT_MARGIN,
    MAX_LEVELS,
    Choices,
    Dice,
    Games,
    Matchup,
    Players,
    RuleSet,
    Seed,
    seed_after,
)
from harness.study.experiment.loading import Study
from harness.study.experiment.setups import LONE_REFERENCE, MATCHUPS, Setup
from harness.study.roster.catalog import FIELD, Catalog
from harness.study.roster.field import read_references
from harness.study.search.temperature import TEMPERATURE
from harness.study.sweep.confirmation import confirmation_plan
from harness.study.sweep.plan import Plan, check_column_names
from harness.support.documents import Named, Number, Section, Share, between
from harness.support.errors import InputError, reading
from harness.support.text import fold


class Bounds(Section):
    """An end that is left out stays as the bot declares it."""

    low: Number | None = Field(default=None, alias="from")
    high: Number | None = Field(default=None, alias="to")


def _names_as_table(parameters: Any) -> Any:
    names = [parameters] if isinstance(parameters, str) else parameters
    return {str(name): {} for name in names} if isinstance(names, list | tuple) else names


Parameters = Annotated[Named[Bounds], Field(min_length=1), BeforeValidator(_names_as_table)]


def ranges_of(bot: Bot, parameters: Mapping[str, Bounds] | None) -> dict[str, Param]:
    """What to search: by default, each of the bot's own parameters over its declared range."""
    check_column_names(bot)
    if parameters is None and not bot.strategy.params:
        raise InputError(
            f'{bot.name} declares no parameters. Declare some, or search parameters = ["bluff"].'
        )
    ranges = {}
    for key, bounds in (parameters or dict.fromkeys(bot.strategy.params, Bounds())).items():
        with reading("parameters"):
            name = bot.parameter(key)
            param = bot.declared[name]
            low = param.low if bounds.low is None else param.read(name, bounds.low)
            high = param.high if bounds.high is None else param.read(name, bounds.high)
            if low >= high:
                raise InputError(f"{name} needs `from` below `to`. To hold it still, leave it out.")
        ranges[name] = replace(param, low=low, high=high)
    return ranges


class SearchFile(Study):
    rules: RuleSet = Rules()
    dice: Dice = MAX_DICE
    players: Choices[Players] = [4]
    reference: Choices[Any] = [FIELD]
    bot: Any = "threshold"
    parameters: Parameters | None = None
    max_calza_share: Annotated[Number, Field(ge=0, le=1)] = 0.5
    seed: Seed = 1

    @property
    def matchups(self) -> Sequence[str]:
        return [LONE_REFERENCE]

    def fresh_seed(self, number: int) -> int:
        return seed_after(self.seed, number)

    def setups(self, catalog: Catalog, quick: bool = False) -> list[Setup]:
        """In a sweep's order. `quick` leaves out the field's slow members."""
        with reading("reference"):
            references = read_references(self.reference, catalog, quick=quick)
        rules = self.rules._replace(dice=self.dice)
        return [Setup(rules, *each) for each in itertools.product(self.players, self.matchups, references)]

    def confirmation(self, setups: list[Setup], levels: Mapping[str, tuple[Bot, Bot]], games: int) -> Plan:
        return confirmation_plan(self.name, setups, levels, games, self.fresh_seed(1))


class Tuning(SearchFile):
    command = "tune"

    seating: Matchup | None = None
    games: Games = 5_000_000
    margin: Share = DEFAULT_MARGIN
    min_bids_per_round: Number = 0.0
    max_bids_per_round: Number = float("inf")

    @property
    def matchups(self) -> Sequence[str]:
        """Both by default, unless they are the same table of two."""
        return [self.seating] if self.seating else MATCHUPS[: 1 if self.players == [2] else 2]

    @model_validator(mode="after")
    def _check_pace(self) -> Self:
        if self.min_bids_per_round >= self.max_bids_per_round:
            raise InputError("min_bids_per_round must be below max_bids_per_round.")
        return self


class Rung(Section):
    target: Share
    bot: Any = None
    parameters: Parameters | None = None


def _target_as_table(level: Any) -> Any:
    return level if isinstance(level, Mapping) else {"target": level}


class Ladder(SearchFile):
    command = "calibrate"

    tolerance: Annotated[Number, between(0.0005, 0.25)] = 0.01
    games: Games | None = None
    levels: Annotated[
        Named[Annotated[Rung, BeforeValidator(_target_as_table)]], Field(min_length=1, max_length=MAX_LEVELS)
    ]

    @model_validator(mode="after")
    def _check_targets(self) -> Self:
        if len({rung.target for rung in self.levels.values()}) < len(self.levels):
            raise InputError("two levels have the same target. Move them apart.")
        return self

    def with_defaults(self) -> Self:
        """The expert, at three table sizes, unless the file names a bot or another's parameters."""
        rungs = self.levels.values()
        names = {
            fold(name)
            for each in (self.parameters, *(rung.parameters for rung in rungs))
            for name in each or ()
        }
        if "bot" in self.model_fields_set or any(rung.bot for rung in rungs) or names - {TEMPERATURE}:
            return self
        players = self.players if {"players", "reference"} & self.model_fields_set else [4, 2, 6]
        return self.model_copy(update={"bot": "expert", "players": players})
