"""Compiled code on disk. Whatever is missing or damaged is compiled again, and never taken from elsewhere.

numba's own cache misses an edit to a callee in another file, trusts a damaged file, and falls back to
`__pycache__` when it cannot write to its folder.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize

from harness.support.files import content_digest, write_file

_COMPILED_PACKAGES = ("support", "game", "bots", "engine")
_TOOLS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
_CHECKSUM_BYTES = 32
_DAY = 24 * 60 * 60
_KEPT_DAYS = 30
_KEPT_FOLDERS = 8


def hash_sources(package: Path) -> str:
    sources = [path for name in _COMPILED_PACKAGES for path in (package / name).rglob("*.py")]
    digests = sorted((path.relative_to(package).as_posix(), content_digest(path)) for path in sources)
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:16]


SOURCES_HASH = hash_sources(Path(__file__).parents[1])


class CompileCache(caching.NullCache):
    """A file for each signature of a function, in a folder that is named for all the compiled sources."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = self._file(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(content).digest() != checksum:
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # Addresses that hold in this process alone.
            return
        content = serialize.dumps(compiled._reduce())
        try:
            write_file(self._file(signature, compiled.codegen), hashlib.sha256(content).digest() + content)
        except OSError:
            _say_unsaved()

    def _file(self, signature: Any, codegen: Any) -> Path:
        function, code = self._function, self._function.__code__
        key = (
            (function.__qualname__, code.co_firstlineno, content_digest(Path(code.co_filename))),
            serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()]),
            (str(signature), codegen.magic_tuple(), _TOOLS),
        )
        return _folder() / f"{code.co_name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}"


@functools.cache
def _folder() -> Path:
    configured = numba.config.CACHE_DIR
    root = (
        Path(configured, "perudo-harness") if configured else platformdirs.user_cache_path("perudo-harness")
    )
    with contextlib.suppress(OSError):
        (root / SOURCES_HASH).mkdir(parents=True, exist_ok=True)
        os.utime(root / SOURCES_HASH)
        prune(root)
    return root / SOURCES_HASH


def prune(root: Path) -> None:
    """Other checkouts share the root, so whatever was used within a day stays, however much there is."""
    idle = sorted((time.time() - folder.stat().st_mtime, folder) for folder in root.glob("[0-9a-f]" * 16))
    for place, (seconds, folder) in enumerate(idle):
        if seconds > _DAY * (_KEPT_DAYS if place < _KEPT_FOLDERS else 1):
            shutil.rmtree(folder, ignore_errors=True)


@functools.cache
def _say_unsaved() -> None:
    logging.getLogger("harness").warning(
        "Cannot save compiled code in %s, so runs start slowly. Set NUMBA_CACHE_DIR to another folder.",
        _folder().parent,
    )
