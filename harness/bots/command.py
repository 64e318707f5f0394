"""The command line of a bot that is a program, and the files that make it the bot that it is."""

import functools
import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from harness.support.errors import InputError
from harness.support.files import content_digest

_LARGE_BYTES = 2**20


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    folder: Path  # Where it runs, and where relative paths start.
    draws: int = 1  # The random numbers in each of its lines.

    @property
    def name(self) -> str:
        """That of its script, or else of its executable."""
        return Path(next(iter(self._named_files()), self.words[0])).name

    @property
    def executable(self) -> Path:
        first = self.words[0]
        found = shutil.which(self.folder / first if Path(first).name != first else first)
        if not (found := found or shutil.which(self.folder / first)):
            raise InputError(
                f"found no program {first!r} that can be run, on the PATH or in {self.folder}. "
                "Install it, or give its path and make it executable."
            )
        return Path(found).absolute()

    def digest(self) -> str:
        """Of the words, the executable, and every file that an argument names."""
        files = [_digest(path) for path in (self.executable, *self._named_files())]
        return hashlib.sha256(repr((self, files)).encode()).hexdigest()[:16]

    def own_files(self) -> dict[Path, str]:
        """The digest of each, less an executable from the PATH, so that results can go to another machine."""
        executable = [path for path in [self.folder / self.words[0]] if path == self.executable]
        return {path.resolve(): _digest(path) for path in (*executable, *self._named_files())}

    def _named_files(self) -> list[Path]:
        names = (name for word in self.words[1:] for name in (word, word.partition("=")[2]))
        # Unlike Path.is_file, this takes any text, such as a script that is given on the command line.
        return [self.folder / name for name in names if os.path.isfile(self.folder / name)]  # noqa: PTH113


def _digest(path: Path) -> str:
    """An interpreter can be 100 MB, so a large file is read again only if the system says that it changed."""
    status = path.stat()
    if status.st_size < _LARGE_BYTES:
        return content_digest(path)
    return _large_digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@functools.lru_cache(maxsize=64)
def _large_digest(path: Path, _version: tuple[int, ...]) -> str:
    return content_digest(path)
