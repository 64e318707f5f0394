"""A bot in a seat of a game by hand. It runs as plain Python, so that nothing needs compiling."""

import numpy as np

from harness.bots import showing
from harness.bots.entry import checked_move
from harness.bots.interface import Bot
from harness.bots.views import FullView
from harness.engine import faults
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.engine.turns import after_mistakes
from harness.engine.watchdog import StuckError, with_time_limit
from harness.game import dice, state
from harness.game.notation import spell
from harness.game.rules import Rules
from harness.play.game import FairGame
from harness.support.errors import BotError

_TRIAL_GAMES = 20


def try_out(bot: Bot, rules: Rules, seats: int) -> None:
    """A user's narrow bot is held to one answer in each situation here too, as the engine holds it."""
    if bot.is_narrow and not bot.strategy.is_builtin:
        play_games(Table.of([bot.in_python()] * seats, rules), 0, range(_TRIAL_GAMES))


class Opponent:
    def __init__(self, bot: Bot, seat: int, game: FairGame) -> None:
        self._bot, self._game, self._view = bot, game, FullView.new()
        self._rounds_shown = 0
        with np.errstate(over="ignore"):  # The generator's arithmetic wraps round on purpose.
            showing.begin_view(self._view, dice.stream_key(game.dice.bots_key, seat))

    def move(self) -> int:
        game, bot, view = self._game, self._bot, self._view
        for settled in game.settled[self._rounds_shown :]:
            showing.show_reveal(settled, game.seats, view)
        self._rounds_shown = len(game.settled)
        showing.show_turn(game.state, view)
        situation = faults.describe_situation(view)
        try:
            # A built-in bot may be compiling, which is no fault.
            move = with_time_limit(self._decide, lambda: None if bot.strategy.is_builtin else 0)
        except StuckError as error:
            raise BotError(f"{bot.name} {error}, {situation}.") from None
        except Exception as error:
            raise BotError(f"{bot.name} {faults.describe_exception(error)}, {situation}.") from None
        if not state.allows(game.state, move) and not state.is_out_of_turn(game.round):
            raise BotError(f"{bot.name} made an illegal move, {spell(move)}, {situation}.")
        with np.errstate(over="ignore"):
            return int(after_mistakes(game.state, bot, move, game.dice.bots_key))

    def _decide(self) -> int:
        return checked_move(self._bot.decide(self._view))
