"""Playing by a network: run its layers, and draw a move from the chances that they give."""

import math
from pathlib import Path
from typing import Annotated, Any
from weakref import WeakValueDictionary

import numpy as np

from harness.bots.interface import Bot, Param, Strategy
from harness.bots.network.actions import ACTIONS, list_moves
from harness.bots.network.observing import INPUTS, observe
from harness.bots.network.weights import (
    HIDDEN,
    MAX_ACTIVATION,
    OUTPUTS,
    SUM_ONE,
    WEIGHT_BITS,
    Int16s,
    Weights,
    digest_of,
    from_document,
)
from harness.bots.views import FullView
from harness.support.files import read_document
from harness.support.jit import inline, kernel
from harness.support.structs import Bytes, Floats, Int32s, Struct

TEMPERATURE = Param(1.0, 1.0, 100.0)
EXPERT_FILE = Path(__file__).with_name("expert.json")
_AT_ONCE = 4
_strategies: WeakValueDictionary[str, Strategy] = WeakValueDictionary()


class Thought(Struct):
    """The working of one decision."""

    inputs: Annotated[Int16s, INPUTS]
    hidden: Annotated[Int16s, HIDDEN]
    sums: Annotated[Int32s, HIDDEN]  # In the end, the outputs.
    active: Annotated[Bytes, INPUTS + _AT_ONCE]
    levels: Annotated[Int16s, INPUTS + _AT_ONCE]
    moves: Annotated[Bytes, ACTIONS]
    chances: Annotated[Floats, ACTIONS]


_LAYOUT = Thought.layout
_SLOTS = _LAYOUT.itemsize // 8


@inline
def _add_up(thought: Thought, inputs: Int16s, matrix: Int16s, biases: Int32s, width: int) -> None:
    """Most inputs are 0, so only the others' rows are read, a few to each pass over the sums."""
    count = 0
    for index in range(len(inputs)):
        thought.active[np.uint64(count)], thought.levels[np.uint64(count)] = index, inputs[index]
        count += inputs[index] != 0
    for spare in range(_AT_ONCE):
        thought.active[count + spare] = thought.levels[count + spare] = 0
    for output in range(width):
        thought.sums[output] = biases[output]
    for first in range(0, count, _AT_ONCE):
        rows, levels = thought.active[first:], thought.levels[first:]
        a, b, c, d = matrix[rows[0]], matrix[rows[1]], matrix[rows[2]], matrix[rows[3]]
        level_a, level_b, level_c, level_d = levels[0], levels[1], levels[2], levels[3]
        for output in range(width):
            thought.sums[output] += (
                a[output] * level_a + b[output] * level_b + c[output] * level_c + d[output] * level_d
            )


@inline
def _activate(thought: Thought) -> None:
    for unit in range(HIDDEN):
        thought.hidden[unit] = min(max(thought.sums[unit] >> WEIGHT_BITS, 0), MAX_ACTIVATION)


@kernel
def _weigh_moves(weights: Weights, temperature: float, thought: Thought) -> None:
    _add_up(thought, thought.inputs, weights.first, weights.first_biases, HIDDEN)
    _activate(thought)
    _add_up(thought, thought.hidden, weights.second, weights.second_biases, HIDDEN)
    _activate(thought)
    _add_up(thought, thought.hidden, weights.last, weights.last_biases, OUTPUTS)
    best, everything, scale = -(2**31), 0.0, 1 / (SUM_ONE * temperature)
    for action in range(ACTIONS):
        best = max(best, thought.sums[action] if thought.moves[action] else best)
    for action in range(ACTIONS):
        thought.chances[action] = (
            math.exp((thought.sums[action] - best) * scale) if thought.moves[action] else 0
        )
        everything += thought.chances[action]
    for action in range(ACTIONS):
        thought.chances[action] /= everything


@inline
def think(view: FullView, temperature: float, weights: Weights) -> Any:
    """A `Thought`, with each action's move and chance. It lasts until the view's next."""
    thought = view._memory[:_SLOTS].view(_LAYOUT)[0]
    observe(view, thought["inputs"])
    list_moves(view, temperature, thought["moves"])
    # Sharpness fades with heat, so that a warm level is about as warm at every table.
    _weigh_moves(weights, temperature - 1 + 1 / weights.sharpness[int(view.seats > 2)], thought)
    return thought


@inline
def drawn_action(thought: Thought, luck: float) -> int:
    """The first action at which the running sum of the chances passes `luck`."""
    chosen, passed = 0, 0.0
    for action in range(ACTIONS):
        chosen = action if thought.moves[action] != 0 and passed <= luck else chosen
        passed += thought.chances[action]
    return chosen


def network(view: FullView, temperature: float, weights: Weights) -> int:
    """Mixes its moves as a trained network says. A higher `temperature` mixes in more of the worse ones."""
    thought = think(view, temperature, weights)
    return int(thought.moves[drawn_action(thought, view.random())])


def is_network(bot: Bot) -> bool:
    return bot.strategy.function is network


def network_bot(weights: Weights, name: str) -> Bot:
    """Equal weights give equal bots, however often they are read."""
    digest = digest_of(weights)
    strategy = Strategy(network, FullView, {"temperature": TEMPERATURE}, data=weights, data_digest=digest)
    return Bot.of(_strategies.setdefault(digest, strategy)).found_as(name)


expert = network_bot(from_document(read_document(EXPERT_FILE)), "expert")
