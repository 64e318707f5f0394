"""Finding the bot that a BOT argument names."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from harness.bots.baselines import minimal, random
from harness.bots.files import bots_in_file
from harness.bots.identity import files_of
from harness.bots.interface import NO_FILE, Bot, program_address
from harness.bots.network.policy import expert, network_bot
from harness.bots.network.weights import from_document
from harness.bots.programs import program_in_file
from harness.bots.reader.choice import reader
from harness.bots.stand_ins import STAND_INS
from harness.bots.threshold import LEVELS, threshold
from harness.engine.table import Table
from harness.game.rules import Rules, RulesLike, read_rules
from harness.study.roster.advice import advise_on_expert
from harness.study.roster.dependencies import what_changed
from harness.support.errors import InputError, reading
from harness.support.files import content_digest, read_document, relative_path
from harness.support.text import choose, command_line, fold, read_settings

if TYPE_CHECKING:
    from harness.study.formats.export import Export

BotLike = Bot | str
FIELD = "field"

BUILT_IN: dict[str, Bot] = (
    LEVELS | STAND_INS | {bot.name: bot for bot in (threshold, minimal, random, reader, expert)}
)
_PROGRAM = re.compile(r"(?P<file>.+?)\s*(:(?P<settings>[^:/]*=[^:/]*))?")
_IN_FILE = re.compile(
    r"(?P<file>.+?\.(?P<kind>py|json|toml))\s*(:(?P<name>.*?))??(:(?P<settings>[^:]*=[^:]*))?", re.IGNORECASE
)


class Catalog:
    """Paths are relative to `folder`. Each Python file is run once."""

    def __init__(self, folder: Path = Path()) -> None:
        self._folder = folder
        self._files: dict[Path, dict[str, Bot]] = {}
        self.exports_read: dict[Path, Rules] = {}

    @property
    def digests(self) -> list[str]:
        """Of every file that has gone into the bots that were read."""
        bots = [bot for found in self._files.values() for bot in found.values()]
        loaded = {digest for bot in bots for digest in files_of(bot.strategy).values()}
        return sorted(loaded | set(map(content_digest, self.exports_read)))

    def note_export(self, text: str) -> None:
        """If the text names a level of an export, count that export as read."""
        found = _IN_FILE.fullmatch(text.strip())
        if found and found["kind"].lower() != "py" and (path := self._path(found["file"])).is_file():
            self._export(path)

    def rules(self, rules: RulesLike | None, dice: int | None) -> Rules:
        """The rules and dice that are given. What is not given is as in the exports read, or the default."""
        exported = set(self.exports_read.values()) or {Rules()}
        if rules is None and len({each.name for each in exported}) > 1:
            names = " and ".join(sorted({each.name for each in exported}))
            raise InputError(
                f"these exports were measured under {names} rules. Choose with --rules, or `rules` in a file."
            )
        if dice is None and not isinstance(rules, Rules):
            dice, *others = sorted({each.dice for each in exported})
            if others:
                raise InputError(
                    f"these exports were measured with {dice} and {others[0]} dice. "
                    "Choose with --rules and --dice, or `dice` in a file."
                )
        return read_rules(exported.pop() if rules is None else rules, dice)

    def read(self, spec: BotLike) -> Bot:
        """The bot for `steady`, `threshold:challenge=0.2`, `bots.json:Patient` or `my_bot.py:name`."""
        if isinstance(spec, Bot):
            return spec
        if not isinstance(spec, str):
            raise InputError(
                f"{spec!r:.60} is not a bot. Give a name such as 'steady', or a function under @bot."
            )
        spec = spec.strip()
        if (found := _PROGRAM.fullmatch(spec)) and self._is_program(found["file"]):
            path, settings = self._path(found["file"]), found["settings"]
            if path not in self._files:
                self._files[path] = {path.name: program_in_file(path)}
            bot = self._files[path][path.name]
        elif found := _IN_FILE.fullmatch(spec):
            path, name, settings = self._path(found["file"]), found["name"], found["settings"]
            if found["kind"].lower() == "py":
                bot = self._in_python_file(path, name)
            else:
                export, rest = self._export(path), spec[found.end("file") :].partition(":")[2]
                if fold(rest) in map(fold, export.levels):  # A level's name may look like a setting.
                    name, settings = rest, None
                bot = self.level(path, export, name)
        else:
            name, _, settings = spec.partition(":")
            if name == NO_FILE:
                raise InputError(f"{settings} was not defined at the top level of a file. Save it in one.")
            if fold(name) == FIELD:
                raise InputError("the field is a pool, for `reference` in a file. Here, name one bot.")
            if fold(name) not in BUILT_IN and name in (file.stem for file in self._folder.glob("*.py")):
                raise InputError(f"unknown bot {name!r}. Did you mean '{name}.py'?")
            bot = BUILT_IN[choose(name, BUILT_IN, "bot")]
        return bot(**read_settings(settings or "")).named(spec) if found or settings else bot

    def _is_program(self, name: str) -> bool:
        is_other_kind = fold(name) in BUILT_IN or _IN_FILE.fullmatch(name)
        return not is_other_kind and ("/" in name or os.path.isfile(self._path(name)))  # noqa: PTH113

    def _in_python_file(self, path: Path, name: str | None) -> Bot:
        if path.resolve() not in self._files:
            self._files[path.resolve()] = bots_in_file(path)
        bots = self._files[path.resolve()]
        if not name:
            own = [key for key, bot in bots.items() if not bot.strategy.is_builtin] or list(bots)
            if len(own) > 1:
                raise InputError(f"{path} has several bots. Name one, as in {path}:{own[0]}.")
            name = own[0]
        return bots[name if name in bots else choose(name, bots, f"bot in {path}:")]

    def _path(self, file: str) -> Path:
        return self._folder / Path(file).expanduser()

    def _export(self, path: Path) -> "Export":
        from harness.study.formats.export import Export  # pydantic is slow to import.

        export = Export.parse(read_document(path), path)
        with reading(path):
            self.exports_read[path.resolve()] = read_rules(export.rules.name, export.rules.dice)
        return export

    def level(self, path: Path, export: "Export", name: str | None) -> Bot:
        if not name:
            raise InputError(f"name a level of {path}, as in {path}:{next(iter(export.levels))}.")
        with reading(path):
            level = export.levels[choose(name, export.levels, "level")]
            if level.network is not None:
                weights = export.networks[choose(level.network, export.networks, "network")].model_dump()
                return network_bot(from_document(weights), "network")(**level.params).found_as(
                    f"{path}:{name}"
                )
            if (file := file_in(level.bot)) and file.suffix.lower() in (".json", ".toml"):
                raise InputError(f"{name} must be a built-in bot or one of your own, not another export's.")
            beside_export = Catalog(path.parent)
            beside_export._files = self._files
            bot = beside_export.read(level.bot)
            if file and (change := what_changed(level.files, (path.parent / file).parent, bot)):
                settings = ",".join(f"{key}={value!r}" for key, value in level.params.items())
                as_it_is = command_line([f"{bot.address()}:{settings}".rstrip(":")])
                raise InputError(
                    f"{name} has changed since it was measured: {change}. "
                    f"Run its experiment and export again, or play it unmeasured as {as_it_is}"
                )
            return bot(**level.params)


def get_bot(spec: BotLike) -> Bot:
    """The bot that a BOT argument names, such as "steady" or "bots.json:Patient"."""
    return Catalog().read(spec)


def file_in(address: str) -> Path | None:
    """The file that a `Bot.address` names, if it names one."""
    found = _IN_FILE.fullmatch(address)
    return Path(found["file"]) if found else Path(address) if "/" in address else None


def moved_address(address: str, old_folder: Path, new_folder: Path) -> str:
    """A `Bot.address` for another folder, worked out without running the bot's file."""
    if found := _IN_FILE.fullmatch(address):
        return f"{relative_path(old_folder / found['file'], new_folder)}:{found['name']}"
    return program_address(old_folder / address, new_folder) if file_in(address) else address


def table_of(
    bots: Iterable[BotLike], rules: RulesLike | None, dice: int | None, seating: str, *, python: bool = False
) -> Table:
    """A table from users' arguments. `python` runs users' bots without numba."""
    if isinstance(bots, str | Bot):
        raise InputError("give the bots as a list, as in ['steady', 'jumpy'].")
    catalog = Catalog()
    found = [catalog.read(spec) for spec in bots]
    found = [bot.in_python() if python and not bot.strategy.is_builtin else bot for bot in found]
    table = Table.of(found, catalog.rules(rules, dice), seating)
    advise_on_expert(table.bots, table.rules)
    return table
