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
def _entry(table: Floats, needed: int, unseen: int, wild: bool) -> float:
    """Past `unseen` it is 0. Unsigned indices spare compiled code its checks for negative ones."""
    return float(table[int(wild), np.uint64(unseen), np.uint64(min(needed, MAX_TOTAL + 1))])


@inline
def p_at_least(needed: int, unseen: int, wild: bool) -> float:
    return _entry(AT_LEAST, max(needed, 0), unseen, wild)


@inline
def p_exactly(needed: int, unseen: int, wild: bool) -> float:
    return _entry(EXACTLY, needed if needed >= 0 else unseen + 1, unseen, wild)


@inline
def most_with(chance: float, unseen: int, wild: bool) -> int:
    """The most matches that the unseen dice hold with at least this chance, by bisection."""
    most = 0
    for step in (16, 8, 4, 2, 1):
        most += step * (_entry(AT_LEAST, most + step, unseen, wild) >= chance)
    return most
