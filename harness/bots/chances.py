"""The chance of each move, for bots that can tell: those on the narrow view, and networks."""

import math
from typing import Any

import numpy as np

from harness.bots.interface import Bot
from harness.bots.mistakes import Facing, bluffed, blundered, facing_with
from harness.bots.network.policy import is_network, think
from harness.game import moves
from harness.game.cups import cup_showing
from harness.game.rules import FACES
from harness.game.switches import Switches
from harness.support.jit import kernel
from harness.support.structs import Floats

_LUCKS = math.factorial(FACES)  # So many even steps of luck fall evenly on a mistake's choices.


def tells_chances(bot: Bot) -> bool:
    return bot.is_narrow or is_network(bot)


def move_chances(bot: Bot, view: Any) -> dict[int, float]:
    """On the bot's own turn, after its bluffs and blunders."""
    if is_network(bot):
        thought = think(view, bot.settings["temperature"], bot.strategy.data)  # type: ignore[arg-type]
        meant = zip(thought.moves.tolist(), thought.chances.tolist(), strict=True)
        chances = {move: chance for move, chance in meant if move}
    else:
        chances = {int(bot.decide(view)): 1.0}
    if not bot.bluff and not bot.blunder:
        return chances
    facing = facing_with(
        cup_showing(view.cup), moves.code_of(view.quantity, view.face), view.total, view.palifico
    )
    made = np.zeros(moves.MOVE_CODES)
    for move, chance in chances.items():
        _spread(view.rules, move, facing, chance * bot.blunder, chance * (1 - bot.blunder) * bot.bluff, made)
        made[move] += chance * (1 - bot.blunder) * (1 - bot.bluff)
    return {move: float(made[move]) for move in np.flatnonzero(made).tolist()}


@kernel
def _spread(rules: Switches, move: int, facing: Facing, blunder: float, bluff: float, made: Floats) -> None:
    for step in range(_LUCKS):
        luck = (step + 0.5) / _LUCKS
        made[blundered(rules, move, facing, luck)] += blunder / _LUCKS
        made[bluffed(rules, move, facing, luck) if moves.is_bid(move) else move] += bluff / _LUCKS
