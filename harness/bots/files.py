"""Loading the bots in a user's Python file."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.bots.interface import Bot
from harness.support.errors import InputError


def bots_in_file(path: Path) -> dict[str, Bot]:
    """Run the file, and return the bots that it leaves under a name."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    try:
        with _importing_from(path.resolve().parent):
            namespace = runpy.run_path(str(path), run_name="users_bots")
    except SyntaxError as error:
        raise InputError(f"{error.filename or path}, line {error.lineno}: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    bots = {name: value for name, value in namespace.items() if isinstance(value, Bot)}
    if not bots:
        raise InputError(f"{path} defines no bot. Put @bot above the function.")
    return {
        name: bot if bot.strategy.is_builtin else bot.found_as(name, path.resolve())
        for name, bot in bots.items()
    }


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let the file import its neighbours, and forget them afterwards, so that no edit goes unnoticed."""
    before, dont_write_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = dont_write_bytecode
        for name in sys.modules.keys() - before:
            top = name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if top not in before and (file == folder / f"{top}.py" or file.is_relative_to(folder / top)):
                del sys.modules[name]
