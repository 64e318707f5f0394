"""What all the plots share: colours, labels and the way that intervals are drawn."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from harness.study.experiment.setups import LONE_REFERENCE
from harness.study.results.opening import Results, load
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.text import plural

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^vPX*"
GREY = "#555555"
_LONGEST_LABEL = 48
_LEGEND_WIDTH = 64  # In characters.


def opened(results: Results | StrPath) -> Results:
    return results if isinstance(results, Results) else load(results)


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt  # It picks a display, which files of plots don't need.

        ax = plt.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plain(text: object) -> str:
    """Users' text, kept from being read as mathematics or from crowding out the plot."""
    text = f"{text:g}" if isinstance(text, float) else str(text)
    return (text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…").replace("$", r"\$")


def describe(values: dict[str, Any]) -> str:
    """A label for one value of each of some columns."""
    forms = {"players": "{} players", "dice": "{} dice", "reference": "against {}", "rules": "{} rules"}
    bare = dict.fromkeys(("stage", "bot", "level", "seating"), "{}")
    return ", ".join(
        (forms | bare).get(column, f"{column} {{}}").format(plain(value)) for column, value in values.items()
    )


def varying(cells: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    return [column for column in columns if cells[column].nunique() > 1]


def split(cells: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The rows for each combination of those columns that vary."""
    if columns := varying(cells, columns):
        for values, rows in cells.groupby(columns, sort=False):
            yield dict(zip(columns, values, strict=True)), rows
    else:
        yield {}, cells


def require_single(cells: pd.DataFrame, columns: Sequence[str]) -> None:
    for column in varying(cells, columns):
        example = cells[column].tolist()[0]
        raise InputError(
            f"this plot shows one value of {column}. Choose it, as in results.where({column}={example!r})."
        )


def score_label(cells: pd.DataFrame, suffix: str = "") -> str:
    require_single(cells, ["seating"])
    if cells["seating"].iloc[0] == LONE_REFERENCE:
        return f"Reference's win rate{suffix}\n(lower is a stronger tune)"
    return f"Tune's win rate{suffix}\n(higher is stronger)"


def sample_label(cells: pd.DataFrame) -> str:
    """Of the cells of one stage."""
    least, most = cells["games"].min(), cells["games"].max()
    return "exact" if pd.isna(most) else f"{int(least):,} to " * int(least < most) + plural(int(most), "game")


def intervals_label(cells: pd.DataFrame, marks: str = "Bars") -> str:
    is_exact = cells["games"].isna()
    if is_exact.all():
        return "Exact values, with no sampling error"
    return f"{marks} are 95% intervals" + "; exact stages have none" * int(is_exact.any())


def draw_chance(ax: Axes, height: float) -> None:
    ax.axhline(height, color=GREY, linewidth=0.8, linestyle="--", zorder=1)
    margin = ax.get_yaxis_transform()
    ax.text(1.01, height, "chance", transform=margin, rotation=90, va="center", color=GREY, size="small")


def draw_points(ax: Axes, x: Any, y: Any, low: Any, high: Any, series: int, label: str, **style: Any) -> Any:
    reach = np.nan_to_num([np.subtract(y, low), np.subtract(high, y)]).clip(0)
    look: dict[str, Any] = {
        "color": COLOURS[series % len(COLOURS)],
        "marker": MARKERS[(series + series // len(COLOURS)) % len(MARKERS)],
        "linestyle": "none",
    }
    look |= {"markersize": 5, "capsize": 2.5, "linewidth": 1.2, **style}
    return ax.errorbar(x, y, reach if reach.any() else None, label=label, **look)


def draw_steps(ax: Axes, x: Any, y: Any, low: Any, high: Any, series: int, label: str) -> Any:
    """Strength is a step function of a threshold, so neighbouring values are never joined by slopes."""
    colour, dashes = COLOURS[series % len(COLOURS)], ("-", "--", ":", "-.")[series % 4]
    ax.fill_between(x, low, high, step="mid", color=colour, alpha=0.25, linewidth=0)
    return ax.step(x, y, where="mid", color=colour, linestyle=dashes, linewidth=1.2, label=label)[0]


def draw_legend(ax: Axes, handles: Sequence[Any], title: str) -> None:
    """Below the axes and their labels, where it can hide no data."""
    labels = [handle.get_label() for handle in handles]
    label_pixels = ax.bbox.y0 - (ax.xaxis.get_tightbbox() or ax.bbox).y0
    below = ScaledTranslation(0, -label_pixels / ax.figure.dpi, ax.figure.dpi_scale_trans)
    ax.legend(
        handles,
        labels,
        title=title,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + below,
        ncols=min(max(_LEGEND_WIDTH // (max(map(len, labels)) + 5), 1), 3),
        frameon=False,
        fontsize="small",
        title_fontsize="small",
    )
