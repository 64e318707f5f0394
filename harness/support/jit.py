"""The two ways in which the package's functions are compiled."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILED_PACKAGES = ("support", "game", "bots", "engine")
_config_lock = threading.RLock()


def _hash_sources() -> str:
    root = Path(__file__).parents[1]
    sources = sorted(path for package in _COMPILED_PACKAGES for path in (root / package).rglob("*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sources)).hexdigest()[:16]


SOURCES_HASH = _hash_sources()


@contextmanager
def cache_keyed_on_sources() -> Iterator[None]:
    """Give functions that are decorated in the block a cache folder named for all the compiled sources.

    numba checks only the file of the cached function, so it would miss an edit to a callee.
    """
    with _config_lock:
        configured = numba.config.CACHE_DIR
        root = configured or platformdirs.user_cache_dir("perudo-harness")
        numba.config.CACHE_DIR = str(Path(root, SOURCES_HASH))
        try:
            yield
        finally:
            numba.config.CACHE_DIR = configured


def kernel(function: Function) -> Function:
    """Compile an entry point, cached on disk. It releases the GIL, and cannot allocate.

    Without allocation numba counts no references, which otherwise dominate the hot loops.
    """
    with cache_keyed_on_sources():
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function))


def inline(function: Function) -> Function:
    """Keep a function plain Python, and compile it into each kernel or bot that calls it."""
    return cast(Function, register_jitable(forceinline=True, error_model="numpy")(function))


def subroutine(function: Function) -> Function:
    """Like `inline`, for functions that are too large or too rarely run to be worth copying."""
    return cast(Function, register_jitable(error_model="numpy")(function))
