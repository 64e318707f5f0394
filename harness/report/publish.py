"""Choosing the plots that suit an experiment, and writing them with its report."""

import io
import itertools
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from harness.report import style
from harness.report.audit_plot import plot_audit
from harness.report.curves import plot_effect, plot_win_rate
from harness.report.heat_maps import plot_cross_table, plot_heat_map
from harness.report.learning import plot_learning
from harness.report.levels import plot_bids, plot_levels
from harness.report.profiles import plot_profile
from harness.report.written import report_of
from harness.study.experiment.setups import SETUP_COLUMNS
from harness.study.results.opening import Results
from harness.support.files import write_file

REPORT_FILE = "report.md"
_PLOTS = (
    "win-rate",
    "effects",
    "heat-maps",
    "cross-table",
    "levels",
    "bids",
    "profiles",
    "audit",
    "learning",
)
# Without a date or a version in them, the files stay the same from run to run.
_METADATA = {"png": {"Software": None}, "pdf": {"CreationDate": None, "Creator": None, "Producer": None}}
PLOT_FILES = [f"{name}.{extension}" for name in _PLOTS for extension in _METADATA]
_A_PANEL_OF_LEVELS = ["seating", "rules", "dice", "reference"]
_MOST_PANELS, _MOST_SLICES, _PANELS_A_ROW = 12, 6, 3
_INCHES = {"cross-table": (8.5, 6.5), "audit": (6.4, 6.8)}  # For each panel.

_Panel = Callable[..., Any]  # It draws when given `ax`.


def publish(results: Results) -> None:
    drawn = []
    for name, panels in _panels_by_plot(results).items():
        if shown := list(itertools.islice(panels, _MOST_PANELS + 1)):
            _write_figure(results, name, shown)
            drawn.append(name)
    write_file(results.folder / REPORT_FILE, report_of(results, drawn))


def _panels_by_plot(results: Results) -> dict[str, Iterator[_Panel]]:
    if results.kind == "sweep":
        return _panels_of_sweep(results)
    plots: dict[str, Iterator[_Panel]] = {}
    if results.kind == "tune":
        plots["profiles"] = (partial(plot_profile, results, name) for name in results.plateaus["parameter"])
    if results.kind == "ladder":
        plots["levels"] = iter([partial(plot_levels, results)])
        if results.cells["reference"].nunique() == 1:
            plots["bids"] = iter([partial(plot_bids, results)])
    if not results.curve.empty:
        plots["learning"] = iter([partial(plot_learning, results)])
    if not results.audit.empty:
        plots["audit"] = (partial(plot_audit, results, size) for size in results.audit["players"].unique())
    return plots


def _panels_of_sweep(results: Results) -> dict[str, Iterator[_Panel]]:
    cells, swept = results.cells, results.swept
    has_levels = cells["level"].notna().any()
    is_cross_table = not swept and min(cells["reference"].nunique(), cells["bot"].nunique()) > 1
    plots: dict[str, Iterator[_Panel]] = {}
    # With several parameters and no levels to hold the others at, this would repeat the first effect.
    if len(swept) == 1 or (swept and has_levels):
        plots["win-rate"] = _panels(
            results, plot_win_rate, _crowding(results, "stage", ["seating", "players"])
        )
    if len(swept) > 1:
        apart = _crowding(results, "seating", ["seating", "players"])
        plots["effects"] = (
            panel for name in swept for panel in _panels(results, partial(plot_effect, parameter=name), apart)
        )
        plots["heat-maps"] = _heat_map_panels(results)
    if is_cross_table:
        plots["cross-table"] = _panels(
            results, plot_cross_table, [c for c in SETUP_COLUMNS if c != "reference"]
        )
    levels = results.where(level=list(results.levels)) if has_levels else results
    if not swept and (has_levels or not is_cross_table):
        plots["levels"] = _panels(levels, plot_levels, _A_PANEL_OF_LEVELS)
    if has_levels:
        plots["bids"] = _panels(levels, plot_bids, _A_PANEL_OF_LEVELS)
    return plots


def _crowding(results: Results, also: str, apart: list[str]) -> list[str]:
    """The columns that get a panel for each value: `apart`, and more until no panel runs out of colours."""
    together = [column for column in ("bot", "reference", "dice", "rules") if column not in apart]
    while together and math.prod(
        results.cells[column].nunique() for column in {also, *together} - {*apart}
    ) > len(style.COLOURS):
        apart = [*apart, together.pop()]
    return apart


def _panels(results: Results, plot: Callable[..., Any], columns: Sequence[str]) -> Iterator[_Panel]:
    cells = results.cells[results.cells["in_grid"]] if results.swept else results.cells
    for values, _ in style.split(cells, columns):
        yield partial(plot, results.where(**values))


def _heat_map_panels(results: Results) -> Iterator[_Panel]:
    """The two finest parameters are the axes. A few values of the next get a panel each."""
    results = results.where(stage=results.largest_stage, in_grid=True)
    cells = results.cells
    x, y, *rest = sorted(results.swept, key=lambda name: -cells[name].nunique())
    span = (cells["win_rate"] - 1 / cells["players"]).abs().max()
    for name in rest[:1]:
        values = np.sort(cells[name].unique())
        results = results.where(
            **{name: values[np.linspace(0, len(values) - 1, _MOST_SLICES).round().astype(int)].tolist()}
        )
    plot = partial(plot_heat_map, x=x, y=y, span=span)
    yield from _panels(results, plot, [*SETUP_COLUMNS, "bot", *rest[:1]])


def _write_figure(results: Results, name: str, panels: list[_Panel]) -> None:
    count = min(len(panels), _MOST_PANELS)
    columns = 2 if count == 4 else min(count, _PANELS_A_ROW)
    rows = math.ceil(count / columns)
    width, height = _INCHES.get(name, (6.6, 5) if count == 1 else (4.9, 4.7))
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    shares_scale = name == "heat-maps" and not style.varying(results.cells, ["seating", "players"])
    for index, draw in enumerate(panels[:count]):
        is_last_in_row = (index + 1) % columns == 0 or index + 1 == count
        draw(
            ax=figure.add_subplot(rows, columns, index + 1),
            **{"colour_bar": is_last_in_row} if shares_scale else {},
        )
    if name in ("effects", "levels", "bids") and not style.varying(results.cells, ["seating"]):
        low, high = min(ax.get_ylim()[0] for ax in figure.axes), max(ax.get_ylim()[1] for ax in figure.axes)
        for ax in figure.axes:
            ax.set_ylim(low, high)
    if len(panels) > count:
        figure.suptitle(f"The first {count} panels. Draw others from Python.", size="medium")
    for extension, metadata in _METADATA.items():
        content = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure.savefig(content, format=extension, dpi=150, metadata=metadata)
        figure.set_layout_engine("none")  # Laid out once, for both formats.
        write_file(results.folder / f"{name}.{extension}", content.getvalue())
