"""Saying what a bot did wrong, where, and how to see it again."""

import bdb
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

from harness.bots.entry import RAISED
from harness.bots.interface import Bot
from harness.bots.views import NarrowView
from harness.engine.table import Table
from harness.engine.workspace import Workspace
from harness.game.moves import bid
from harness.game.notation import spell
from harness.support.errors import BotError

PATIENCE_SECONDS = 10
Result = TypeVar("Result")


class StuckError(Exception):
    """A bot was asked for a move and has not answered."""


def watched(table: Table, workspace: Workspace, run: Callable[[], Result]) -> Result:
    """Run a kernel. With users' code in it, do so on a thread that can be left behind.

    Compiled code cannot be interrupted, so this is how Ctrl-C and the time limit survive an endless loop.
    Plain Python has no time limit, since it may be waiting in a debugger.
    """
    if all(bot.strategy.is_builtin and not bot.strategy.python for bot in table.bots):
        return run()
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(run())
        except BaseException as error:
            outcome.set_exception(error)

    desk = workspace.desk
    before = asked = desk.questions
    threading.Thread(target=work, daemon=True).start()
    silent_seconds = 0
    while not wait([outcome], timeout=1).done:
        # Until the first question the kernel may still be compiling.
        is_silent = desk.questions == asked != before and not table.bots[desk.entrant].strategy.python
        silent_seconds, asked = silent_seconds + 1 if is_silent else 0, desk.questions
        if silent_seconds >= PATIENCE_SECONDS:
            raise StuckError
    return outcome.result()


def describe_situation(view: NarrowView) -> str:
    cup = " ".join(str(face) for face, count in enumerate(view.cup) for _ in range(count))
    facing = f"facing {spell(bid(view.quantity, view.face))}" if view.quantity > 0 else "opening"
    return f"holding {cup} with {view.unseen} unseen, {facing}{' in palifico' if view.palifico else ''}"


def describe_exception(error: BaseException) -> str:
    """The exception, with the last line of the user's own code that it passed through."""
    if isinstance(error, bdb.BdbQuit):
        return "was stopped in the debugger"
    package = str(Path(__file__).parents[1])
    frames = [
        each for each in traceback.extract_tb(error.__traceback__) if not each.filename.startswith(package)
    ]
    frames = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" at {frames[-1].filename}, line {frames[-1].lineno}" if frames else ""
    return f"raised {type(error).__name__} ({error}){place}"


def asked_view(table: Table, workspace: Workspace) -> NarrowView:
    entrant = workspace.desk.entrant
    return workspace.desk.narrow_view if table.bots[entrant].is_narrow else workspace.views[entrant]


def describe_answer(table: Table, workspace: Workspace) -> str:
    """What was wrong with the latest answer."""
    desk = workspace.desk
    if desk.answer != RAISED:
        return f"made an illegal move, {spell(desk.answer)}"
    failure = workspace.entries[desk.entrant].failure
    bot = table.bots[desk.entrant]
    if failure is None and bot.is_narrow:
        failure = _failure_in_python(bot, desk.narrow_view)
    return describe_exception(failure) if failure else "raised an exception"


def _failure_in_python(bot: Bot, view: NarrowView) -> Exception | None:
    try:
        bot.decide(view)
    except Exception as error:
        return error
    return None


def fault(table: Table, workspace: Workspace, what: str | None, advice: str = "") -> BotError:
    """The error for the bot that was last asked. If `what` is None, it never answered."""
    what = what or f"gave no move in {PATIENCE_SECONDS} seconds"
    situation = describe_situation(asked_view(table, workspace))
    return BotError(f"{table.bots[workspace.desk.entrant].name} {what}, {situation}.{advice}")
