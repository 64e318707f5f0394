"""Cups: the 462 unordered handfuls of up to five dice, numbered from the empty one up by size."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from harness.game import packed
from harness.game.moves import aces_count_for
from harness.game.rules import ACES, FACES, MAX_DICE
from harness.game.switches import Switches
from harness.support.jit import inline
from harness.support.structs import Ints

CUP_DICE = [
    dice
    for size in range(MAX_DICE + 1)
    for dice in itertools.combinations_with_replacement(range(1, FACES + 1), size)
]
CUPS = len(CUP_DICE)
_NUMBER = {dice: cup for cup, dice in enumerate(CUP_DICE)}

# Cups of `size` dice run from FIRST_CUP[size] up to FIRST_CUP[size + 1].
FIRST_CUP = np.searchsorted([len(dice) for dice in CUP_DICE], np.arange(MAX_DICE + 2))
# [cup, face]: the dice that show the face. Column 0 is empty, so that faces index themselves.
SHOWING = np.array([[dice.count(face) for face in range(FACES + 1)] for dice in CUP_DICE])
HELD = SHOWING.sum(axis=1)
PACKED_FACES = np.array([sum(packed.unit(die - 1) for die in dice) for dice in CUP_DICE], np.int32)
CUP_CHANCE = np.array(
    [
        math.factorial(len(dice)) / math.prod(map(math.factorial, showing)) / FACES ** len(dice)
        for dice, showing in zip(CUP_DICE, SHOWING.tolist(), strict=True)
    ]
)


def cup_of(dice: Iterable[int]) -> int:
    return _NUMBER[tuple(sorted(dice))]


_BY_FACES = np.argsort(PACKED_FACES)
_SORTED_FACES = PACKED_FACES[_BY_FACES]


@inline
def cup_showing(showing: Ints) -> int:
    """The cup with this row of `SHOWING`."""
    faces = 0
    for face in range(1, FACES + 1):
        faces += showing[face] * packed.unit(face - 1)
    return int(_BY_FACES[np.searchsorted(_SORTED_FACES, faces)])


@inline
def count_matches(rules: Switches, faces: int, face: int, palifico: bool) -> int:
    """How many dice match a bid on `face`, among one cup's `PACKED_FACES` or the sum of several."""
    wild = packed.get(faces, ACES - 1) if aces_count_for(rules, face, palifico) else 0
    return packed.get(faces, face - 1) + wild
