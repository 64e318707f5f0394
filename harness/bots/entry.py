"""Turning a strategy into a C function, so that cached kernels can call any bot by its address."""

import ctypes
import operator
import re
import secrets
import threading
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError

from harness.bots.closure import Closure
from harness.bots.interface import Bot, Strategy
from harness.support.errors import BotError
from harness.support.jit import cache_keyed_on_sources
from harness.support.structs import StructType

RAISED = -(2**62)  # Returned in place of a move, since exceptions cannot cross a C call.

_COMMON_CAUSES = {
    "Cannot capture the non-constant": "a lambda cannot use the bot's variables, so write a loop",
    "use of yield in a closure": "a generator needs square brackets round it, to make it a list",
    "reflected list": "a list outside the function must be a tuple or a numpy array",
    "Invalid use of bool with": "can_dudo, can_calza and palifico are values, so leave out the ()",
}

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


def fingerprint(strategy: Strategy) -> str:
    """Changes whenever a user's code does. The package's own sources are hashed elsewhere."""
    if strategy.is_builtin:
        return f"{strategy.name}-python" if strategy.python else strategy.name
    closure = Closure(strategy)
    # Nothing that was kept for a bot that can read files may be used again, so it is new every time.
    return closure.fingerprint + ("" if closure.is_sealed else f"~{secrets.token_hex(8)}")


def code_in(code_fingerprint: str) -> str:
    """The part of a fingerprint that the code alone decides."""
    return code_fingerprint.partition("~")[0]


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
        decide = _compile_users(strategy, (view, *params))
    # numba's cache misses on every closure, so the bot is bound as a global of a renamed copy.
    guarded = FunctionType(_guarded.__code__, {"__name__": __name__, "_decide": decide, "RAISED": RAISED})
    guarded.__qualname__ = f"guarded_{strategy.name}"
    signature = types.int64(view, types.CPointer(types.Tuple(params)))
    with cache_keyed_on_sources():
        return numba.cfunc(signature, cache=strategy.is_builtin)(guarded)


def _compile_users(strategy: Strategy, argument_types: tuple[Any, ...]) -> Any:
    decide: Any = Closure(strategy).jitted
    try:
        decide.compile(argument_types)
    except Exception as error:  # Unsupported Python surfaces from numba as many kinds of exception.
        raise _compile_error(strategy, _cause(error), str(error)) from None
    returned = decide.nopython_signatures[0].return_type
    if not isinstance(returned, types.Integer):
        is_fraction = isinstance(returned, types.Float)
        cause = "bid() takes whole numbers, so use // or int()" if is_fraction else f"it returns {returned}"
        raise _compile_error(strategy, f"{cause}. Every path must give DUDO, CALZA or bid(quantity, face)")
    return decide


def _cause(error: Exception) -> str:
    """The one line of numba's long report that says what is wrong."""
    lines = [line.strip(" >") for line in re.sub(r"\x1b\[[\d;]*m", "", str(error)).splitlines()]
    lines = [line for line in lines if line and not line.startswith("Failed in ")]
    if not lines or not isinstance(error, NumbaError | numba.core.errors.UnsupportedBytecodeError):
        return type(error).__name__
    for sign, advice in _COMMON_CAUSES.items():
        if sign in str(error):
            return advice
    if missing := re.search(r"\w+ has no attribute '\w+'", str(error)):
        return missing[0]
    if lines[0].startswith("No implementation of function"):
        return f"numba does not support {lines[1]}"[:200]
    return lines[0].partition(" Raised from")[0][:200].rstrip(".")


def _compile_error(strategy: Strategy, cause: str, report: str = "") -> BotError:
    code = strategy.function.__code__
    places = re.findall(r'File "([^"]+)", line (\d+)', report) or re.findall(
        r"Raised from (.+) \((\d+)\)", report
    )
    own_places = [place for place in places if not re.search(r"\b(numba|harness)[/\\]", place[0])]
    file, line = own_places[0] if own_places else (code.co_filename, code.co_firstlineno)
    return BotError(
        f"{strategy.name} does not compile ({file}, line {line}): {cause}. "
        "Fix it, or run it as plain Python with --python or @bot(python=True)."
    )
