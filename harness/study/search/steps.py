"""Only so many odds occur, so a threshold's value matters only up to the step on which it lies."""

import functools
import math

import numpy as np

from harness.bots.interface import Param
from harness.game import odds
from harness.support.structs import Floats

# Shares of a parameter's range.
_RESOLUTION = 0.002  # For one that has no steps.
_NUDGES = (0.005, 0.015, 0.04)


@functools.cache
def _edges(threshold_on: str, most_unseen: int) -> Floats:
    return np.unique(np.append(odds.TABLES[threshold_on][:, 1 : most_unseen + 1], [0.0, 1.0]))


def value_at(place: float, param: Param) -> float:
    """The value at a place from 0 to 1. Odds crowd near 0 and 1, so a threshold is searched finely there."""
    share = math.sin(place * math.pi / 2) ** 2 if param.threshold_on else place
    padding = 0.499 * param.whole  # So that the ends round from as wide a stretch as the rest.
    return param.low - padding + share * (param.high - param.low + 2 * padding)


def nudged(value: float, param: Param) -> list[float]:
    """Values a little to each side."""
    steps = [max(share * (param.high - param.low), param.whole) for share in _NUDGES]
    return [min(max(value + sign * step, param.low), param.high) for step in steps for sign in (-1, 1)]


def step_of(value: float, param: Param, most_unseen: int) -> tuple[float, float]:
    """The values above the first and up to the second play the same. Without steps, both are `value`."""
    if not param.threshold_on or param.whole or not 0 < value <= 1:
        return value, value
    edges = _edges(param.threshold_on, most_unseen)
    above = np.searchsorted(edges, value)
    return max(float(edges[above - 1]), param.low), min(float(edges[above]), param.high)


def tidy(value: float, param: Param, most_unseen: int) -> float:
    """A short number near `value`. For a threshold it plays the same, and is near the middle of its step."""
    if param.whole:
        return round(value)
    low, high = step_of(value, param, most_unseen)
    middle, slack = (low + high) / 2, (high - low) / 4
    if not param.threshold_on:
        slack = (param.high - param.low) * _RESOLUTION / 2
    roundings = (round(middle, digits) for digits in range(17))
    return min(
        max(next((each for each in roundings if abs(each - middle) <= slack), middle), param.low), param.high
    )
