"""Noting which of the user's files a bot reads, as it loads and as it plays."""

import functools
import os
import sys
import sysconfig
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from harness.support.files import content_digest

Reads = dict[Path, str]  # Each file's digest when it was first read.
LOAD_READS = "__files_read__"  # Where code that was loaded together keeps its `Reads`, among its builtins.

_PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED = (_PACKAGE, *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib")))
_SYSTEM = tuple(map(Path, ("/dev", "/etc", "/proc", "/sys", "/usr/share")))
_play_reads: WeakKeyDictionary[FunctionType, Reads] = WeakKeyDictionary()


@functools.lru_cache(maxsize=2**14)
def is_users(file: str) -> bool:
    """Whether a file, or a cell such as `<stdin>`, is no part of Python, a library or the system."""
    if file.startswith("<"):
        return not file.startswith("<frozen")
    path = Path(file).resolve()
    return {"site-packages", "dist-packages", "__pycache__"}.isdisjoint(path.parts) and not any(
        path.is_relative_to(folder) for folder in (*_INSTALLED, *_SYSTEM)
    )


def is_users_module(module: object) -> bool:
    """Asks only the module's own namespace, since a lazy module loads when it is asked for anything else."""
    names = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
    places = [names["__file__"]] if names.get("__file__") else getattr(names.get("__path__"), "_path", ())
    return any(map(is_users, places))


def reads_in_play(function: Any) -> Reads:
    """What calls of a plain Python function have read, since this was first asked."""
    watch_reads()
    return _play_reads.setdefault(function, {})


def note(path: Path, *records: Reads) -> None:
    if unaware := [reads for reads in records if path not in reads]:
        digest = content_digest(path)
        for reads in unaware:
            reads[path] = digest


@functools.cache
def watch_reads() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int) or not (records := _readers(sys._getframe().f_back)):
        return
    path = Path(os.path.realpath(os.fsdecode(arguments[0])))
    is_output = arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND)
    if not is_output and is_users(str(path)) and path.is_file():
        note(path, *records)


def _readers(frame: FrameType | None) -> list[Reads]:
    """The records of the bots on whose behalf this frame runs."""
    playing = {id(function.__code__): reads for function, reads in _play_reads.copy().items()}
    records = []
    while frame and not _reads_for_itself(frame):
        records += [frame.f_builtins.get(LOAD_READS), playing.get(id(frame.f_code))]
        frame = frame.f_back
    return [reads for reads in records if reads is not None]


def _reads_for_itself(frame: FrameType) -> bool:
    """This module, numba's caches, and a library that reads its settings as it is imported."""
    module, code = str(frame.f_globals.get("__name__")), frame.f_code
    is_import = code.co_name == "<module>" and LOAD_READS not in frame.f_builtins
    return module == __name__ or module.startswith("numba.") or (is_import and not is_users(code.co_filename))
