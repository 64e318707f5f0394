"""What makes a bot the same bot: in memory, all that its function can reach, and on disk, its files."""

import functools
import hashlib
import secrets
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
from numba.extending import is_jitted

from harness.bots.closure import cell_values, nested_code, refuse_unseeded_chance
from harness.bots.interface import Source, Strategy
from harness.bots.reads import LOAD_READS, Reads, is_users, is_users_module, note, reads_in_play

_EDITED = "edited since it was imported"
_WHERE_DEFINED = {"__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"}
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__warningregistry__", "_abc_impl"}


def fingerprint(strategy: Strategy) -> str:
    """Equal only for strategies that play alike. The package's own sources are hashed elsewhere.

    Plain Python can look outside itself on any turn, so its fingerprint has a part that is new each time.
    """
    if strategy.is_builtin:
        return strategy.name + strategy.data_digest + "-python" * strategy.python
    if strategy.command:
        return strategy.command.digest()
    refuse_unseeded_chance(strategy)
    digest = _Hasher(strategy).digest
    if not strategy.python:
        return digest
    reads_in_play(strategy.function)
    return f"{digest}~{secrets.token_hex(8)}"


def lasting_part(code_fingerprint: str) -> str:
    """What a later run may trust, of a bot that reads no file in play and repeats its stored games."""
    return code_fingerprint.partition("~")[0]


def files_of(strategy: Strategy) -> Reads:
    """The user's files that have gone into a strategy so far."""
    if strategy.is_builtin:
        return {}
    if strategy.command:
        return strategy.command.own_files()
    return (_loaded_with(strategy) or _Hasher(strategy).sources()) | reads_in_play(strategy.function)


def _loaded_with(strategy: Strategy) -> Reads:
    """Empty for a bot that the user's own program defined or imported."""
    return dict(getattr(strategy.function, "__builtins__", {}).get(LOAD_READS, {}))


class _Hasher(cloudpickle.Pickler):
    """Pickles a strategy into a hash. Code goes in by content wherever a pickle would only name it."""

    def __init__(self, strategy: Strategy) -> None:
        hashed = hashlib.sha256()
        super().__init__(SimpleNamespace(write=hashed.update))
        self._seen: dict[int, tuple[int, Any]] = {}
        self._code_by_file: dict[str, list[CodeType]] = {}
        try:
            self.dump((strategy, sorted(_loaded_with(strategy).values()) * strategy.python))
        except Exception:  # What cannot be pickled cannot be recognised later.
            hashed.update(secrets.token_bytes())
        self.digest = hashed.hexdigest()[:16]

    def persistent_id(self, value: Any) -> object:
        """What is pickled in place of a value, or None for the value itself."""
        if type(value) in (set, frozenset):
            return "set", sorted(value, key=repr)
        if isinstance(value, Source):
            return "source"
        if isinstance(value, CodeType):
            layout = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_exceptiontable
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, layout
        if is_jitted(value):
            return value.py_func, value.targetoptions, value.locals
        if isinstance(value, functools._lru_cache_wrapper):
            return "cached", value.__wrapped__
        if not isinstance(value, FunctionType | type | ModuleType) or _is_installed(value):
            return None
        if id(value) in self._seen:
            return self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        return self._function(value) if isinstance(value, FunctionType) else self._namespace(value)

    def _function(self, function: FunctionType) -> object:
        code = function.__code__
        self._code_by_file.setdefault(code.co_filename, []).append(code)
        names = sorted({name for part in nested_code(code) for name in part.co_names})
        read = {name: function.__globals__[name] for name in names if name in function.__globals__}
        imports = [sys.modules[name] for name in names if is_users_module(sys.modules.get(name))]
        signature = function.__defaults__, function.__kwdefaults__, function.__annotations__
        return code, signature, cell_values(function), read, imports, vars(function)

    def _namespace(self, owner: type | ModuleType) -> object:
        if isinstance(owner, ModuleType) and (file := vars(owner).get("__file__")):
            self._code_by_file.setdefault(file, [])
        names = {key: value for key, value in vars(owner).items() if key not in _WHERE_DEFINED | _BOOKKEEPING}
        return type(owner), getattr(owner, "__bases__", ()), names

    def sources(self) -> Reads:
        """The files of the code that was reached, which were read at some time before now."""
        reads: Reads = {}
        for file, reached in self._code_by_file.items():
            if is_users(file) and (path := Path(file).resolve()).is_file():
                note(path, reads)
                if not _holds(path, reached):
                    reads[path] = _EDITED
        return reads


def _is_installed(value: FunctionType | type | ModuleType) -> bool:
    """Whether its name finds it in a library."""
    if isinstance(value, ModuleType):
        return sys.modules.get(value.__name__) is value and not _is_users_namespace(value)
    home = sys.modules.get(value.__module__)
    if home is None or _is_users_namespace(home):
        return False
    is_native_type = isinstance(value, type) and value.__module__ == "builtins"
    return is_native_type or vars(home).get(value.__qualname__) is value


def _is_users_namespace(module: ModuleType) -> bool:
    return module.__name__ == "__main__" or is_users_module(module)


def _holds(path: Path, reached: list[CodeType]) -> bool:
    try:
        compiled = compile(path.read_bytes(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return not reached
    return set(reached) <= set(nested_code(compiled))
