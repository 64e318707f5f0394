"""Turning a strategy into a C function, which cached kernels can call by its address, or a Python one."""

import operator
import threading
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

import numba
from numba import types

from harness.bots.compiling import compile_users
from harness.bots.interface import Bot, Strategy
from harness.bots.plain import plain_view
from harness.bots.views import NarrowView
from harness.game.moves import MOVE_CODES
from harness.support.jit import cache_keyed_on_sources
from harness.support.structs import type_of

RAISED = -(2**62)  # Returned in place of a move, since exceptions cannot cross a C call.

_compiled: dict[object, Any] = {}
_compile_lock = threading.Lock()


def compiled_address(strategy: Strategy, fingerprint: str) -> int:
    """Of a C function (view, parameters, data) -> move."""
    key = strategy.function if strategy.is_builtin else fingerprint
    with _compile_lock:
        if key not in _compiled:
            _compiled[key] = _compile(strategy)
    return int(_compiled[key].address)


def asker(bot: Bot, view: NarrowView) -> Callable[[], int]:
    """A function that asks a bot, as plain Python, for its move on whatever this view then holds."""
    if bot.strategy.is_builtin:
        return lambda: _checked_move(bot.decide(view))
    plain = plain_view(view)
    refresh, decide = plain.refresh, partial(bot.strategy.function, plain, *bot.values)

    def ask() -> int:
        refresh()
        move = decide()
        return move if type(move) is int and 0 <= move < MOVE_CODES else _checked_move(move)

    return ask


def _checked_move(answer: Any) -> int:
    """What a plain Python bot returned, if it is a move at all."""
    if isinstance(answer, bool) or not hasattr(answer, "__index__") or abs(answer) >= -RAISED:
        raise TypeError(f"it returned {answer!r}, not DUDO, CALZA or bid(quantity, face)")
    return operator.index(answer)


def _decide(view: Any, *params: Any) -> int:
    """Replaced by the bot in each copy of `_guarded`."""
    raise NotImplementedError


def _guarded(view: Any, params: Any, _data: Any) -> int:
    arguments = (view, *params[0])
    try:
        return _decide(*arguments)
    except Exception:
        return RAISED


def _guarded_with_data(view: Any, params: Any, data: Any) -> int:
    arguments = (view, *params[0], data)
    try:
        return _decide(*arguments)
    except Exception:
        return RAISED


def _compile(strategy: Strategy) -> Any:
    """Built-in bots are cached on disk. Users' bots are compiled afresh by each process."""
    view = type_of(strategy.view)
    params = [types.int64 if param.whole else types.float64 for param in strategy.params.values()]
    if strategy.is_builtin:
        decide = numba.njit(strategy.function, error_model="numpy")
    else:
        decide = compile_users(strategy, (view, *params))
    # numba's cache misses on every closure, so the bot is bound as a global of a renamed copy.
    code = (_guarded if strategy.data is None else _guarded_with_data).__code__
    guarded = FunctionType(code, {"__name__": __name__, "_decide": decide, "RAISED": RAISED})
    guarded.__qualname__ = f"guarded_{strategy.name}"
    data = types.voidptr if strategy.data is None else type_of(type(strategy.data))
    signature = types.int64(view, types.CPointer(types.Tuple(params)), data)
    with cache_keyed_on_sources():
        return numba.cfunc(signature, cache=strategy.is_builtin)(guarded)
