"""Pickling users' bots for a process that cannot import their files."""

import functools
import io
import sys
from contextlib import ExitStack
from types import ModuleType
from typing import Any

import cloudpickle

from harness.bots.reads import is_users_module


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if is_users_module(value):
            names = {name: each for name, each in vars(value).items() if not name.startswith("__")}
            return ModuleType, (value.__name__,), names | {"__file__": vars(value).get("__file__")}
        if isinstance(value, functools._lru_cache_wrapper):
            return functools.cache, (value.__wrapped__,)
        return super().reducer_override(value)


def packed(value: object) -> bytes:
    """A pickle that holds the user's code, and only names a library's."""
    imported = {name for name, module in sys.modules.copy().items() if is_users_module(module)}
    with io.BytesIO() as content, ExitStack() as registered:
        for name in imported - cloudpickle.list_registry_pickle_by_value():
            if (module := sys.modules[name]).__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        _Packer(content).dump(value)
        return content.getvalue()
