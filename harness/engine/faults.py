"""Noticing what a bot did wrong, and saying where, and how to see it again."""

import bdb
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.bots.entry import RAISED
from harness.bots.views import NarrowView
from harness.engine.asking import UNANSWERED, answers_vary
from harness.engine.watchdog import Result, StuckError, with_time_limit
from harness.engine.workspace import Workspace
from harness.game.moves import bid
from harness.game.notation import spell
from harness.support.errors import BotError

_CLOCK_PAUSES = (0.07, 0.2, 0.4, 0.6, 0.8)  # In seconds; uneven, so that no period fits them all.
_steady_by_the_clock: set[tuple[str, ...]] = set()


def watched(workspace: Workspace, run: Callable[[], Result], seed: int | None = None) -> Result:
    """Run a kernel, under a time limit if it calls users' code."""
    called = (bot.strategy for bot in workspace.table.bots if not bot.strategy.is_outside)
    if all(strategy.is_builtin and not strategy.python for strategy in called):
        return run()
    question = workspace.seated.question
    try:
        return with_time_limit(run, lambda: question.number if question.answer == UNANSWERED else None)
    except StuckError as error:
        raise fault(workspace, str(error), workspace.asked_view, seed) from None


def refuse_varying_answers(workspace: Workspace) -> None:
    """A lookup would freeze a narrow bot's luck, and its results would get a tiny, false error."""
    table, reads_clock = workspace.table, False

    def note_clocks(_frame: Any, event: str, function: Any) -> None:
        nonlocal reads_clock
        if event == "c_call":
            reads_clock |= function.__module__ == "time" or function.__qualname__.startswith("datetime.")

    def vary() -> bool:
        if answers_vary(workspace.seated, workspace.lookups):
            return True
        if table.fingerprints in _steady_by_the_clock:
            return False
        # A clock may need time to show, so a bot that is seen to read one is asked again after pauses.
        sys.setprofile(note_clocks)
        answers_vary(workspace.seated, workspace.lookups)
        sys.setprofile(None)
        for pause in _CLOCK_PAUSES if reads_clock else ():
            time.sleep(pause)
            if answers_vary(workspace.seated, workspace.lookups):
                return True
        _steady_by_the_clock.add(table.fingerprints)
        return False

    if workspace.seated.doubted_count and watched(workspace, vary):
        name = table.bots[workspace.seated.question.entrant].name
        raise BotError(
            f"{name} gave two answers when {describe_situation(workspace.asked_view)}. On the narrow view, "
            "one situation must always get one move. For chance, take a FullView and use view.random()."
        )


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


def describe_answer(workspace: Workspace, view: NarrowView) -> str | None:
    """What was wrong with the latest answer, if its runner can tell."""
    question = workspace.seated.question
    if question.answer != RAISED:
        return f"made an illegal move, {spell(question.answer)}"
    failure = workspace.runners[question.entrant].failure(view)
    return describe_exception(failure) if isinstance(failure, BaseException) else failure


def replay_advice(workspace: Workspace, seed: int | None) -> str:
    game = workspace.seated.question.game
    return "" if seed is None else f" To see the game: {workspace.table.replay_command(seed, game)}"


def fault(workspace: Workspace, what: str, view: NarrowView, seed: int | None = None) -> BotError:
    """The error for the bot that was last asked."""
    entrant = workspace.seated.question.entrant
    more = workspace.runners[entrant].last_words() + replay_advice(workspace, seed)
    return BotError(f"{workspace.table.bots[entrant].name} {what}, {describe_situation(view)}.{more}")
