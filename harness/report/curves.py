"""Win rate against one parameter."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from harness.report import style
from harness.report.titles import name_table
from harness.study.experiment.setups import SETUP_COLUMNS
from harness.study.results.opening import Results
from harness.study.stats.measures import Z, proportion
from harness.study.sweep.analysis import rows_with
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.text import choose

_MOST_POINTS = 12  # More than this are drawn as steps in a band.
_SERIES = ["stage", "bot", *SETUP_COLUMNS]

Curve = tuple[str, pd.DataFrame]  # A label, and rows with a `value`, a `win_rate` and its interval.


def plot_win_rate(
    results: Results | StrPath, parameter: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Win rate against a swept parameter, by default the first, for each stage and setup.

    Other parameters are held at the values that the levels share, or else averaged over.
    """
    results = style.opened(results)
    parameter = _parameter(results, parameter)
    held = _shared_by_levels(results, parameter)
    if held is None:
        return plot_effect(results, parameter, ax=ax)
    cells = results.cells[rows_with(results.cells, held)]
    cells = cells[cells["in_grid"]].sort_values("games", ascending=False, na_position="first", kind="stable")
    curves = [
        (f"{style.describe(values) or style.plain(rows['stage'].iloc[0])} ({style.sample_label(rows)})", rows)
        for values, rows in style.split(cells.assign(value=cells[parameter]), _SERIES)
    ]
    levels = cells.dropna(subset="level").drop_duplicates("level").set_index("level")[parameter]
    ax = style.axes_or_new(ax)
    original = _original_curve(results, levels)
    handles = _draw(ax, cells, curves + original)
    if 0 < len(levels) == levels.nunique() == cells[parameter].nunique():
        ax.set_xticks(levels, [f"{value:g}\n{style.plain(level)}" for level, value in levels.items()])
    ax.set_xlabel(parameter + (f" (with {style.describe(held)})" if held else ""))
    sampled = pd.concat([cells, *(rows for _, rows in original)])
    style.draw_legend(ax, handles, style.intervals_label(sampled, _marks(curves)))
    return ax


def plot_effect(results: Results | StrPath, parameter: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A parameter's main effect in the largest stage: the win rate, averaged over the rest of the grid."""
    results = style.opened(results)
    parameter, results = _parameter(results, parameter), results.where(stage=results.largest_stage)
    effects = results.effects[results.effects["parameter"] == parameter]
    reach = Z * effects["win_rate_se"]
    effects = effects.assign(ci_low=effects["win_rate"] - reach, ci_high=effects["win_rate"] + reach)
    sample = f"{style.plain(results.largest_stage)} ({style.sample_label(results.cells)})"
    curves = [(style.describe(values) or sample, rows) for values, rows in style.split(effects, _SERIES)]
    ax = style.axes_or_new(ax)
    handles = _draw(ax, results.cells[results.cells["in_grid"]], curves)
    ax.set_xlabel(
        parameter + (" (mean over the rest of the grid)" if len(results.label["swept"]) > 1 else "")
    )
    style.draw_legend(ax, handles, style.intervals_label(results.cells, _marks(curves)))
    return ax


def _parameter(results: Results, name: str | None) -> str:
    if not results.swept:
        raise InputError(f"{results.name} sweeps no parameter. Try plot_levels or plot_cross_table.")
    return choose(name or results.swept[0], results.swept, "swept parameter")


def _shared_by_levels(results: Results, parameter: str) -> dict[str, Any] | None:
    """The levels' common value of each other swept parameter, or None if one has no such value."""
    levels = results.where(in_grid=True).cells.dropna(subset="level")
    others = [name for name in results.swept if name != parameter]
    if any(levels[name].nunique() != 1 for name in others):
        return None
    return {name: float(levels[name].iloc[0]) for name in others}


def _original_curve(results: Results, levels: "pd.Series[float]") -> list[Curve]:
    original = results.label["original"] or {"win_rate": {}}
    if not (names := [name for name in levels.index if name in original["win_rate"]]):
        return []
    games, rates = original["games"], np.array([original["win_rate"][name] for name in names])
    figures = pd.DataFrame(proportion(rates * games, games)).assign(
        value=levels[names].to_numpy(), games=games
    )
    return [(f"original study ({games:,} games)", figures)]


def _marks(curves: list[Curve]) -> str:
    is_dense = [len(rows) > _MOST_POINTS for _, rows in curves]
    return "Bands" if all(is_dense) else "Bands and bars" if any(is_dense) else "Bars"


def _draw(ax: Axes, cells: pd.DataFrame, curves: list[Curve]) -> list[Any]:
    values = np.unique(np.concatenate([rows["value"] for _, rows in curves]))
    is_dense, gap = len(values) > _MOST_POINTS, np.diff(values).min(initial=np.ptp(values))
    handles = []
    for index, (label, rows) in enumerate(curves):
        rows = rows.sort_values("value")
        figures = rows["win_rate"], rows["ci_low"], rows["ci_high"]
        if is_dense and len(rows) > _MOST_POINTS:
            handles.append(style.draw_steps(ax, rows["value"], *figures, index, label))
        else:
            aside = 0 if is_dense else gap * min(0.07, 0.5 / len(curves)) * (index - (len(curves) - 1) / 2)
            handles.append(style.draw_points(ax, rows["value"] + aside, *figures, index, label))
    if gap >= np.ptp(values) / _MOST_POINTS:
        ax.set_xticks(values, [f"{value:g}" for value in values])
    for players in cells["players"].unique():
        style.draw_chance(ax, 1 / players)
    ax.set_ylabel(style.score_label(cells))
    name_table(ax, cells)
    return handles
