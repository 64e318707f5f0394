"""A jitted copy of a user's bot, with the plain helper functions that it calls."""

import contextlib
import dis
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba

from harness.bots.everyday import BUILTINS, frozen
from harness.bots.interface import Bot, Strategy
from harness.bots.reads import is_users, is_users_module
from harness.support.errors import BotError

_KNOWN_TO_NUMBA = sys.stdlib_module_names | {"harness", "numba", "numpy", "scipy"}
_UNSEEDED = ("random.", "secrets.", "numpy.random.")

# The attributes that code reads from a name, and from those in turn: np.random.rand is {random: {rand: {}}}.
Uses = dict[str, "Uses"]


class Closure:
    """Every helper is copied, so the bot never picks up one that was compiled before an edit."""

    def __init__(self, strategy: Strategy) -> None:
        self._name = strategy.name
        self._copies: dict[FunctionType, Any] = {}
        self.jitted = self._copy_function(strategy.function)

    def _copy_function(self, function: Any) -> Any:
        if function not in self._copies:
            code = function.__code__
            cells = {name: CellType() for name in code.co_freevars}
            namespace: dict[str, Any] = {"__name__": __name__, **BUILTINS}  # numba imports that module.
            copy = FunctionType(code, namespace, None, function.__defaults__, tuple(cells.values()))
            copy.__kwdefaults__ = function.__kwdefaults__
            self._copies[function] = numba.njit(boundscheck=True)(copy)
            uses = _uses_in(code)
            for name in uses.keys() & function.__globals__.keys():
                namespace[name] = self._copy(function.__globals__[name], uses[name])
            for name, value in cell_values(function).items():
                cells[name].cell_contents = self._copy(value, uses[name])
        return self._copies[function]

    def _copy(self, value: Any, uses: Uses) -> Any:
        value = value.strategy.function if isinstance(value, Bot) else frozen(value)
        home, function = _home_of(value), getattr(value, "py_func", value)
        is_module, is_function = isinstance(value, ModuleType), inspect.isfunction(function)
        is_own = is_users(function.__code__.co_filename) if is_function else is_users_module(value)
        if not is_own and home.partition(".")[0] in _KNOWN_TO_NUMBA:
            if f"{home}.".startswith(_UNSEEDED) or (is_module and home == "numpy" and "random" in uses):
                raise BotError(
                    f"{self._name} draws random numbers that no seed controls. "
                    "Take a FullView and use view.random()."
                )
            # A built-in bot's function is plain Python until something compiles it.
            is_strategy = home.startswith("harness.bots.") and inspect.isfunction(value)
            return numba.njit(value) if is_strategy else value
        if is_module:
            copy = ModuleType(home)
            for name in uses.keys() & vars(value).keys():
                setattr(copy, name, self._copy(getattr(value, name), uses[name]))
            return copy
        return self._copy_function(function) if is_function else value


def refuse_unseeded_chance(strategy: Strategy) -> None:
    """The copy is not compiled until it is called, so this costs only the walk."""
    Closure(strategy)


def cell_values(function: FunctionType) -> dict[str, Any]:
    """The variables of enclosing functions that it uses, and that have a value."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def _home_of(value: Any) -> str:
    """The module that a module, function, method or object comes from."""
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", None)
    return str(getattr(value, "__module__", None) or type(value if owner is None else owner).__module__)


def _uses_in(code: CodeType) -> Uses:
    uses: Uses = defaultdict(dict)
    for part in nested_code(code):
        current: Uses = {}
        for instruction in dis.get_instructions(part):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                current = uses[instruction.argval]
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                current = current.setdefault(instruction.argval, {})
            elif instruction.opname != "EXTENDED_ARG":
                current = {}
    return uses
