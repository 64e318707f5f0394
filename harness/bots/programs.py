"""Declaring a bot that is a program in any language."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.bots.command import Command
from harness.bots.interface import Bot, Param, Strategy, check_params
from harness.bots.views import FullView
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.text import check_range

MAX_DRAWS = 64


def program(command: StrPath | Sequence[StrPath], /, *, draws: int = 1, **params: Param) -> Bot:
    """A bot that answers lines of JSON, as in `program("node bot.js", doubt=Param(0.3))`.

    No shell reads the command. It runs in the folder of the file that calls this, or else the current one.
    `draws` is how many random numbers each line holds.
    """
    caller = Path(sys._getframe(1).f_code.co_filename)
    folder = (caller.parent if caller.is_file() else Path()).resolve()
    draws = check_range("draws", draws, 0, MAX_DRAWS)
    return _bot_of(Command(_words_of(command), folder, draws), params)


def program_in_file(path: Path) -> Bot:
    """An executable file, run in its own folder with no arguments."""
    if not os.path.isfile(path):  # noqa: PTH113  # Path.is_file raises on a name that is too long.
        raise InputError(f"{path} is not a file. Check the path.")
    if not os.access(path, os.X_OK):
        raise InputError(
            f"{path} is not executable. Give it a #! line and run chmod +x on it, "
            "or declare its command in a Python file with harness.program."
        )
    file = path.parent.resolve() / path.name
    return _bot_of(Command((str(file),), file.parent), {}).found_as(file.name, file)


def _words_of(command: Any) -> tuple[str, ...]:
    try:
        if isinstance(command, str):
            command = shlex.split(command.replace(os.sep, "/"))  # A Windows path's backslash is no escape.
        listed: Any = command if isinstance(command, list | tuple) else [command]
        words = tuple(str(word) if isinstance(word, int | float) else os.fsdecode(word) for word in listed)
    except (TypeError, ValueError):
        words = ()
    if not words or "\0" in "".join(words):
        raise InputError(f"cannot read the command {command!r}. Write 'node bot.js' or ['node', 'bot.js'].")
    return words


def _bot_of(command: Command, params: dict[str, Param]) -> Bot:
    check_params(command.name, params)
    return Bot.of(Strategy(_not_a_function, FullView, params, command=command), None)


def _not_a_function(*_arguments: object) -> int:
    raise InputError("a program cannot be called from Python. Seat it at a table.")
