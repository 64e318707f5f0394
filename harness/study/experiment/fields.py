"""The kinds of value that every kind of experiment file holds."""

import math
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator

from harness.engine.simulate import MAX_GAMES
from harness.game.dice import MAX_SEED
from harness.game.rules import MAX_DICE, MAX_SEATS, MIN_SEATS, Rules, read_rules
from harness.study.experiment.setups import MATCHUPS
from harness.support.documents import OneOrMore, one_of, whole
from harness.support.errors import InputError

MAX_LEVELS = 50
DEFAULT_MARGIN = 0.005

Games = Annotated[int, whole(1, MAX_GAMES)]
Seed = Annotated[int, whole(0, MAX_SEED)]
Dice = Annotated[int, whole(1, MAX_DICE)]
Players = Annotated[int, whole(MIN_SEATS, MAX_SEATS)]
Matchup = Annotated[str, one_of(*MATCHUPS)]
RuleSet = Annotated[Any, AfterValidator(read_rules)]
Item = TypeVar("Item")


def distinct(values: list[Item]) -> list[Item]:
    if not values:
        raise InputError("the list is empty. Give at least one value.")
    seen = set()
    for value in values:
        if (key := repr(value)) in seen:
            raise InputError(
                f"{value.name if isinstance(value, Rules) else value} is listed twice. Keep one."
            )
        seen.add(key)
    return values


Choices = Annotated[list[Item], OneOrMore, AfterValidator(distinct)]


def games_for(se: float) -> int:
    return math.ceil(round(0.25 / se**2, 6))


def seed_after(seed: int, steps: int) -> int:
    """Another seed, wrapping round at the largest."""
    return (seed + steps) % (MAX_SEED + 1)
