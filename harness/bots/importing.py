"""Running a user's file with helper modules of its own, read afresh and shared with no other file."""

import builtins
import importlib
import runpy
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from harness.bots.reads import LOAD_READS, Reads, is_users, is_users_module, note, watch_reads

Modules = dict[str, ModuleType]

_lock = threading.RLock()
_HELPERS = ""  # In place of a library's name.


class Importer:
    """The user's modules are in `sys.modules` only while the file runs, or one of its functions imports.

    A neighbour that has a library's name stands in for it in the user's code alone.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reads: Reads = {}
        self._builtins = vars(builtins) | {"__import__": self._import, LOAD_READS: self._reads}
        libraries = [entry for entry in sys.path if not is_users(str(Path(entry).resolve()))]
        self._path = [*libraries, str(folder), *(entry for entry in sys.path if entry not in libraries)]
        self._libraries = libraries
        self._kept: dict[str, Modules] = {}  # By the library that they stand in for.
        self._in_place: set[str] = set()
        self._imported: dict[object, ModuleType] = {}

    def run(self, file: Path) -> dict[str, Any]:
        watch_reads()
        note(file.resolve(), self._reads)
        importlib.invalidate_caches()
        with self._isolated():
            return runpy.run_path(str(file), {"__builtins__": self._builtins}, "users_bots")

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        """Python asks this of each finder in `sys.meta_path`."""
        spec = PathFinder.find_spec(name, [str(self._folder)] if name in self._in_place else path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader) and is_users(spec.origin):
            note(Path(spec.origin).resolve(), self._reads)
            spec.loader = _SourceLoader(name, spec.origin, self._builtins)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Remembers its answers, since a function may import on every turn."""
        file, top = (globals or {}).get("__file__", ""), name.partition(".")[0]
        key = file, name, tuple(fromlist or ()), level
        if key in self._imported:
            return self._imported[key]
        stands_in = not level and self._hides_library(top) and Path(file).stem != top
        swap = self._swapped(top, lambda each, _: each.partition(".")[0] == top)
        with self._isolated(), swap if stands_in else nullcontext():
            return self._imported.setdefault(key, builtins.__import__(name, globals, locals, fromlist, level))

    def _hides_library(self, name: str) -> bool:
        neighbour = PathFinder.find_spec(name, [str(self._folder)])
        if not (neighbour and neighbour.origin) or name == "harness" or name in sys.builtin_module_names:
            return False
        return PathFinder.find_spec(name, self._libraries) is not None

    @contextmanager
    def _isolated(self) -> Iterator[None]:
        with _lock:
            if _HELPERS in self._in_place:
                yield
                return
            outer_path, sys.path = sys.path, self._path
            sys.meta_path.insert(_first_path_finder(), self)
            try:
                with self._swapped(_HELPERS, _is_helper):
                    yield
            finally:
                sys.meta_path.remove(self)
                self._path, sys.path = sys.path, outer_path

    @contextmanager
    def _swapped(self, library: str, belongs: Callable[[str, ModuleType], bool]) -> Iterator[None]:
        """Put this file's own modules in place of all that belong."""
        if library in self._in_place:
            yield
            return
        others = _take(belongs)
        sys.modules.update(self._kept.get(library, {}))
        self._in_place.add(library)
        try:
            yield
        finally:
            self._in_place.remove(library)
            self._kept[library] = _take(belongs)
            sys.modules.update(others)


class _SourceLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def get_code(self, fullname: str) -> CodeType:
        """Never cached bytecode, which misses an edit that keeps a file's size within the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


def _first_path_finder() -> int:
    finders: list[Any] = sys.meta_path
    return next(place for place, each in enumerate(finders) if each is PathFinder or type(each) is Importer)


def _is_helper(name: str, module: ModuleType) -> bool:
    return not name.startswith("__") and is_users_module(module)


def _take(belongs: Callable[[str, ModuleType], bool]) -> Modules:
    return {
        name: sys.modules.pop(name) for name, module in sys.modules.copy().items() if belongs(name, module)
    }
