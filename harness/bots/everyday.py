"""Teaching numba the everyday Python that it lacks, and that people write first."""

import math
import operator
from typing import Any

import numpy as np
from numba import types
from numba.core.datamodel.models import OpaqueModel
from numba.core.registry import cpu_target
from numba.extending import overload, overload_method, register_model

from harness.support.structs import StructType

_LARGEST = 2**63 - 1
_LONGEST_TUPLE = 1000
_SEQUENCES = (types.Array, types.List, types.UniTuple, types.RangeType)


def _overload(*functions: Any, when: Any) -> Any:
    """Compile calls of `functions` as the decorated one, if the first argument's type passes `when`."""

    def register(implementation: Any) -> None:
        def choose(first: Any, *_others: Any, **_named: Any) -> Any:
            return implementation if when(first) else None

        choose.__wrapped__ = implementation  # type: ignore[attr-defined]  # numba reads the signature.
        for function in functions:
            overload(function, strict=False)(choose)

    return register


def _is(*kinds: type) -> Any:
    return lambda value: isinstance(value, kinds)


def _holds_structs(value: Any) -> bool:
    return isinstance(value, types.Array) and isinstance(value.dtype, StructType)


@_overload(math.comb, when=_is(types.Integer))
def _comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError("n and k must not be negative")
    ways = int(k <= n)
    for chosen in range(min(k, n - k)):
        if ways > _LARGEST // (n - chosen):
            raise OverflowError
        ways = ways * (n - chosen) // (chosen + 1)
    return ways


@_overload(math.prod, when=_is(*_SEQUENCES))
def _prod(values: Any) -> Any:
    product = 1
    for value in values:
        product *= value
    return product


@_overload(any, when=_is(*_SEQUENCES))
def _any(values: Any) -> bool:
    return sum([1 if value else 0 for value in values]) > 0


@_overload(all, when=_is(*_SEQUENCES))
def _all(values: Any) -> bool:
    return sum([0 if value else 1 for value in values]) == 0


@_overload(reversed, when=_is(*_SEQUENCES))
def _reversed(values: Any) -> Any:
    return [value for value in values][::-1]  # noqa: C416  # numba's list() takes fewer kinds.


@_overload(np.clip, when=_is(types.Number))
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    return min(max(a, a_min), a_max)


def _on_lists(function: Any) -> None:
    _overload(function, when=_is(types.List, types.UniTuple))(lambda values: function(np.array(values)))


for _name in ("argmax", "argmin", "argsort", "cumsum", "max", "mean", "median", "min", "prod", "std", "sum"):
    _on_lists(getattr(np, _name))


@overload_method(types.Array, "tolist")
def _tolist(array):  # type: ignore[no-untyped-def]  # numba wants both signatures alike.
    return (lambda array: list(array)) if array.ndim == 1 else None


@_overload(bool, when=_holds_structs)
def _is_filled(rows: Any) -> bool:
    return len(rows) > 0


@_overload(operator.not_, when=lambda value: _holds_structs(value) or isinstance(value, types.List))
def _is_empty(rows: Any) -> bool:
    return len(rows) == 0


def _init_list(self: Any, dtype: Any, *arguments: Any, **named: Any) -> None:
    """numba's lists cannot hold records, so those of bids and past rounds hold pointers."""
    item = type(dtype)(dtype.struct, is_pointer=True) if isinstance(dtype, StructType) else dtype
    _usual_init_list(self, item, *arguments, **named)


_usual_init_list, types.List.__init__ = types.List.__init__, _init_list


def frozen(value: Any) -> Any:
    """A list from outside the function as a tuple, which numba can read. One float makes all items floats."""
    if type(value) is not list or len(value) > _LONGEST_TUPLE:
        return value
    items = tuple(map(frozen, value))
    return tuple(map(float, items)) if set(map(type, items)) == {int, float} else items


class _CallableDtype(types.Function, types.DTypeSpec):
    """numba's type for `int`, `float` or `bool`, which can also stand for a dtype."""

    def __init__(self, builtin: type) -> None:
        super().__init__(cpu_target.typing_context.resolve_value_type(builtin).templates)
        self._dtype = {int: types.int64, float: types.float64, bool: types.boolean}[builtin]

    @property
    def dtype(self) -> Any:
        return self._dtype


register_model(_CallableDtype)(OpaqueModel)


class _Builtin:
    def __init__(self, builtin: type) -> None:
        self._builtin = builtin

    @property
    def _numba_type_(self) -> _CallableDtype:
        return _CallableDtype(self._builtin)


# What a compiled bot finds under these names.
BUILTINS = {builtin.__name__: _Builtin(builtin) for builtin in (int, float, bool)}
