"""The files of a user's bot as results and exports record them, and whether they have changed since."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from harness.bots.identity import files_of
from harness.bots.interface import Bot
from harness.bots.reads import note
from harness.bots.threshold import LEVELS
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.game.rules import Rules
from harness.support.files import content_digest, relative_path

_GAMES = "<games>"  # In place of a path.
_TELLING_GAMES = 64


def recorded_files(bot: Bot) -> dict[str, str]:
    """Each file's digest, by its path from the bot's own file, so that a project can move."""
    file = bot.source.file
    if file is None or bot.strategy.is_builtin:
        return {}
    reads = files_of(bot.strategy)
    if file.is_file():
        note(file, reads)

    def spelled(path: Path) -> str:
        moves_with_bot = path.parts[:2] == file.parts[:2] or path.is_relative_to(file.parent)
        return relative_path(path, file.parent) if moves_with_bot else path.as_posix()

    files = dict(sorted((spelled(path), digest) for path, digest in reads.items()))
    return files | ({_GAMES: _games_digest(bot)} if bot.strategy.command else {})


def _games_digest(bot: Bot) -> str:
    """A program may read files that its command does not name, so a few of its games are recorded too."""
    plain = Bot.of(bot.strategy, None)
    played = play_games(Table.of([plain, LEVELS["steady"]] * 2, Rules()), 0, range(_TELLING_GAMES))
    return hashlib.sha256(repr(played.outcomes.tolist()).encode()).hexdigest()[:16]


def what_changed(files: Mapping[str, str], folder: Path, bot: Bot | None = None) -> str | None:
    """Words for the first recorded file that differs, if one does. Without `bot`, this runs no code.

    What the bot has just read counts first, since it depends on the working folder.
    """
    loaded, files = files_of(bot.strategy) if bot else {}, dict(files)
    games = files.pop(_GAMES, None)
    for name, digest in files.items():
        path = folder / name
        now = [each for read, each in loaded.items() if read.name == path.name]
        if not now and not path.is_file():
            return f"{relative_path(path, Path())} is missing"
        if digest not in (now or [content_digest(path)]):
            return f"{relative_path(path, Path())} was edited"
    return "it plays other moves" if games and bot and games != _games_digest(bot) else None
