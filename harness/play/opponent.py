"""A bot in a seat of a game by hand. It runs as plain Python, so that nothing needs compiling."""

import numpy as np

from harness.bots.entry import checked_move
from harness.bots.interface import Bot
from harness.bots.views import FullView
from harness.engine import faults, machine
from harness.engine.turns import after_mistakes
from harness.game import dice
from harness.game.notation import spell
from harness.play.game import Game
from harness.support.errors import BotError


class Opponent:
    def __init__(self, bot: Bot, seat: int, game: Game) -> None:
        self._bot, self._game, self._view = bot, game, FullView.new()
        with np.errstate(over="ignore"):  # The generator's arithmetic wraps round on purpose.
            machine.begin_view(self._view, dice.stream_key(game.dice.bots_key, seat))

    def move(self) -> int:
        game, view = self._game, self._view
        for finished in game.rounds[len(view.history) : -1]:
            machine.show_reveal(finished, view)
        machine.show_turn(game.rules, game.round, game.seats, view)
        situation = faults.describe_situation(view)
        try:
            move = checked_move(self._bot.decide(view))
        except Exception as error:
            raise BotError(f"{self._bot.name} {faults.describe_exception(error)}, {situation}.") from None
        if game.objection(move):
            raise BotError(f"{self._bot.name} made an illegal move, {spell(move)}, {situation}.")
        with np.errstate(over="ignore"):
            return int(after_mistakes(game.rules, game.round, self._bot, move, game.dice.bots_key))
