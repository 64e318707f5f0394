"""What an agent sees and does: a network's inputs as fractions, and a number for every move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.bots.network.actions import CALLS
from harness.bots.network.observing import INPUTS, ONE, observe_in_places, with_methods
from harness.bots.showing import show_turn
from harness.bots.views import FullView
from harness.engine.turns import Slot
from harness.game import moves, packed, state
from harness.game.rules import FACES, MAX_TOTAL
from harness.support.jit import inline, kernel
from harness.support.text import check_range

_IN_ORDER = sum(
    packed.repeated(place, place) for place in range(FACES)
)  # Faces keep the order of the actions.
# By action: dudo, calza, and then the bids by quantity and face.
MOVES = np.array(
    [moves.DUDO, moves.CALZA]
    + [moves.bid(quantity, face) for quantity in range(1, MAX_TOTAL + 1) for face in range(1, FACES + 1)]
)


def action_count(starting_total: int) -> int:
    return CALLS + FACES * starting_total


def move_of(action: int) -> int:
    """The move that an environment's action stands for."""
    return int(MOVES[check_range("an action", action, 0, len(MOVES) - 1)])


def observation_of(view: FullView) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """The observation and the action mask that an environment would give in this seat."""
    observation, mask = (
        np.zeros(INPUTS, np.float32),
        np.zeros(action_count(view.seats * view.rules.dice), np.int8),
    )
    _describe(view, np.zeros(INPUTS, np.int16), observation, mask)
    return observation, mask


@inline
def _describe(view: FullView, inputs: Any, observation: Any, mask: Any) -> None:
    observe_in_places(view, inputs, _IN_ORDER)
    for index in range(INPUTS):
        observation[index] = inputs[index] * np.float32(1 / ONE)
    mask[0], mask[1] = view.can_dudo, view.can_calza
    for quantity in range(1, view.total + 1):
        for face in range(1, FACES + 1):
            mask[np.uint64(CALLS + FACES * (quantity - 1) + face - 1)] = quantity >= view.lowest(face)


@kernel
def describe_slots(slots: list[Slot], view: FullView, inputs: Any, observations: Any, masks: Any) -> None:
    """Fill the zeroed rows of each waiting slot. Out of turn, or with no game, action 0 passes."""
    for index in range(len(slots)):
        slot = slots[index]
        if slot.is_playing:
            show_turn(slot.game, view)
            _describe(with_methods(view), inputs, observations[index], masks[index])
        if not slot.is_playing or state.is_out_of_turn(slot.game.round):
            for action in range(masks.shape[1]):
                masks[index, action] = action < 1 + slot.is_playing
