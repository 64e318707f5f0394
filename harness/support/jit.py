"""The two ways in which the package's functions are compiled."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numba.core.ccallback
from numba.extending import register_jitable

from harness.support.compile_cache import CompileCache

Function = TypeVar("Function", bound=Callable[..., Any])

_cache_lock = threading.RLock()


@contextmanager
def cache_keyed_on_sources() -> Iterator[None]:
    """Give `CompileCache` to the functions that are decorated in the block with `cache=True`."""
    with _cache_lock:
        dispatcher, ccallback = cast(Any, numba.core).dispatcher, cast(Any, numba.core).ccallback
        usual = dispatcher.FunctionCache
        dispatcher.FunctionCache = ccallback.FunctionCache = CompileCache
        try:
            yield
        finally:
            dispatcher.FunctionCache = ccallback.FunctionCache = usual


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
