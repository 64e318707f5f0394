"""The field: stand-ins for players, who play in really different ways."""

from collections.abc import Iterable

from harness.bots.interface import Bot
from harness.study.roster.catalog import FIELD, BotLike, Catalog
from harness.support.text import fold

# Raise it when a member joins, leaves or plays differently. A test of fixed counts guards it.
FIELD_VERSION = 2
QUICK_MEMBERS = ("steady", "minimal", "gambler", "bluffer", "follower", "truster", "blind", "counter")
MEMBERS = (*QUICK_MEMBERS, "reader", "expert")


def _is_field(spec: BotLike) -> bool:
    return isinstance(spec, str) and fold(spec) == FIELD


def read_references(specs: Iterable[BotLike], catalog: Catalog, *, quick: bool = False) -> list[Bot]:
    """The bots that are named, with the field's members, or only its quick ones, in place of `field`."""
    members = QUICK_MEMBERS if quick else MEMBERS
    bots = [catalog.read(each) for spec in specs for each in (members if _is_field(spec) else [spec])]
    return list({(bot.name, bot): bot for bot in bots}.values())
