"""The files of a user's bot as results and exports record them, and whether they have changed since."""

from collections.abc import Mapping
from pathlib import Path

from harness.bots.identity import files_of
from harness.bots.interface import Bot
from harness.bots.reads import Reads, note
from harness.support.files import content_digest, relative_path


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

    return dict(sorted((spelled(path), digest) for path, digest in reads.items()))


def what_changed(files: Mapping[str, str], folder: Path, loaded: Reads | None = None) -> str | None:
    """Words for the first recorded file that differs, if one does. This runs no code.

    `loaded` is what the bot has just read. That counts first, since it depends on the working folder.
    """
    for name, digest in files.items():
        path = folder / name
        now = [each for read, each in (loaded or {}).items() if read.name == path.name]
        if not now and not path.is_file():
            return f"{relative_path(path, Path())} is missing"
        if digest not in (now or [content_digest(path)]):
            return f"{relative_path(path, Path())} was edited"
    return None
