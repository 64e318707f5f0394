"""A bot in a seat of a game by hand. A function runs as plain Python, so that nothing needs compiling."""

import numpy as np

from harness.bots import showing
from harness.bots.entry import RAISED, asker
from harness.bots.identity import fingerprint
from harness.bots.interface import Bot
from harness.bots.views import FullView
from harness.engine import faults
from harness.engine.programs import Program
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.engine.turns import Slot, after_mistakes
from harness.engine.watchdog import StuckError, with_time_limit
from harness.game import dice, state
from harness.game.notation import spell
from harness.game.rules import Rules
from harness.play.game import FairGame
from harness.support.errors import BotError

_TRIAL_GAMES = 20


def try_out(bot: Bot, rules: Rules, seats: int) -> None:
    """Users' narrow bots and programs must be repeatable here too, as the engine requires."""
    if bot.strategy.command or (bot.is_narrow and not bot.strategy.is_builtin):
        play_games(Table.of([bot.in_python()] * seats, rules), 0, range(_TRIAL_GAMES))


class Opponent:
    def __init__(self, bot: Bot, seat: int, game: FairGame) -> None:
        self._bot, self._game, self._view = bot, game, FullView.new()
        self._ask = asker(bot, self._view)
        self._rounds_shown, self._slots = 0, Slot.array(1)
        self._program = Program(bot, fingerprint(bot.strategy)) if bot.strategy.command else None
        with np.errstate(over="ignore"):  # The generator's arithmetic wraps round on purpose.
            showing.begin_view(self._view, dice.stream_key(game.dice.bots_key, seat))

    def move(self) -> int:
        game, bot, view = self._game, self._bot, self._view
        for settled in game.settled[self._rounds_shown :]:
            showing.show_reveal(settled, view)
        self._rounds_shown = len(game.settled)
        showing.show_turn(game.state, view)
        move = self._ask_program(self._program) if self._program else self._ask_function()
        if not state.allows(game.state, move) and not state.is_out_of_turn(game.round):
            raise self._fault(f"made an illegal move, {spell(move)}")
        with np.errstate(over="ignore"):
            return int(after_mistakes(game.state, bot, move, game.dice.bots_key))

    def _ask_function(self) -> int:
        try:
            # A built-in bot may be compiling, which is no fault.
            return with_time_limit(self._ask, lambda: None if self._bot.strategy.is_builtin else 0)
        except StuckError as error:
            raise self._fault(str(error)) from None
        except Exception as error:
            raise self._fault(faults.describe_exception(error)) from None

    def _ask_program(self, program: Program) -> int:
        slot, only = self._slots[0], np.zeros(1, np.int64)
        slot.game = self._game.state
        program.answer_for([(self._bot, only, only)], self._game.rules, self._slots, self._view.base, 0)
        if slot.answer == RAISED:
            raise self._fault(program.failure(self._view))
        return int(slot.answer)

    def _fault(self, what: str) -> BotError:
        last_words = self._program.last_words() if self._program else ""
        return BotError(f"{self._bot.name} {what}, {faults.describe_situation(self._view)}.{last_words}")
