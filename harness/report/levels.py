"""The levels side by side: their strength, and the pace of their games."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from harness.report import style
from harness.report.titles import name_table
from harness.study.experiment.setups import SETUP_COLUMNS
from harness.study.results.opening import Results
from harness.study.stats.measures import Z
from harness.support.errors import InputError
from harness.support.files import StrPath


def plot_levels(results: Results | StrPath, *, ax: Axes | None = None) -> Axes:
    """Each level's win rate in the largest stage. Across table sizes, it is shown less chance.

    A ladder is shown as it was calibrated: its mean at its first table size, against its targets.
    """
    results, ax = style.opened(results), style.axes_or_new(ax)
    cells = _level_cells(results)
    first_size = cells[cells["players"] == cells["players"].iloc[0]]
    if _was_calibrated_on(results, first_size):
        cells = first_size
        handles = _draw_targets(ax, results, cells)
    elif len(cells) == len(first_size):
        handles = _draw_by_level(ax, results, cells, "win_rate", "ci_low", "ci_high")
    else:
        handles = _draw_by_size(ax, cells)
    by_size = cells["players"].nunique() > 1
    style.draw_chance(ax, 0 if by_size else 1 / cells["players"].iloc[0])
    ax.set_ylabel(style.score_label(cells, " less chance" * by_size))
    _finish(ax, cells, handles)
    return ax


def _was_calibrated_on(results: Results, cells: pd.DataFrame) -> bool:
    """False for other results, and once `where` has chosen another size or some of the stand-ins."""
    means = cells.groupby("level", sort=False)["win_rate"].mean()
    return len(results.targets) == len(means) and np.allclose(means, results.targets["win_rate"], 0, 1e-12)


def _draw_targets(ax: Axes, results: Results, cells: pd.DataFrame) -> list[Any]:
    targets, places, stand_ins = results.targets, cells["place"].unique(), cells["reference"].nunique()
    reach, ax.use_sticky_edges = targets["tolerance"], False
    label = f"{f'mean of {stand_ins} stand-ins, each' if stand_ins > 1 else 'on'} {style.sample_label(cells)}"
    _name_levels(ax, results)
    return [
        style.draw_points(ax, places, targets["win_rate"], targets["ci_low"], targets["ci_high"], 0, label),
        ax.bar(
            places, 2 * reach, 0.5, targets["target"] - reach, color="#DDDDDD", label="target and tolerance"
        ),
    ]


def _draw_by_size(ax: Axes, cells: pd.DataFrame) -> list[Any]:
    handles = []
    series = style.split(cells, ["level", *(column for column in SETUP_COLUMNS if column != "players")])
    for index, (values, rows) in enumerate(series):
        rows = rows.sort_values("players")
        rate, low, high = (rows[column] - 1 / rows["players"] for column in ("win_rate", "ci_low", "ci_high"))
        label = style.describe(values or {"level": rows["level"].iloc[0]})
        handles.append(style.draw_points(ax, rows["players"], rate, low, high, index, label, linestyle=":"))
    ax.set(xlabel="Players", xticks=cells["players"].unique())
    return handles


def _finish(ax: Axes, cells: pd.DataFrame, handles: list[Any]) -> None:
    name_table(ax, cells)
    style.draw_legend(ax, handles, style.intervals_label(cells))


def plot_bids(results: Results | StrPath, *, ax: Axes | None = None) -> Axes:
    """Bids a round at each level's table, in the largest stage."""
    results, ax = style.opened(results), style.axes_or_new(ax)
    cells = _level_cells(results)
    pace, reach = cells["bids_per_round"], Z * cells["bids_per_round_se"]
    handles = _draw_by_level(
        ax, results, cells.assign(low=pace - reach, high=pace + reach), "bids_per_round", "low", "high"
    )
    if (original := results.label["original"]) and (figures := original["bids_per_round"]):
        places, heights = [list(results.levels).index(level) for level in figures], list(figures.values())
        label = "original study (no interval given)"
        handles.append(style.draw_points(ax, places, heights, heights, heights, len(handles), label))
    if len(cells) == len(_names(results)):
        for place, height in zip(cells["place"], pace, strict=True):
            ax.text(place + 0.06, height, f"{height:.2f}", va="center", size="small")
    ax.set(ylabel="Bids a round", ylim=(0, 1.1 * ax.get_ylim()[1]))
    _finish(ax, cells, handles)
    return ax


def _level_cells(results: Results) -> pd.DataFrame:
    if results.cells["level"].notna().any():
        results = results.where(level=list(results.levels))
    elif results.swept:
        raise InputError(f"{results.name} has no levels. Name some under [levels].")
    cells: pd.DataFrame = results.where(stage=results.largest_stage).cells
    cells = cells.assign(level=cells["level"].fillna(cells["bot"]))
    return cells.assign(place=cells["level"].map(_names(results).index)).sort_values("place", kind="stable")


def _names(results: Results) -> list[str]:
    """With no levels and no grid, the bots stand as the levels."""
    return list(results.levels or results.cells["bot"].unique())


def _draw_by_level(ax: Axes, results: Results, cells: pd.DataFrame, *columns: str) -> list[Any]:
    series, handles = list(style.split(cells, SETUP_COLUMNS)), []
    for index, (values, rows) in enumerate(series):
        label = style.describe(values) or f"{style.plain(rows['stage'].iloc[0])} ({style.sample_label(rows)})"
        aside = 0.5 / len(series) * (index - (len(series) - 1) / 2)
        value, low, high = (rows[column] for column in columns)
        handles.append(style.draw_points(ax, rows["place"] + aside, value, low, high, index, label))
    _name_levels(ax, results)
    return handles


def _name_levels(ax: Axes, results: Results) -> None:
    names = _names(results)
    ax.set_xticks(range(len(names)), map(style.plain, names), rotation=90 * (sum(map(len, names)) > 50))
    ax.set(xlim=(-0.6, len(names) - 0.4), xlabel="Level" if results.levels else "Bot")
