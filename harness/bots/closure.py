"""Everything that a user's bot depends on: its helpers and the constants that they read."""

import dis
import hashlib
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numba

from harness.bots.interface import Bot, Strategy
from harness.support.errors import BotError

_LIBRARIES = sys.stdlib_module_names | {"harness", "numba", "numpy", "scipy"}
_PURE_LIBRARIES = {
    "bisect", "builtins", "collections", "fractions", "functools", "harness", "heapq", "itertools", "math",
    "numba", "numpy", "operator", "scipy", "statistics",
}  # fmt: skip
_WAYS_OUT = {
    "open",
    "input",
    "eval",
    "exec",
    "load",
    "loadtxt",
    "genfromtxt",
    "fromfile",
    "memmap",
    "loadmat",
}
_UNSEEDED = ("random.", "secrets.", "numpy.random.")

# The attributes that code reads from a name, and from those in turn: np.random.rand is {random: {rand: {}}}.
Uses = dict[str, "Uses"]


class Closure:
    """Walks what a strategy refers to, fingerprints it and builds a jitted copy of it.

    One walk does both, so whatever can change the compiled code changes the fingerprint. The copy also
    lets a bot call undecorated helpers, and never picks up a helper's stale compilation.
    """

    def __init__(self, strategy: Strategy) -> None:
        self._name = strategy.name
        self._digest = hashlib.sha256(repr((strategy.view, strategy.params, strategy.python)).encode())
        self._copies: dict[FunctionType, Any] = {}
        self.modules: set[ModuleType] = set()  # The user's own modules that the bot reaches.
        self.is_sealed = True  # Whether the fingerprint covers all that the bot's moves can depend on.
        self._python = strategy.python
        self.jitted: Callable[..., int] = self._copy_function(strategy.function)
        if strategy.python:
            # Plain Python can also use classes, whose code the walk does not enter.
            files = {function.__code__.co_filename for function in self._copies}
            files |= {getattr(module, "__file__", None) or "" for module in self.modules}
            self._note([Path(file).read_bytes() for file in sorted(files) if Path(file).is_file()])
        self.fingerprint = self._digest.hexdigest()[:16]

    def _copy_function(self, function: Any) -> Any:
        if function not in self._copies:
            code = function.__code__
            cells = tuple(CellType() for _ in code.co_freevars)
            namespace = {"__name__": function.__module__}
            copy = FunctionType(code, namespace, None, function.__defaults__, cells)
            self._copies[function] = numba.njit(boundscheck=True)(copy)
            for part in _with_nested(code):
                constants = [each for each in part.co_consts if not isinstance(each, CodeType)]
                imports = any(each.opname == "IMPORT_NAME" for each in dis.get_instructions(part))
                self._unseal_if(imports or not _WAYS_OUT.isdisjoint(part.co_names))
                self._note((part.co_code, part.co_names, constants, function.__defaults__))
            uses = _uses_in(code)
            for name in sorted(uses.keys() & function.__globals__.keys()):
                namespace[name] = self._copy(function.__globals__[name], uses[name])
            for name, cell, original in zip(code.co_freevars, cells, function.__closure__ or (), strict=True):
                cell.cell_contents = self._copy(original.cell_contents, uses[name])
        self._note(list(self._copies).index(function))
        return self._copies[function]

    def _copy(self, value: Any, uses: Uses) -> Any:
        value = value.strategy.function if isinstance(value, Bot) else value
        is_module = isinstance(value, ModuleType)
        home = _home_of(value)
        if f"{home}.".startswith(_UNSEEDED) or (is_module and home == "numpy" and "random" in uses):
            raise BotError(
                f"{self._name} draws random numbers that no seed controls. "
                "Take a FullView and use view.random()."
            )
        if home.partition(".")[0] in _LIBRARIES:
            self._unseal_if(not _is_pure(value))
            self._note((home, getattr(value, "__qualname__", "")) if is_module or callable(value) else value)
            # A built-in bot's function is plain Python until something compiles it.
            is_strategy = home.startswith("harness.bots.") and inspect.isfunction(value)
            return numba.njit(value) if is_strategy else value
        if home in sys.modules:
            self.modules.add(sys.modules[home])
        if is_module:
            copy = ModuleType(home)
            for name in sorted(uses.keys() & vars(value).keys()):
                setattr(copy, name, self._copy(getattr(value, name), uses[name]))
            return copy
        function = getattr(value, "py_func", value)
        if inspect.isfunction(function):
            return self._copy_function(function)
        self._unseal_if(True)
        self._note(value)
        return value

    def _unseal_if(self, can_reach_outside: bool) -> None:
        """Compiled code reads nothing once it is built, but plain Python can read a file on any turn."""
        self.is_sealed &= not (self._python and can_reach_outside)

    def _note(self, value: object) -> None:
        try:
            self._digest.update(joblib.hash(value).encode())
        except Exception:  # What cannot be pickled cannot be recognised later.
            self.is_sealed = False


def _is_pure(value: Any) -> bool:
    if isinstance(value, dict | list | tuple | set | frozenset):
        return all(map(_is_pure, value.items() if isinstance(value, dict) else value))
    is_way_out = getattr(value, "__name__", None) in _WAYS_OUT
    return _home_of(value).partition(".")[0] in _PURE_LIBRARIES and not is_way_out


def _home_of(value: Any) -> str:
    """The module that a module, function, method or object comes from."""
    if isinstance(value, ModuleType):
        return value.__name__
    owner = getattr(value, "__self__", None)
    return str(getattr(value, "__module__", None) or type(value if owner is None else owner).__module__)


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _uses_in(code: CodeType) -> Uses:
    uses: Uses = defaultdict(dict)
    for part in _with_nested(code):
        current: Uses = {}
        for instruction in dis.get_instructions(part):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                current = uses[instruction.argval]
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                current = current.setdefault(instruction.argval, {})
            elif instruction.opname != "EXTENDED_ARG":
                current = {}
    return uses
