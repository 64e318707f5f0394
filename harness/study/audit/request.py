"""Turning what is to be audited into an experiment."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from harness.bots.interface import Bot
from harness.game.rules import Rules, RulesLike
from harness.study.formats.export import Export
from harness.study.roster.catalog import FIELD, BotLike, Catalog
from harness.support.errors import InputError
from harness.support.files import StrPath, read_document

STAGE = "audit"
Audited = BotLike | StrPath | Iterable[BotLike]
_LONGEST_SLUG = 60


def against_the_field(rules: Rules, players: object, games: object, seed: object) -> dict[str, Any]:
    """All of an audit's experiment but its name and its bots."""
    stage = {"name": STAGE, "games": games, "seed": seed}
    return {"rules": rules.name, "dice": rules.dice, "players": players, "reference": FIELD, "stages": stage}


def read_audited(
    bots: Audited, rules: RulesLike | None, dice: int | None
) -> tuple[dict[str, Any], Rules, Path | None]:
    """The experiment's name and bots, the rules that they play under, and any export that they are from."""
    given = list(bots) if isinstance(bots, Iterable) and not isinstance(bots, str) else [bots]
    specs, catalog = [spec if isinstance(spec, Bot) else str(spec) for spec in given], Catalog()
    if not specs:
        raise InputError("name at least one bot, or an export.")
    content: dict[str, Any]
    path = None
    if len(specs) == 1 and isinstance(specs[0], str) and specs[0].lower().endswith((".json", ".toml")):
        path = Path(specs[0]).expanduser()
        export = Export.parse(read_document(path), path)
        levels = {
            name: {"bot": catalog.read(f"{path}:{name}").named(f"level {name}")} for name in export.levels
        }
        content = {"name": f"{_slug(export.experiment or path.stem)}-audit", "levels": levels}
    else:
        found = [catalog.read(spec) for spec in specs]
        content = {"name": f"{_slug('-'.join(bot.name for bot in found))}-audit", "bot": found}
    return content, catalog.rules(rules, dice), path


def _slug(text: str) -> str:
    """A folder's name, which no other text shares."""
    slug = re.sub(r"[^\w.-]+", "-", text)[:_LONGEST_SLUG].strip(".-")
    return slug if slug == text else f"{slug}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
