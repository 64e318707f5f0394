"""The levels side by side: their strength, and the pace of their games."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from harness.report import style
from harness.study.experiment.setups import SETUP_COLUMNS
from harness.study.results.opening import Results
from harness.study.stats.measures import Z
from harness.support.errors import InputError


def plot_levels(results: Results, *, ax: Axes | None = None) -> Axes:
    """Each level's win rate in the largest stage. Across table sizes, it is shown less chance."""
    cells, ax = _level_cells(results), style.axes_or_new(ax)
    if cells["players"].nunique() == 1:
        handles = _draw_by_level(ax, results, cells, "win_rate", "ci_low", "ci_high")
        if not results.targets.empty:
            targets = results.targets
            handles.append(
                ax.bar(
                    range(len(targets)),
                    2 * targets["tolerance"],
                    0.5,
                    targets["target"] - targets["tolerance"],
                    color="#DDDDDD",
                    label="target, within the tolerance",
                )
            )
            ax.use_sticky_edges = False
        style.draw_chance(ax, 1 / cells["players"].iloc[0])
        ax.set_ylabel(style.score_label(cells))
    else:
        handles = []
        for index, (values, rows) in enumerate(
            style.split(cells, ["level", *(c for c in SETUP_COLUMNS if c != "players")])
        ):
            rows = rows.sort_values("players")
            rate, low, high = (
                rows[column] - 1 / rows["players"] for column in ("win_rate", "ci_low", "ci_high")
            )
            label = style.describe(values or {"level": rows["level"].iloc[0]})
            handles.append(
                style.draw_points(ax, rows["players"], rate, low, high, index, label, linestyle=":")
            )
        style.draw_chance(ax, 0)
        ax.set(
            xlabel="Players",
            xticks=cells["players"].unique(),
            ylabel=style.score_label(cells, " less chance"),
        )
    style.draw_legend(ax, handles)
    return ax


def plot_bids(results: Results, *, ax: Axes | None = None) -> Axes:
    """Bids a round at each level's table, in the largest stage."""
    cells, ax = _level_cells(results), style.axes_or_new(ax)
    pace, reach = cells["bids_per_round"], Z * cells["bids_per_round_se"]
    handles = _draw_by_level(
        ax, results, cells.assign(low=pace - reach, high=pace + reach), "bids_per_round", "low", "high"
    )
    if (original := results.label["original"]) and (figures := original["bids_per_round"]):
        places, heights = [list(results.levels).index(level) for level in figures], list(figures.values())
        label = "original study (no interval given)"
        handles.append(
            style.draw_points(ax, places, heights, heights, heights, len(handles), label, capsize=0)
        )
    if len(cells) == len(_names(results)):
        for place, height in zip(cells["place"], pace, strict=True):
            ax.text(place + 0.06, height, f"{height:.2f}", va="center", size="small")
    ax.set(ylabel="Bids a round", ylim=(0, 1.1 * ax.get_ylim()[1]))
    style.draw_legend(ax, handles)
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
    names = _names(results)
    ax.set_xticks(range(len(names)), map(style.plain, names), rotation=90 * (sum(map(len, names)) > 50))
    ax.set_xlim(-0.6, len(names) - 0.4)
    return handles
