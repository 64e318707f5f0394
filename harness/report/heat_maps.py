"""Win rates over two axes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from harness.report import style
from harness.study.experiment.setups import SETUP_COLUMNS, weakness_sign
from harness.study.results.opening import Results
from harness.study.stats.measures import Z, ratio
from harness.study.sweep.analysis import groups_of
from harness.support.errors import InputError
from harness.support.text import choose, plural

_MOST_LABELLED = 10  # Squares a side, above which there is no room for figures.
_MOST_NAMES = 40


def plot_heat_map(
    results: Results,
    x: str | None = None,
    y: str | None = None,
    *,
    ax: Axes | None = None,
    span: float | None = None,
    colour_bar: bool = True,
) -> Axes:
    """Win rate over two swept parameters in the largest stage, averaged over any others.

    The colours run from `span` below chance to `span` above it, and blue is a stronger tune.
    """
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
    return _draw(style.axes_or_new(ax), cells, means, labels, span, colour_bar)


def plot_cross_table(results: Results, *, ax: Axes | None = None) -> Axes:
    """Each reference against each bot, in the largest stage."""
    cells = results.where(stage=results.largest_stage).cells
    style.require_single(cells, [column for column in SETUP_COLUMNS if column != "reference"])
    cells = cells.assign(tune=cells["level"].fillna(cells["bot"]))
    means = _pivot(results, cells, "reference", "tune", sort=False)
    copies = plural(cells["players"].iloc[0] - 1, "copy", "copies")
    tune, reference = (copies, "alone")[:: weakness_sign(cells["seating"].iloc[0])]
    labels = f"Tune ({tune})", f"Reference ({reference})"
    ax = _draw(style.axes_or_new(ax), cells, means, labels, None, colour_bar=True)
    ax.invert_yaxis()
    ax.set_xticks(
        ax.get_xticks(), [label.get_text() for label in ax.get_xticklabels()], rotation=30, ha="right"
    )
    return ax


def _pivot(results: Results, cells: pd.DataFrame, down: str, across: str, *, sort: bool) -> pd.DataFrame:
    """Each square's win rate, and the reach of its interval. A mean of cells takes that from their blocks."""
    cells = cells.assign(
        reach=np.maximum(cells["ci_high"] - cells["win_rate"], cells["win_rate"] - cells["ci_low"])
    )
    if cells.duplicated([down, across]).any() and cells["games"].notna().all():
        (group,) = groups_of(cells, results.blocks)
        means = pd.DataFrame(group.wins).groupby([group.cells[down], group.cells[across]]).transform("mean")
        se = ratio(means.to_numpy(), group.games)[1]
        cells["reach"] = np.where(se > 0, Z * se, cells["reach"])
    return cells.pivot_table(["win_rate", "reach"], down, across, sort=sort)


def _draw(
    ax: Axes,
    cells: pd.DataFrame,
    means: pd.DataFrame,
    labels: tuple[str, str],
    span: float | None,
    colour_bar: bool,
) -> Axes:
    rates, chance = means["win_rate"].to_numpy(), 1 / cells["players"].iloc[0]
    reaches = np.ceil(1000 * means["reach"].to_numpy()) / 1000
    scale = CenteredNorm(chance, span or max(min(np.nanmax(np.abs(rates - chance)), chance), 1e-3))
    colours = "RdBu_r" if weakness_sign(cells["seating"].iloc[0]) > 0 else "RdBu"
    image = ax.imshow(rates, colours, scale, origin="lower", aspect="auto", interpolation="nearest")
    _name_ticks(ax.xaxis, means["win_rate"].columns)
    _name_ticks(ax.yaxis, means.index)
    ax.spines[:].set_visible(False)
    if max(rates.shape) <= _MOST_LABELLED:
        for (row, column), rate in np.ndenumerate(rates):
            interval = f"\n±{reaches[row, column]:.3f}" if reaches[row, column] else ""
            ink = "white" if abs(scale(rate) - 0.5) > 0.33 else "black"
            ax.text(column, row, f"{rate:.3f}{interval}", ha="center", va="center", size="small", color=ink)
    precision = f"; 95% intervals are ±{np.nanmax(reaches):.3f} or less" if reaches.any() else ""
    ax.set(xlabel=f"{labels[0]}\n{style.sample_label(cells)}{precision}", ylabel=labels[1])
    if colour_bar:
        is_clipped = np.nanmax(rates) > chance + (scale.halfrange or 0) + 1e-9
        bar = ax.figure.colorbar(
            image,
            ax=ax,
            label=style.score_label(cells),
            extend="max" if is_clipped else "neither",
        )
        ticks = chance + (scale.halfrange or 0) * np.linspace(-1, 1, 5)
        bar.set_ticks(
            ticks.tolist(),
            labels=[f"{tick:.3f}" + "\nchance" * (place == 2) for place, tick in enumerate(ticks)],
        )
    return ax


def _name_ticks(axis: Any, values: Any) -> None:
    most = _MOST_LABELLED if pd.api.types.is_numeric_dtype(values) else _MOST_NAMES
    places = np.arange(len(values))[:: -(-len(values) // most)]
    axis.set_ticks(places, [style.plain(values[place]) for place in places])
