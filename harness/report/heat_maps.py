"""Win rates over two axes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm

from harness.report import style
from harness.report.titles import name_table
from harness.study.experiment.setups import SETUP_COLUMNS, weakness_sign
from harness.study.results.opening import Results
from harness.study.stats.measures import ratio
from harness.study.sweep.analysis import groups_of
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.text import choose, plural, with_error

_MOST_LABELLED = 10  # Squares a side, above which there is no room for figures.
_MOST_NAMES = 40


def plot_heat_map(
    results: Results | StrPath,
    x: str | None = None,
    y: str | None = None,
    *,
    ax: Axes | None = None,
    span: float | None = None,
    colour_bar: bool = True,
) -> Axes:
    """Win rate over two swept parameters in the largest stage, averaged over any others.

    The colours run `span` each way from chance, as far as win rates go, and blue is a stronger tune.
    """
    results = style.opened(results)
    if len(results.swept) < 2:
        raise InputError(
            f"a heat map needs two swept parameters, and {results.name} has {len(results.swept)}."
        )
    cells = results.where(stage=results.largest_stage, in_grid=True).cells
    style.require_single(cells, [*SETUP_COLUMNS, "bot"])
    chosen = [name and choose(name, results.swept, "swept parameter") for name in (x, y)]
    spare = iter([name for name in results.swept if name not in chosen])
    x, y = (name or next(spare) for name in chosen)
    means = _pivot(results, cells, y, x, sort=True)
    averaged = ", ".join(style.varying(cells, [name for name in results.swept if name not in (x, y)]))
    labels = x + (f" (mean over {averaged})" if averaged else ""), y
    held = {name: cells[name].iloc[0] for name in results.label["swept"] if name not in results.swept}
    ax = draw_squares(style.axes_or_new(ax), cells, means, labels, span, colour_bar)
    name_table(ax, cells, style.describe(held))
    return ax


def plot_cross_table(results: Results | StrPath, *, ax: Axes | None = None) -> Axes:
    """Each reference against each bot, in the largest stage."""
    results = style.opened(results)
    cells = results.where(stage=results.largest_stage).cells
    style.require_single(cells, [column for column in SETUP_COLUMNS if column != "reference"])
    cells = cells.assign(tune=cells["level"].fillna(cells["bot"]))
    means = _pivot(results, cells, "reference", "tune", sort=False)
    copies = plural(cells["players"].iloc[0] - 1, "copy", "copies")
    tune, reference = (copies, "alone")[:: weakness_sign(cells["seating"].iloc[0])]
    labels = f"Tune ({tune})", f"Reference ({reference})"
    ax = draw_squares(style.axes_or_new(ax), cells, means, labels, None, colour_bar=True)
    name_table(ax, cells)
    ax.invert_yaxis()
    ax.set_xticks(
        ax.get_xticks(), [label.get_text() for label in ax.get_xticklabels()], rotation=30, ha="right"
    )
    return ax


def _pivot(results: Results, cells: pd.DataFrame, down: str, across: str, *, sort: bool) -> pd.DataFrame:
    """Each square's win rate and standard error. A mean of cells takes its error from their blocks."""
    cells = with_visible_errors(cells)
    if cells.duplicated([down, across]).any() and cells["games"].notna().all():
        (group,) = groups_of(cells, results.blocks)
        means = pd.DataFrame(group.wins).groupby([group.cells[down], group.cells[across]]).transform("mean")
        se = ratio(means.to_numpy(), group.games)[1]
        cells["se"] = np.where(se > 0, se, cells["se"])
    return cells.pivot_table(["win_rate", "se"], down, across, sort=sort)


def with_visible_errors(cells: pd.DataFrame) -> pd.DataFrame:
    """No wins, or no losses, has a standard error of 0, and would pass for exact."""
    return cells.assign(se=cells["se"].where(cells["se"] > 0, (cells["ci_high"] - cells["ci_low"]) / 2))


def draw_squares(
    ax: Axes,
    cells: pd.DataFrame,
    means: pd.DataFrame,
    labels: tuple[str, str],
    span: float | None,
    colour_bar: bool,
) -> Axes:
    """`means` has the squares' `win_rate` and `se`, as a pivot table gives them."""
    rates, errors, chance = means["win_rate"].to_numpy(), means["se"].to_numpy(), 1 / cells["players"].iloc[0]
    span = span or max(np.nanmax(np.abs(rates - chance)), 1e-3)
    # There is more room above chance than below it, so each side has its own slope.
    low, high = max(chance - span, 0), min(chance + span, 1)
    scale = TwoSlopeNorm(chance, low, high)
    colours = "RdBu_r" if weakness_sign(cells["seating"].iloc[0]) > 0 else "RdBu"
    image = ax.imshow(rates, colours, scale, origin="lower", aspect="auto", interpolation="nearest")
    _name_ticks(ax.xaxis, means["win_rate"].columns)
    _name_ticks(ax.yaxis, means.index)
    ax.spines[:].set_visible(False)
    precision = f"; standard errors up to {max(np.nanmax(errors), 1e-4):.2g}"
    if len(rates) <= _MOST_LABELLED + 2 and rates.shape[1] <= _MOST_LABELLED:
        precision = "; ± is one standard error"
        for (row, column), rate in np.ndenumerate(rates):
            figure = with_error(rate, float(errors[row, column]), 3).replace(" ± ", "\n±")
            ink = "white" if abs(scale(rate) - 0.5) > 0.33 else "black"
            ax.text(column, row, figure, ha="center", va="center", size="small", color=ink)
    sample = style.sample_label(cells) + precision * bool(errors.any())
    ax.set(xlabel=f"{labels[0]}\n{sample}", ylabel=labels[1])
    if colour_bar:
        is_over, is_under = np.nanmax(rates) > high + 1e-9, np.nanmin(rates) < low - 1e-9
        extend = ("neither", "max", "min", "both")[is_over + 2 * is_under]
        bar = ax.figure.colorbar(image, ax=ax, label=style.score_label(cells), extend=extend)
        ticks = [low, (low + chance) / 2, chance, (chance + high) / 2, high]
        bar.set_ticks(
            ticks, labels=[f"{tick:.3f}" + "\nchance" * (place == 2) for place, tick in enumerate(ticks)]
        )
    return ax


def _name_ticks(axis: Any, values: Any) -> None:
    most = _MOST_LABELLED if pd.api.types.is_numeric_dtype(values) else _MOST_NAMES
    places = np.arange(len(values))[:: -(-len(values) // most)]
    axis.set_ticks(places, [style.plain(values[place]) for place in places])
