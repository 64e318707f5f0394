"""Loading the bots in a user's Python file."""

import traceback
from pathlib import Path

from harness.bots.importing import Importer
from harness.bots.interface import Bot
from harness.support.errors import InputError


def bots_in_file(path: Path) -> dict[str, Bot]:
    """Run the file, and return the bots that it leaves under a name."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    try:
        namespace = Importer(path.resolve().parent).run(path)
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
