"""Which parameters matter: what moving each one away from its tuned value costs."""

import itertools
from collections.abc import Mapping

import numpy as np
import pandas as pd

from harness.bots.interface import Bot, Param
from harness.study.results.opening import DIFFERS, SAME, UNSURE
from harness.study.search.arena import Arena
from harness.study.search.files import Tuning
from harness.study.search.steps import nudged, step_of, tidy
from harness.study.stats.contrasts import contrast

_EVEN_VALUES = 21


def profiles_of(
    arena: Arena, file: Tuning, best: Bot, ranges: Mapping[str, Param], budget: int
) -> pd.DataFrame:
    """A row for each value tried, on a fresh seed, with the other parameters at their best.

    Of two matchups, a row shows the one in which the value does worse.
    """
    points = []
    for name, param in ranges.items():
        own = best.settings[name]
        values = [*np.linspace(param.low, param.high, _EVEN_VALUES).tolist(), *nudged(own, param)]
        tidied = {own, *(tidy(value, param, arena.most_unseen) for value in values)}
        points += [(name, value) for value in sorted(tidied)]
    tunes = [best(**{name: value}) for name, value in points]
    distinct = list(dict.fromkeys(tunes))
    games = max(budget // len(distinct) // len(arena.setups), 1)
    measured = arena.score(distinct, file.fresh_seed(2), [range(games)] * len(distinct))
    scores = dict(zip(distinct, measured, strict=True))

    gaps = arena.weakness_signs[:, None] * np.array([scores[tune].wins - scores[best].wins for tune in tunes])
    worse = gaps[np.arange(len(tunes)), gaps.sum(axis=2).argmax(axis=1)]
    effect = contrast(worse, scores[best].games[0], family=max(len(distinct) - 1, 1) * len(arena.matchups))
    is_best = np.array([tune == best for tune in tunes])
    se, low, high = (np.where(is_best, 0, effect[column]) for column in ("se", "ci_low", "ci_high"))
    is_same = (low >= -file.margin) & (high <= file.margin)
    differs = (low > file.margin) | (high < -file.margin)
    return pd.DataFrame(points, columns=["parameter", "value"]).assign(
        is_best=is_best,
        games=games,
        weaker_by=effect["difference"],
        se=se,
        ci_low=low,
        ci_high=high,
        verdict=np.select([is_same, differs], [SAME, DIFFERS], UNSURE),
    )


def plateaus_of(
    profiles: pd.DataFrame, ranges: Mapping[str, Param], margin: float, most_unseen: int
) -> pd.DataFrame:
    """For each parameter, the unbroken run of steps around the best that are all within the margin."""
    rows = []
    for name, profile in profiles.groupby("parameter", sort=False):
        points = profile.to_dict("records")
        best = next(point for point in points if point["is_best"])
        worst = max(points, key=lambda point: abs(point["weaker_by"]))
        runs = (list(run) for _, run in itertools.groupby(points, lambda point: point["verdict"] == SAME))
        plateau = next(run for run in runs if best in run)
        rows.append(
            {
                "parameter": name,
                "best": best["value"],
                "low": step_of(plateau[0]["value"], ranges[str(name)], most_unseen)[0],
                "high": step_of(plateau[-1]["value"], ranges[str(name)], most_unseen)[1],
                "margin": margin,
                "largest_effect": worst["weaker_by"],
                "largest_effect_se": worst["se"],
                "values_tried": len(points),
                "values_unsure": sum(point["verdict"] == UNSURE for point in points),
            }
        )
    return pd.DataFrame(rows)
