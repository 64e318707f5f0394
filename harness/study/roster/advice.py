"""Saying when the built-in expert is out of its depth."""

import functools
import logging
from collections.abc import Iterable

from harness.bots.interface import Bot
from harness.bots.network.policy import expert
from harness.game.rules import Rules


def advise_on_expert(bots: Iterable[Bot], rules: Rules) -> None:
    """It has met every house rule, but few of their mixes."""
    if any(bot.strategy.data_digest == expert.strategy.data_digest for bot in bots) and rules.house_rules:
        _say_once(rules.name)


@functools.cache
def _say_once(rules: str) -> None:
    logging.getLogger("harness").warning(
        "The expert may play below its best under %s rules. Run `perudo train` for one that suits them.",
        rules,
    )
