"""The `perudo` command: parse, call the library, print. Heavy imports wait until a command runs."""

import atexit
import contextlib
import gc
import io
import os
import signal
import sys
from typing import Any, NoReturn

import typer
from typer.core import TyperGroup

from harness.cli import by_hand, experiments, learning, logs, tables
from harness.support.errors import PerudoError

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # At Python's default, a tenth of start-up goes on finding no garbage.

_JOBS = {
    "Play a table of bots": ("match", "exact", "replay", "check"),
    "Run experiments": ("init", "sweep", "tune"),
    "Make and ship levels": ("audit", "calibrate", "export"),
    "Train networks": ("train", "exploit"),
    "Learn from players' logs": ("players", "fit"),
    "Play by hand": ("odds", "play", "verify"),
}


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, names in _JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(f"{name:9}", self.commands[name].get_short_help_str(80)) for name in names]
                )


app = typer.Typer(
    cls=_ByJob,
    help="Study and tune Perudo (Liar's Dice) bots.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _commands in (tables.app, experiments.app, learning.app, logs.app, by_hand.app):
    app.add_typer(_commands)


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. Whatever a user can mend is reported in one line."""
    try:
        status: int = app(arguments or ["--help"], prog_name="perudo", standalone_mode=False) or 0
        sys.stdout.flush()
        return status
    except typer.TyperException as error:
        message, status = f"{error.format_message().rstrip('.?')}. See --help.", error.exit_code
    except PerudoError as error:
        message, status = str(error), error.exit_status
    except OSError as error:
        message, status = (
            f"{error.filename or 'cannot write'}: {error.strerror or error}. Mend that, and run again.",
            1,
        )
    one_line = " ".join(message.split())
    print(
        "error:",
        "".join(char if char.isprintable() else repr(char)[1:-1] for char in one_line),
        file=sys.stderr,
    )
    return status


def main() -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.stdout is None:
        sys.exit("error: cannot write: the output is closed. Send it to a file instead.")
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Being told to stop, or losing the terminal, keeps records and ends programs as Ctrl-C does.
    for stop in (getattr(signal, name) for name in {"SIGTERM", "SIGHUP"} & vars(signal).keys()):
        if signal.getsignal(stop) != signal.SIG_IGN:  # As under nohup.
            signal.signal(stop, signal.default_int_handler)
    status = run(sys.argv[1:])
    if status == _INTERRUPTED:
        print("Stopped. An experiment resumes when the same command is run again.", file=sys.stderr)
    # A normal exit, less its wait for any thread that a user's bot has stuck in a loop.
    atexit._run_exitfuncs()
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
