"""C-like structs that read the same in plain Python and in compiled code.

A struct reaches a kernel as one pointer, with no copying and no reference counting.
"""

import functools
import inspect
import mmap
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self, get_args, get_origin

import numpy as np
from numba import types
from numba.core.datamodel.models import PrimitiveModel, RecordModel
from numba.core.errors import TypingError
from numba.core.typeconv import Conversion
from numba.extending import lower_cast, overload_attribute, overload_method, register_model
from numba.np.numpy_support import from_dtype
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Int32s = NDArray[np.int32]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]


_Record: Any = np.void  # numpy's stubs call it final, though its own records subclass it.


class Struct(_Record):
    """Annotate fields as `int`, `float`, `bool`, a struct, or `Annotated[Ints | list[AStruct], *shape]`."""

    layout: ClassVar[np.dtype[Any]]
    numba_type: ClassVar[type["StructType"]]  # `compile_members` gives each family of structs its own.

    def __init_subclass__(cls) -> None:
        fields = {
            name: _dtype_of(annotation)
            for base in reversed(cls.__mro__[: cls.__mro__.index(Struct)])
            for name, annotation in inspect.get_annotations(base).items()
        }
        # numpy's own alignment is lost on nested subclasses, so all but flags start on whole words.
        offsets, end = [], 0
        for dtype in fields.values():
            offsets.append(end if dtype == np.bool_ else _whole_words(end))
            end = offsets[-1] + dtype.itemsize
        spec = {"names": [*fields], "formats": [*fields.values()], "offsets": offsets}
        cls.layout = np.dtype((cls, spec | {"itemsize": _whole_words(end)}))
        for name, dtype in fields.items():
            setattr(cls, name, _field_property(name, is_scalar=dtype.kind != "V"))

    @classmethod
    def array(cls, length: int) -> list[Self]:
        """A zeroed numpy array of structs, typed as a list for the sake of its items."""
        return np.zeros(length, cls.layout)  # type: ignore[return-value]

    @classmethod
    def sparse_array(cls, length: int) -> list[Self]:
        """For large structs that are mostly unused. numpy would take memory for them in huge pages."""
        return np.frombuffer(mmap.mmap(-1, length * cls.layout.itemsize), cls.layout)  # type: ignore[return-value]

    @classmethod
    def new(cls) -> Self:
        return cls.array(1)[0]

    def clone(self) -> Self:
        twin = self.array(1)
        twin[0] = self
        return twin[0]

    @property
    def location(self) -> int:
        """The address of a struct that `new` made."""
        return int(self.base.ctypes.data)

    def __repr__(self) -> str:
        names = [name for name in self.layout.names or () if not name.startswith("_")]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    __str__ = __repr__


def _whole_words(size: int) -> int:
    return -(-size // 8) * 8


def _dtype_of(annotation: Any) -> np.dtype[Any]:
    if get_origin(annotation) is Annotated:
        container, *shape = get_args(annotation)
        item = get_args(container)[-1]
        (item,) = get_args(item) or (item,)  # Older numpy wraps an NDArray's scalar type in a dtype.
        return np.dtype((item.layout if get_origin(container) is list else item, tuple(shape)))
    if issubclass(annotation, Struct):
        return annotation.layout  # type: ignore[no-any-return]
    return np.dtype({int: np.int64, float: np.float64, bool: np.bool_}[annotation])


def _field_property(name: str, *, is_scalar: bool) -> property:
    def read(struct: Any) -> Any:
        return struct[name].item() if is_scalar else struct[name]

    def write(struct: Any, value: Any) -> None:
        struct[name] = value

    return property(read, write)


class StructType(types.Record):
    """numba's type for a struct together with its methods. Kernels see plain records, with fields alone."""

    def __init__(self, struct: type[Struct], *, is_pointer: bool = False) -> None:
        """With `is_pointer`, a container holds the struct's address and not its bytes."""
        self.struct, self.is_pointer = struct, is_pointer
        record = from_dtype(struct.layout)
        fields = [
            (name, {"type": _with_methods(struct.layout[name]), "offset": field.offset})
            for name, field in record.fields.items()
        ]
        super().__init__(fields, record.size, record.aligned)
        self.name = struct.__name__ + "*" * is_pointer

    def __repr__(self) -> str:
        """The compile cache names signatures by this. A record's would be that of the plain record too."""
        return str(self.name)

    def unify(self, _context: Any, other: Any) -> Any:
        return type_of(self.struct) if isinstance(other, StructType) and other.struct is self.struct else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if self.unify(context, other) is not None else None

    def typeof(self, key: str) -> Any:
        if key not in self.fields:
            raise TypingError(f"{self.name} has no attribute '{key}'")
        return super().typeof(key)


def _model(models: Any, kind: StructType) -> Any:
    return (_PointerModel if kind.is_pointer else RecordModel)(models, kind)


class _PointerModel(PrimitiveModel):
    def __init__(self, models: Any, kind: StructType) -> None:
        super().__init__(models, kind, RecordModel(models, kind).get_value_type())


register_model(StructType)(_model)
lower_cast(StructType, StructType)(lambda _context, _builder, _from, _to, address: address)
Struct.numba_type = StructType


def type_of(struct: type[Struct]) -> StructType:
    return struct.numba_type(struct)


def _with_methods(dtype: np.dtype[Any]) -> Any:
    if not issubclass(dtype.base.type, Struct):
        return from_dtype(dtype)
    item = type_of(dtype.base.type)
    return types.NestedArray(item, dtype.shape) if dtype.shape else item


def compile_members(*structs: type[Struct]) -> None:
    """Make the structs' own methods and properties callable from compiled code."""
    members = {
        name: member
        for struct in structs
        for name, member in vars(struct).items()
        if name not in (struct.layout.names or ())
        and not name.startswith("__")
        and name not in ("layout", "numba_type")
    }
    # numba finds members by the type's class, so without this one family's would hide another's fields.
    place = {"__module__": structs[0].__module__, "__qualname__": f"{structs[0].__name__}.numba_type"}
    family = type("numba_type", (StructType,), place)
    register_model(family)(_model)
    for struct in structs:
        struct.numba_type = family
    for name, member in members.items():
        register = overload_attribute if isinstance(member, property) else overload_method
        register(family, name, strict=False, jit_options={"forceinline": True})(_finder(name, member))


def _function_of(member: Any) -> Any:
    return member.fget if isinstance(member, property) else member


def _finder(name: str, member: Any) -> Callable[..., Any]:
    @functools.wraps(_function_of(member))
    def find(self: StructType, *args: Any, **kwargs: Any) -> Any:
        if not hasattr(self.struct, name):
            raise TypingError(f"{self.name} has no attribute '{name}'")
        return _function_of(getattr(self.struct, name))

    return find
