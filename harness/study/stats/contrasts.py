"""Differences between tables that shared their dice, and corrections for making many claims."""

import math

import numpy as np
from scipy import special

from harness.study.stats.measures import ALPHA, Numbers, Z, ratio
from harness.support.structs import Floats

FEW_GAMES = 200  # Under this, an error is too rough to say what other numbers of games would show.
_ROUNDING = 1e-9  # Exact answers that are closer than this are equal.
_Z_POWER = float(special.ndtri(0.8))


def contrast(
    block_gaps: Numbers, block_games: Numbers, *, is_exact: bool = False, family: int = 1
) -> dict[str, Numbers]:
    """`difference`, `se`, `ci_low`, `ci_high` and `p_value`, from the gaps in wins by block (last axis).

    Blocks are independent, so their scatter includes whatever the tables' shared dice cancel.
    The intervals hold together at 95% for `family` differences.
    """
    difference, se = ratio(block_gaps, block_games)
    if is_exact:
        se, reach, p_value = np.zeros_like(difference), 0.0, 1.0 * (np.abs(difference) < _ROUNDING)
    else:
        # One more game's worth of scatter, so that a few blocks that happen to agree prove nothing.
        # A single block shows no scatter, so it gets the most that gaps of one win a game can have.
        games = block_games.sum()
        se = np.where(np.isnan(se), games**-0.5, np.hypot(se, 1 / games))
        freedom = max(np.count_nonzero(block_games) - 1, 1)
        reach = special.stdtrit(freedom, 1 - ALPHA / 2 / family) * se
        p_value = 2 * special.stdtr(freedom, -np.abs(difference / se))
    low, high = np.maximum(difference - reach, -1), np.minimum(difference + reach, 1)
    return {"difference": difference, "se": se, "ci_low": low, "ci_high": high, "p_value": p_value}


def holm(p_values: Numbers) -> Floats:
    """Holm's step-down correction: each p-value, allowing for all the others having been tested too."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def power(difference: float, se: float, games: int, at_games: int) -> float:
    """The chance that a 95% test finds this difference in `at_games`, if `se` was measured in `games`."""
    return float(special.ndtr(abs(difference) / (se * math.sqrt(games / at_games)) - Z))


def games_to_settle(difference: float, se: float, games: int, family: int = 1) -> float:
    """The games that find this difference four times in five, in one of `family` 95% tests.

    Infinite if these games give no way to tell.
    """
    if not difference or games < FEW_GAMES:
        return math.inf
    needed_ratio = float(special.ndtri(1 - ALPHA / 2 / family)) + _Z_POWER
    return max(games * (needed_ratio * se / difference) ** 2, FEW_GAMES)
