"""The settings of `train`, as its files give them, and of `exploit`."""

import itertools
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from harness.bots.identity import fingerprint
from harness.bots.interface import Bot
from harness.bots.network.weights import MAX_SHARPNESS
from harness.game.rules import MAX_DICE, Rules, read_rules
from harness.learn.experience import Lesson
from harness.study.experiment.fields import Choices, Dice, Games, Players, Seed
from harness.study.experiment.loading import Study
from harness.study.roster.catalog import BotLike, get_bot
from harness.support.documents import Number, between, whole
from harness.support.errors import InputError
from harness.support.text import read_number

FRESH = "fresh"
MAX_DECISIONS = 10**11
MAX_RULE_SETS = 100
Weight = Annotated[Number, between(0, 10)]
Magnet = Annotated[Number, Field(ge=0, le=10)]
Sharpness = Annotated[Number, Field(ge=1, le=MAX_SHARPNESS)]


def _read_shares(rules: Any) -> dict[Rules, float]:
    """One set of rules, a list of them, or a table of each one's share of the training."""
    if isinstance(rules, Mapping) and all(type(share) in (int, float) for share in rules.values()):
        pairs = list(rules.items())
    else:
        pairs = [(each, 1) for each in (rules if isinstance(rules, list) else [rules])]
    shares = {read_rules(each): read_number(share, "a share") for each, share in pairs}
    if not 0 < len(shares) <= MAX_RULE_SETS or min(shares.values()) <= 0:
        raise InputError(f"give 1 to {MAX_RULE_SETS} sets of rules, and shares above 0.")
    return shares


class Training(Study):
    command = "train"
    level: ClassVar[str] = "Trained"
    meets_strangers: ClassVar[bool] = True  # Whether it is also measured against bots that it never met.

    rules: Annotated[Any, BeforeValidator(_read_shares)] = {Rules(): 1.0}
    dice: Choices[Dice] = [MAX_DICE]
    players: Choices[Players] = [4]
    opponents: Choices[Any] | None = None  # None for self-play.
    decisions: Annotated[int, whole(1, MAX_DECISIONS)]
    start: Any = "expert"
    seed: Seed = 1
    learning_rate: Weight = 1e-3
    entropy: Annotated[tuple[Weight, Weight], Field(description="At the start and the end.")] = (0.01, 0.005)
    magnet: Magnet = 0.05
    sharpness: (
        Annotated[tuple[Sharpness, Sharpness], Field(description="At two seats, and at more.")] | None
    ) = None
    games: Games = 5000

    def lessons(self, opponents: list[Bot]) -> tuple[list[Lesson], list[float]]:
        """With their shares. Few dice take less learning, and large tables shrink to small ones anyway."""
        against: list[tuple[Bot | None, str]] = [(bot, fingerprint(bot.strategy)) for bot in opponents]
        shares = {self.rules: 1.0} if isinstance(self.rules, Rules) else self.rules
        tables = list(itertools.product(shares, self.dice, self.players, against or [(None, "")]))
        return (
            [
                Lesson(rules._replace(dice=dice), players, *opponent)
                for rules, dice, players, opponent in tables
            ],
            [shares[rules] * dice**2 / players for rules, dice, players, _ in tables],
        )


class Exploiting(Training):
    command = "exploit"
    level = "Exploiter"
    meets_strangers = False

    learning_rate: Weight = 2e-3
    entropy: tuple[Weight, Weight] = (0.02, 0.001)
    magnet: Magnet = 0.0  # Against a bot that stays as it is, nothing circles.
    games: Games = 20_000


def exploit_settings(bot: BotLike, decisions: int | None, **given: Any) -> dict[str, Any]:
    """The default budget takes about two minutes on two cores. Plain Python and programs play more slowly."""
    target = get_bot(bot)
    is_slow = target.strategy.holds_gil or (target.strategy.command and not target.is_narrow)
    name = re.sub(r"[^\w.=-]+", "-", f"exploit-{target.name[-60:]}-{given['players']}")
    budget = (4_000_000 if is_slow else 30_000_000) if decisions is None else decisions
    settings = {"name": name, "opponents": [bot], "decisions": budget, **given}
    return {key: value for key, value in settings.items() if value is not None}
