"""Turning a strategy into a C function, so that cached kernels can call any bot by its address."""

import ctypes
import operator
import threading
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types

from harness.bots.compiling import compile_users
from harness.bots.interface import Bot, Strategy
from harness.support.jit import cache_keyed_on_sources
from harness.support.structs import StructType

RAISED = -(2**62)  # Returned in place of a move, since exceptions cannot cross a C call.

_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)
_compiled: dict[str, Any] = {}
_compile_lock = threading.Lock()


@dataclass
class Entry:
    """A C function (view, parameters) -> move, which lives as long as this object."""

    function: Any
    failure: BaseException | None = None  # What a plain Python bot last raised.

    @property
    def address(self) -> int:
        return int(ctypes.c_void_p.from_buffer(self.function).value or 0)


def entry_of(bot: Bot, code_fingerprint: str) -> Entry:
    if bot.strategy.python:
        return _python_entry(bot)
    with _compile_lock:
        if code_fingerprint not in _compiled:
            _compiled[code_fingerprint] = _compile(bot.strategy)
    return Entry(_Callback(_compiled[code_fingerprint].address))


def checked_move(answer: Any) -> int:
    """What a plain Python bot returned, if it is a move at all."""
    if isinstance(answer, bool) or not hasattr(answer, "__index__") or abs(answer) >= -RAISED:
        raise TypeError(f"it returned {answer!r}, not DUDO, CALZA or bid(quantity, face)")
    return operator.index(answer)


def _python_entry(bot: Bot) -> Entry:
    layout = bot.strategy.view.layout
    memory = ctypes.c_char * layout.itemsize

    def call(view_address: int, _params_address: int) -> int:
        try:
            return checked_move(
                bot.decide(np.frombuffer(memoryview(memory.from_address(view_address)), layout)[0])
            )
        except BaseException as error:
            entry.failure = error
            return RAISED

    entry = Entry(_Callback(call))
    return entry


def _decide(view: Any, *params: Any) -> int:
    """Replaced by the bot in each copy of `_guarded`."""
    raise NotImplementedError


def _guarded(view: Any, params: Any) -> int:
    arguments = (view, *params[0])
    try:
        return _decide(*arguments)
    except Exception:
        return RAISED


def _compile(strategy: Strategy) -> Any:
    """Built-in bots are cached on disk. Users' bots are compiled afresh by each process."""
    view = StructType(strategy.view)
    params = [types.int64 if param.whole else types.float64 for param in strategy.params.values()]
    if strategy.is_builtin:
        decide = numba.njit(strategy.function, error_model="numpy")
    else:
        decide = compile_users(strategy, (view, *params))
    # numba's cache misses on every closure, so the bot is bound as a global of a renamed copy.
    guarded = FunctionType(_guarded.__code__, {"__name__": __name__, "_decide": decide, "RAISED": RAISED})
    guarded.__qualname__ = f"guarded_{strategy.name}"
    signature = types.int64(view, types.CPointer(types.Tuple(params)))
    with cache_keyed_on_sources():
        return numba.cfunc(signature, cache=strategy.is_builtin)(guarded)
