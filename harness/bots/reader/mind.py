"""What the reader keeps in its memory."""

from typing import Annotated

import numpy as np

from harness.bots.views import MEMORY_SLOTS, FullView
from harness.game.cups import FIRST_CUP, SHOWING
from harness.game.moves import aces_count_for
from harness.game.rules import ACES, FACES, MAX_DICE, MAX_SEATS, MAX_TOTAL, Rules
from harness.game.switches import switches_of
from harness.support.jit import inline
from harness.support.structs import Floats, Ints, Struct

COUNTS = MAX_DICE + 1  # A cup holds from 0 to 5 matches.
NOTCHES = 40  # An opponent's thresholds are each taken to be one of 1/40, 2/40, ... 1.

# Ways to choose a raise: the greatest that is likely enough, the least that is likely enough, a face
# of which it holds many, a face of which it holds few, and without a look at the cup.
HABITS = 5
BOLD, TIMID, HONEST, BLUFF, BLIND = range(HABITS)

# A style is a mix of habits. Each row is its prior, then the share of each habit.
_STYLES = np.array(
    [
        [0.30, 0.98, 0.00, 0.01, 0.00, 0.01],
        [0.07, 0.70, 0.00, 0.05, 0.20, 0.05],
        [0.07, 0.40, 0.00, 0.05, 0.50, 0.05],
        [0.16, 0.00, 0.98, 0.01, 0.00, 0.01],
        [0.05, 0.00, 0.60, 0.10, 0.25, 0.05],
        [0.17, 0.05, 0.05, 0.85, 0.00, 0.05],
        [0.08, 0.05, 0.05, 0.50, 0.25, 0.15],
        [0.04, 0.05, 0.05, 0.00, 0.85, 0.05],
        [0.06, 0.00, 0.00, 0.05, 0.05, 0.90],
    ]
)
STYLE_PRIOR, STYLE_HABITS = _STYLES[:, 0].copy(), _STYLES[:, 1:].copy()
STYLES = len(_STYLES)

# [whether aces are wild, cup, face]
MATCHES = np.array(
    [
        np.column_stack(
            [
                SHOWING[:, face] + SHOWING[:, ACES] * aces_count_for(switches_of(Rules()), face, not are_wild)
                for face in range(FACES + 1)
            ]
        )
        for are_wild in (False, True)
    ],
    np.uint8,
)


class Opponent(Struct):
    # Over the game. Each of these is a posterior over the notches.
    style: Annotated[Floats, STYLES, NOTCHES]  # Jointly with the confidence that its raises need.
    challenge: Annotated[Floats, NOTCHES]
    calza: Annotated[Floats, NOTCHES]
    # The same, summed: [notch] is the chance that the threshold is met by odds at that notch.
    habit_up_to: Annotated[Floats, HABITS, NOTCHES + 1]
    challenge_up_to: Annotated[Floats, NOTCHES + 1]
    calza_up_to: Annotated[Floats, NOTCHES + 1]
    # Over the round.
    cup_weights: Annotated[Floats, int(np.diff(FIRST_CUP).max())]
    matches: Annotated[Floats, FACES + 1, COUNTS]  # [face, count]: the chance that it holds so many.


class Raise(Struct):
    """One raise as its maker saw it, tabulated by [face, matches] so that each cup is quick to try."""

    quantity: int
    face: int
    are_wild: bool
    is_lowest: bool  # The least legal quantity of its face.
    notch: Annotated[Ints, COUNTS]  # Of the raise itself.
    rank_at_quantity: Annotated[Floats, FACES + 1, COUNTS]
    rank_at_lowest: Annotated[Floats, FACES + 1, COUNTS]
    bolder_notch: Annotated[Ints, FACES + 1, COUNTS]  # Of the least raise of a greater quantity.
    meeker_notch: Annotated[Ints, FACES + 1, COUNTS]  # Of a lower raise.
    appeal: Annotated[Floats, FACES + 1, COUNTS]  # To an honest player.
    lure: Annotated[Floats, FACES + 1, COUNTS]  # To a bluffer.
    honest_quantity: Annotated[Floats, COUNTS]
    without_calling: Annotated[Floats, COUNTS]  # By its matches for the bid that it faced.
    blind_quantity: float
    open_faces: int


class Mind(Struct):
    has_priors: bool
    rounds_learned: int
    round_in_view: int  # Counted from 1.
    bids_weighed: int
    opponents: Annotated[list[Opponent], MAX_SEATS]
    raised: Raise
    others: Annotated[Floats, MAX_TOTAL + COUNTS]  # Scratch: how many dice of a face some seats hold.
    # Scratch: [own call or the next player's, dudo or calza, surplus], the result to the reader.
    payoffs: Annotated[Floats, 2, 2, 2 * MAX_DICE + 1]


_LAYOUT = Mind.layout
_SLOTS = _LAYOUT.itemsize // 8
assert _SLOTS <= MEMORY_SLOTS


@inline
def mind_of(view: FullView) -> Mind:
    return view.memory[:_SLOTS].view(_LAYOUT)[0]  # type: ignore[no-any-return]


@inline
def notch_of(odds: float) -> int:
    """How many of the thresholds these odds meet."""
    return int(odds * NOTCHES + 1e-9)
