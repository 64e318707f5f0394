"""An audit as a picture."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from harness.report import style
from harness.report.heat_maps import draw_squares, with_visible_errors
from harness.report.titles import name_table
from harness.study.results.opening import Results
from harness.support.errors import InputError
from harness.support.files import StrPath

_MEAN = "mean"


def plot_audit(results: Results | StrPath, players: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Each stand-in's win rate against each level, at one table size: by default the first.

    Each row should fall from left to right. A square is framed where it clearly does not.
    """
    results = style.opened(results)
    if results.audit.empty:
        raise InputError(f"{results.name} holds no audit. Make one with `perudo audit`.")
    sizes = results.audit["players"].unique().tolist()
    if (players := players or sizes[0]) not in sizes:
        raise InputError(f"{results.name} was not audited at {players} players. Choose from: {sizes}.")
    cells, means = (frame[frame["players"] == players] for frame in (results.stand_ins, results.audit))
    squares = with_visible_errors(pd.concat([cells, means.assign(reference=_MEAN)], ignore_index=True))
    grid = squares.pivot_table(["win_rate", "se"], "reference", "level", sort=False)
    levels, stand_ins = list(grid["win_rate"].columns), list(grid.index)
    breaks = squares.dropna(subset="easier_than") if results.kind != "tune" else squares[:0]
    across = "Level" + " (framed: clearly easier than one to its left)" * bool(len(breaks))
    ax = draw_squares(style.axes_or_new(ax), cells, grid, (across, "Stand-in"), 1, colour_bar=True)
    outline = [withStroke(linewidth=4, foreground="black")]
    for level, stand_in in zip(breaks["level"], breaks["reference"], strict=True):
        corner = levels.index(level) - 0.46, stand_ins.index(stand_in) - 0.45
        ax.add_patch(Rectangle(corner, 0.92, 0.9, fill=False, color="#F0E442", lw=2, path_effects=outline))
    ax.axhline(len(stand_ins) - 1.5, color="white", linewidth=4, zorder=0.5)
    ax.invert_yaxis()
    if sum(map(len, levels)) > 30:
        ax.set_xticks(
            ax.get_xticks(), [text.get_text() for text in ax.get_xticklabels()], rotation=30, ha="right"
        )
    name_table(ax, cells, tunes="a level")
    return ax
