"""Six counts below 32 in one integer, five bits each, so that one addition adds all six."""

from harness.support.jit import inline

WIDTH = 5
_MASK = (1 << WIDTH) - 1
_TOP = 5 * WIDTH
ONES = sum(1 << WIDTH * index for index in range(6))
_COUNTDOWN = sum((5 - index) << WIDTH * index for index in range(6))


@inline
def unit(index: int) -> int:
    return 1 << WIDTH * index


@inline
def repeated(index: int, count: int) -> int:
    return count << WIDTH * index


@inline
def get(counts: int, index: int) -> int:
    return counts >> WIDTH * index & _MASK


@inline
def total(counts: int) -> int:
    """The sum, which must be below 32: multiplying by `ONES` gathers it in the top field."""
    return counts * ONES >> _TOP & _MASK


@inline
def nonzero(counts: int) -> int:
    """1 in each field that is not zero. The counts must be below 8."""
    return (counts | counts >> 1 | counts >> 2) & ONES


@inline
def equal_to_one(counts: int) -> int:
    """1 in each field that is 1. The counts must be below 8."""
    return counts & ~(counts >> 1 | counts >> 2) & ONES


@inline
def first_nonzero_from(counts: int, start: int) -> int:
    """The index of the first count that is not zero, from `start` on and wrapping round."""
    everywhere = nonzero(counts)
    onwards = everywhere & -unit(start)
    candidates = onwards if onwards else everywhere
    # The lowest set bit shifts the countdown so that its own index lands in the top field.
    return (candidates & -candidates) * _COUNTDOWN >> _TOP & _MASK
