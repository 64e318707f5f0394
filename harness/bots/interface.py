"""Declaring a bot: one function from a view and parameters to a move."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from harness.bots.command import Command
from harness.bots.views import FullView, NarrowView
from harness.support.errors import InputError
from harness.support.files import relative_path
from harness.support.structs import Struct
from harness.support.text import choose, read_number

MAX_PARAMS = 16
NO_FILE = "<python>"  # In place of a path, for a bot that was defined in a notebook or a function.


@dataclass(frozen=True)
class Param:
    """A parameter's default and range. Annotate the argument as `int` to keep it to whole numbers.

    `threshold_on` says that the bot only ever compares the parameter with those odds. Tuned values
    are then moved to the middle of the step on which they lie.
    """

    default: float
    low: float = 0.0
    high: float = 1.0
    threshold_on: Literal["p_true", "p_exact"] | None = None
    whole: bool = field(default=False, kw_only=True, repr=False)

    def read(self, name: str, value: object) -> float:
        """The value as a number within the range."""
        number = read_number(value, name)
        if not self.low <= number <= self.high:
            is_percentage = self.high <= 1 and 2 <= number <= 100
            hint = f" For a percentage write {number:g}% or {number / 100:g}." if is_percentage else ""
            raise InputError(f"{name} must be from {self.low:g} to {self.high:g}, not {number:g}.{hint}")
        if self.whole and not number.is_integer():
            raise InputError(f"{name} must be a whole number, not {number:g}.")
        return int(number) if self.whole else number


# The engine applies these on top of any bot's own moves.
MISTAKES = {"bluff": Param(0.0), "blunder": Param(0.0)}


@dataclass(frozen=True, eq=False)
class Strategy:
    """A bot's code and the parameters that it declares."""

    function: Callable[..., int]
    view: type[NarrowView]
    params: Mapping[str, Param]
    python: bool = False  # Run as plain Python, without numba.
    data: Struct | None = None  # What it is handed after its parameters, such as a network's weights.
    data_digest: str = ""
    is_outside: bool = False  # Its moves come from outside the engine, as an environment's agent's do.
    command: Command | None = None  # If it is a program.

    @property
    def name(self) -> str:
        return self.command.name if self.command else self.function.__name__

    @property
    def is_builtin(self) -> bool:
        return not self.command and str(self.function.__module__).startswith("harness.bots.")

    @property
    def holds_gil(self) -> bool:
        """Whether every move runs Python. A narrow bot's come from its lookup."""
        return self.python and self.view is FullView


@dataclass(frozen=True)
class Source:
    """Where a bot can be found again, and the settings that it has there."""

    name: str
    file: Path | None
    settings: Mapping[str, float]


@dataclass(frozen=True)
class Bot:
    """A strategy with a value for each parameter. Call it to change some: `threshold(challenge=0.2)`."""

    strategy: Strategy
    values: tuple[float, ...]
    source: Source = field(compare=False)
    bluff: float = 0.0
    blunder: float = 0.0
    nickname: str = field(default="", compare=False)

    @classmethod
    def of(cls, strategy: Strategy, file: Path | None = None) -> "Bot":
        """The strategy with its defaults."""
        defaults = {name: param.read(name, param.default) for name, param in strategy.params.items()}
        source = Source(strategy.name, file, defaults | dict.fromkeys(MISTAKES, 0.0))
        return cls(strategy, tuple(defaults.values()), source)

    @property
    def declared(self) -> dict[str, Param]:
        return {**self.strategy.params, **MISTAKES}

    @property
    def settings(self) -> dict[str, float]:
        """The value of every parameter, with `bluff` and `blunder`."""
        return dict(zip(self.declared, (*self.values, self.bluff, self.blunder), strict=True))

    @property
    def params(self) -> dict[str, float]:
        """The strategy's own parameters, and the mistakes that are switched on."""
        unused = {name for name in MISTAKES if not self.settings[name] and not self.source.settings[name]}
        return {name: value for name, value in self.settings.items() if name not in unused}

    @property
    def is_narrow(self) -> bool:
        return self.strategy.view is NarrowView

    @property
    def is_lookup(self) -> bool:
        """Whether its move depends on the narrow view alone."""
        return self.is_narrow and not self.bluff and not self.blunder

    def address(self, folder: Path = Path()) -> str:
        """The text that, with `params`, gives this bot to someone in `folder`."""
        if self.source.file and self.source.file.suffix.lower() != ".py":
            return program_address(self.source.file, folder)
        if self.source.file:
            return f"{relative_path(self.source.file, folder)}:{self.source.name}"
        return self.strategy.name if self.strategy.is_builtin else f"{NO_FILE}:{self.source.name}"

    @property
    def _changes(self) -> str:
        changed = [
            f"{key}={value!r}" for key, value in self.settings.items() if value != self.source.settings[key]
        ]
        return f":{','.join(changed)}" if changed else ""

    @property
    def spec(self) -> str:
        """The text that names this very bot on the command line."""
        return (self.source.name if self.strategy.is_builtin else self.address()) + self._changes

    @property
    def name(self) -> str:
        return self.nickname or self.source.name + self._changes

    def parameter(self, spelling: str) -> str:
        """The declared name of a parameter."""
        return choose(spelling, self.declared, f"{self.strategy.name} parameter")

    def __call__(self, /, **changes: object) -> "Bot":
        declared, settings = self.declared, self.settings
        for key, value in changes.items():
            name = self.parameter(key)
            settings[name] = declared[name].read(name, value)
        *values, bluff, blunder = settings.values()
        changed = replace(self, values=tuple(values), bluff=bluff, blunder=blunder, nickname="")
        return self if changed == self else changed

    def named(self, nickname: str) -> "Bot":
        return replace(self, nickname=nickname)

    def found_as(self, name: str, file: Path | None = None) -> "Bot":
        """The same bot, as one that this name gives with its present settings."""
        return replace(self, source=Source(name, file, self.settings))

    def in_python(self) -> "Bot":
        """The same bot, run without numba, so that `print` and `breakpoint` work."""
        return self if self.strategy.command else replace(self, strategy=replace(self.strategy, python=True))

    def decide(self, view: NarrowView) -> int:
        """Call the function as plain Python, without bluffs or blunders."""
        data = () if self.strategy.data is None else (self.strategy.data,)
        return self.strategy.function(view, *self.values, *data)

    def __repr__(self) -> str:
        return f"<bot {self.name}>"


def program_address(file: Path, folder: Path) -> str:
    """It always has a slash, which tells it from a built-in bot's name."""
    return f"{relative_path(file.parent, folder)}/{file.name}"


def bot(function: Callable[..., int] | None = None, /, *, python: bool = False, **params: Param) -> Any:
    """Make a bot of a function, with a `Param` for each argument after the view.

    The first argument's annotation, `NarrowView` or `FullView`, chooses the view.
    """

    def declare(function: Callable[..., int]) -> Bot:
        name = function.__name__
        arguments = list(inspect.signature(function).parameters.values())
        views = [view for view in (NarrowView, FullView) if arguments and _is_annotated(arguments[0], view)]
        if not views:
            raise InputError(f"{name}: annotate the first argument as NarrowView or FullView.")
        strategy = Strategy(function, views[0], _declared_params(name, arguments[1:], params), python)
        file = Path(function.__code__.co_filename).resolve()
        can_be_loaded = not strategy.is_builtin and file.is_file() and function.__qualname__ == name
        return Bot.of(strategy, file if can_be_loaded else None)

    return declare(function) if function else declare


def _is_annotated(argument: inspect.Parameter, kind: type) -> bool:
    """Annotations may be text, with `from __future__ import annotations`."""
    return argument.annotation is kind or str(argument.annotation).rpartition(".")[2] == kind.__name__


def check_params(name: str, params: Mapping[str, Param]) -> None:
    if reserved := MISTAKES.keys() & params.keys():
        raise InputError(f"{name}: every bot already has {min(reserved)!r}. Give yours another name.")
    if len(params) > MAX_PARAMS:
        raise InputError(f"{name}: a bot can have {MAX_PARAMS} parameters at most.")
    for key, param in params.items():
        if not isinstance(param, Param):
            raise InputError(f"{name}: declare {key!r} as Param(default, low, high).")


def _declared_params(
    name: str, arguments: list[inspect.Parameter], params: Mapping[str, Param]
) -> dict[str, Param]:
    check_params(name, params)
    if unmatched := {argument.name for argument in arguments} ^ params.keys():
        key = min(unmatched)
        raise InputError(f"{name}: {key!r} must be both an argument and declared, as @bot({key}=Param(0.5)).")
    for argument in arguments:
        if argument.kind not in (argument.POSITIONAL_ONLY, argument.POSITIONAL_OR_KEYWORD):
            raise InputError(f"{name}: make {argument.name!r} an ordinary positional argument.")
    return {each.name: replace(params[each.name], whole=_is_annotated(each, int)) for each in arguments}
