"""Checking users' TOML and JSON against pydantic models, with errors that people can act on."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from harness.support.errors import InputError
from harness.support.files import check_format
from harness.support.text import check_range, choose, fold, read_number

Item = TypeVar("Item")
_LONGEST_NAME = 80


class Section(BaseModel):
    """A table whose keys ignore letter case, and whose unknown keys are refused with the nearest spelling."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, table: Any) -> Any:
        if isinstance(table, cls):
            return table
        if not isinstance(table, Mapping):
            raise InputError(f"must be a table of keys and values, not {table!r}.")
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        return {choose(key, keys, "key"): value for key, value in distinct_keys(table).items()}


class Document(Section):
    """A whole file."""

    newest_format: ClassVar[int] = 1

    @classmethod
    def parse(cls, content: Mapping[str, Any], source: object) -> Self:
        # A newer format is named before the keys that it brought are refused.
        for key, value in content.items():
            if fold(str(key)) == "format":
                check_format(value, cls.newest_format, source)
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise InputError(f"{source}: {_describe(error)}") from None


def _describe(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(f" #{part + 1}" if isinstance(part, int) else f" > {part}" for part in problem["loc"])
    place = place.removeprefix(" > ")
    if problem["type"] == "missing":
        return f"{place} is missing. Add it."
    if problem["type"] == "too_short":
        return f"{place} is empty. Give at least one."
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    else:
        cause = f"{problem['msg'].replace('Input should', 'must', 1)}, not {problem['input']!r:.60}."
    return f"{place}: {cause}" if place else cause


def distinct_keys(table: Any) -> Any:
    """The table with its keys trimmed. Keys that differ only in letter case are refused."""
    if not isinstance(table, Mapping):
        return table
    seen: dict[str, str] = {}
    for key in map(str, table):
        if seen.setdefault(fold(key), key) != key:
            raise InputError(f"{seen[fold(key)]!r} and {key!r} are the same name. Keep one.")
    return {str(key).strip(): value for key, value in table.items()}


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | range) or type(value) is tuple else [value]


def _check_name(name: str) -> str:
    if not 0 < len(name.strip()) <= _LONGEST_NAME or not name.strip().isprintable():
        raise InputError(f"a name is 1 to {_LONGEST_NAME} printable characters, not {name!r:.60}.")
    return name.strip()


def whole(low: int, high: int) -> BeforeValidator:
    """A whole number in a range, also when written as 1e6 or "800"."""

    def read(value: Any) -> int:
        number = read_number(value, "it") if isinstance(value, str | float) else value
        return check_range(
            "it", int(number) if isinstance(number, float) and number.is_integer() else number, low, high
        )

    return BeforeValidator(read)


def one_of(*choices: str) -> BeforeValidator:
    return BeforeValidator(lambda value: choose(str(value), choices, "value"))


def between(low: float, high: float) -> AfterValidator:
    """Strictly between."""

    def check(number: float) -> float:
        if not low < number < high:
            hint = f' For a percentage write "{number:g}%".' if low < number / 100 < high else ""
            raise InputError(f"it must lie between {low:g} and {high:g}, not {number:g}.{hint}")
        return number

    return AfterValidator(check)


Name = Annotated[str, AfterValidator(_check_name)]
Number = Annotated[float, BeforeValidator(lambda value: read_number(value, "it"))]
Share = Annotated[Number, between(0, 1)]
Named = Annotated[dict[Name, Item], BeforeValidator(distinct_keys)]
OneOrMore = BeforeValidator(_as_list)
