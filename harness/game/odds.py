"""The exact chance that a bid is true, or exactly right, given one's own matches."""

import math

import numpy as np

from harness.game.rules import FACES, MAX_TOTAL
from harness.support.jit import inline
from harness.support.structs import Floats


def _binomial_tables() -> tuple[Floats, Floats]:
    """P(X = needed) and P(X >= needed), each indexed [wild, unseen, needed].

    Each entry is one division of integers, so equal odds are equal floats and ties are real.
    """
    exactly, at_least = np.zeros((2, 2, MAX_TOTAL + 1, MAX_TOTAL + 2))
    for wild, matching in enumerate((1, 2)):
        for unseen in range(MAX_TOTAL + 1):
            ways_at_least = 0
            for needed in range(unseen, -1, -1):
                ways = math.comb(unseen, needed) * matching**needed * (FACES - matching) ** (unseen - needed)
                ways_at_least += ways
                exactly[wild, unseen, needed] = ways / FACES**unseen
                at_least[wild, unseen, needed] = ways_at_least / FACES**unseen
    return exactly, at_least


EXACTLY, AT_LEAST = _binomial_tables()
TABLES = {"p_exact": EXACTLY, "p_true": AT_LEAST}


@inline
def p_at_least(needed: int, unseen: int, wild: bool) -> float:
    return float(AT_LEAST[int(wild), unseen, min(max(needed, 0), unseen + 1)])


@inline
def p_exactly(needed: int, unseen: int, wild: bool) -> float:
    return float(EXACTLY[int(wild), unseen, needed]) if 0 <= needed <= unseen else 0.0


@inline
def most_with(chance: float, unseen: int, wild: bool) -> int:
    """The most matches that the unseen dice hold with at least this chance, by bisection."""
    most = 0
    for step in (16, 8, 4, 2, 1):
        most += step * int(AT_LEAST[int(wild), unseen, most + step] >= chance)
    return most
