"""Running a bot that is a program: the questions of many games go to its process at once."""

from typing import TYPE_CHECKING, Any

import numpy as np

from harness.bots.entry import RAISED
from harness.bots.interface import Bot
from harness.bots.lines import LONGEST_LINE, line_start, read_answer, write_line
from harness.bots.showing import show_turn
from harness.bots.views import FullView, NarrowView
from harness.engine.pool import POOL
from harness.engine.processes import Process, quoted
from harness.engine.runners import Runner
from harness.engine.turns import Slot
from harness.game.rules import Rules
from harness.support.jit import kernel
from harness.support.structs import Bytes, Ints

if TYPE_CHECKING:
    from harness.engine.flight import Flight


@kernel
def _write_lines(
    out: Bytes,
    start: Bytes,
    slots: list[Slot],
    views: list[FullView],
    waiting: Ints,
    own_views: Ints,
    first_id: int,
    draws: int,
) -> tuple[int, int]:
    """Write the waiting slots' lines while there is room. Returns how many, and their bytes."""
    at, oldest = 0, slots[waiting[0]].game.round.game
    for slot in slots:
        oldest = min(oldest, slot.game.round.game if slot.is_playing else slot.next_game)
    for index in range(len(waiting)):
        if len(out) - at < len(start) + LONGEST_LINE:
            return index, at
        game, view = slots[waiting[index]].game, views[own_views[index]]
        show_turn(game, view)
        ids = first_id + game.round.game, first_id + oldest
        at = write_line(out, at, start, view, game.round.calza_allowed, ids[0], ids[1], draws)
    return len(waiting), at


class Program(Runner):
    """One serves all of a table's entrants with its command. The first question starts the process."""

    def __init__(self, bot: Bot, fingerprint: str) -> None:
        super().__init__(bot, fingerprint)
        assert bot.strategy.command
        self._command, self._fingerprint = bot.strategy.command, fingerprint
        self._process: Process | None = None
        self._out = np.empty(2 * LONGEST_LINE, np.uint8)
        self._starts: dict[Bot, Bytes] = {}
        self._slots: object = None  # Of the games that `_first_id` is for.
        self._first_id, self._failure = 0, ""

    def answer(self, flight: "Flight", slots: Ints) -> None:
        workspace, entrants = flight.workspace, flight.slots["entrant"][slots]
        groups = [
            (workspace.table.bots[entrant], own, workspace.view_numbers(entrant, own))
            for entrant in range(workspace.table.seats)
            if len(own := slots[entrants == entrant])
        ]
        self.answer_for(groups, workspace.table.rules, flight.slots, flight.views, flight.games.start)

    def answer_for(
        self, groups: list[tuple[Bot, Ints, Ints]], rules: Rules, slots: Any, views: Any, first_game: int
    ) -> None:
        """A group is a bot, the slots that wait for it, and its view in each. A fault answers RAISED."""
        process = self._process = self._process or POOL.take(self._command, self._fingerprint)
        if slots is not self._slots:  # Ids never repeat, so no game can be taken for another.
            self._slots, self._first_id = slots, process.games_seen - first_game
        process.games_seen = self._first_id + int(slots["game"]["round"]["game"].max()) + 1
        draws, pieces = self._command.draws, []
        for bot, waiting, own_views in groups:
            if bot not in self._starts:
                self._starts[bot] = line_start(bot, rules)
            while len(waiting):
                count, size = _write_lines(
                    self._out, self._starts[bot], slots, views, waiting, own_views, self._first_id, draws
                )
                pieces.append(self._out[:size].tobytes())
                waiting, own_views = waiting[count:], own_views[count:]
        waiting, own_views = (np.concatenate([group[part] for group in groups]) for part in (1, 2))

        lines, failure = process.ask(b"".join(pieces), len(waiting))
        answers: list[Any] = [read_answer(line, draws) for line in lines[: len(waiting) + 1]]
        if None in answers:
            del answers[answers.index(None) :]
            failure = (
                f"wrote {quoted(lines[len(answers)])} where a move was due "
                '("dudo", "calza" or {"quantity": 3, "face": 4}, with all else sent to stderr)'
            )
        if failure:
            self._failure, slots["answer"][waiting[min(len(answers), len(waiting) - 1)]] = failure, RAISED
        else:
            slots["answer"][waiting], unused = zip(*answers, strict=True)
            if any(unused):
                views["_draws"][own_views] -= unused

    def failure(self, view: NarrowView) -> str:
        return self._failure

    def last_words(self) -> str:
        return self._process.last_words() if self._process else ""

    def release(self, *, is_sound: bool) -> None:
        if self._process and is_sound and self._process.close.alive:
            POOL.give_back(self._process, self._fingerprint)
            self._process = self._slots = None
        elif self._process:
            self._process.close()
