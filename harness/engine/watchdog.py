"""Running users' code on a thread that can be left behind, so that an endless loop is survived."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from harness.support.errors import InputError
from harness.support.text import read_number

WAIT_VARIABLE = "PERUDO_WAIT_SECONDS"
_DEFAULT_WAIT = 10
_LOOK_EVERY_SECONDS = 0.25
_DEBUGGERS = {"bdb", "pdb", "pydevd", "_pydevd_bundle", "debugpy"}
Result = TypeVar("Result")


class StuckError(Exception):
    """A bot was asked for a move and has not answered."""

    def __str__(self) -> str:
        return f"gave no move in {seconds_to_wait():g} seconds (set {WAIT_VARIABLE} to wait longer)"


def seconds_to_wait() -> float:
    seconds = read_number(os.environ.get(WAIT_VARIABLE) or _DEFAULT_WAIT, WAIT_VARIABLE)
    if seconds <= 0:
        raise InputError(f"{WAIT_VARIABLE} must be above 0, not {seconds:g}.")
    return seconds


def with_time_limit(run: Callable[[], Result], open_question: Callable[[], int | None]) -> Result:
    """Raises StuckError if `open_question` gives one number for too long, other than under a debugger."""
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(run())
        except BaseException as error:
            outcome.set_exception(error)

    limit, thread = seconds_to_wait(), threading.Thread(target=work, daemon=True)
    thread.start()
    question, since = None, 0.0
    while not wait([outcome], timeout=_LOOK_EVERY_SECONDS).done:
        before, question = question, open_question()
        if question is None or question != before or _is_any_thread_in_a_debugger():
            since = time.monotonic()
        elif time.monotonic() - since >= limit:
            raise StuckError
    return outcome.result()


def _is_any_thread_in_a_debugger() -> bool:
    """Any, since a debugger may hold every thread. Those that a debugger keeps for itself don't count."""
    for thread in threading.enumerate():
        top = sys._current_frames().get(thread.ident or 0)
        if top and not getattr(thread, "is_pydev_daemon_thread", False):
            frames = (frame for frame, _ in traceback.walk_stack(top))
            if any(str(frame.f_globals.get("__name__")).partition(".")[0] in _DEBUGGERS for frame in frames):
                return True
    return False
