"""A network that notes down each of its decisions, to be learned from."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from harness.bots.interface import Bot, Strategy
from harness.bots.network.actions import ACTIONS
from harness.bots.network.observing import INPUTS
from harness.bots.network.policy import drawn_action, think
from harness.bots.network.weights import SUM_ONE, VALUE, Int16s, Weights
from harness.bots.views import FullView
from harness.support.structs import Bytes, Ints, Struct

NOTES = 8192
_Float32s = NDArray[np.float32]


class Notebook(Struct):
    """The first `NOTES` decisions are kept whole. Of later ones there is only the count."""

    weights: Weights
    count: int
    inputs: Annotated[Int16s, NOTES, INPUTS]
    moves: Annotated[Bytes, NOTES, ACTIONS]
    action: Annotated[Bytes, NOTES]
    log_chance: Annotated[_Float32s, NOTES]
    value: Annotated[_Float32s, NOTES]
    game: Annotated[Ints, NOTES]
    round_number: Annotated[Ints, NOTES]
    seat: Annotated[Ints, NOTES]


def learner(view: FullView, notebook: Notebook) -> int:
    thought = think(view, 1.0, notebook.weights)
    action, note = drawn_action(thought, view.random()), notebook.count
    notebook.count += 1
    if note < NOTES:
        for index in range(INPUTS):
            notebook.inputs[note, index] = thought.inputs[index]
        for index in range(ACTIONS):
            notebook.moves[note, index] = thought.moves[index]
        notebook.action[note], notebook.log_chance[note] = action, math.log(thought.chances[action])
        notebook.value[note] = thought.sums[VALUE] / SUM_ONE
        notebook.game[note], notebook.round_number[note], notebook.seat[note] = (
            view._game,
            view._round_count,
            view.seat,
        )
    return int(thought.moves[action])


def learner_bot(notebook: Notebook) -> Bot:
    return Bot.of(Strategy(learner, FullView, {}, data=notebook))
