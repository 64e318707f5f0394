"""What moving one parameter away from a tuned value costs."""

from matplotlib.axes import Axes

from harness.report import style
from harness.report.titles import name_table
from harness.study.results.opening import VERDICTS, Results
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.text import choose


def plot_profile(results: Results | StrPath, parameter: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A tuned parameter's effect over its range, against the margin. The axis is logarithmic beyond that."""
    results = style.opened(results)
    if results.profiles.empty:
        raise InputError(f"{results.name} is not a tune, so it has no profiles. Try plot_effect.")
    plateaus = results.plateaus.set_index("parameter")
    parameter = choose(parameter or plateaus.index[0], plateaus.index, "tuned parameter")
    profile, plateau, ax = (
        results.profiles.query("parameter == @parameter"),
        plateaus.loc[parameter],
        style.axes_or_new(ax),
    )
    margin = float(plateaus["margin"].iloc[0])
    handles = [
        ax.axhspan(-margin, margin, color="#DDDDDD", label=f"margin of {margin:g}"),
        ax.axvline(plateau["best"], color=style.GREY, linewidth=0.8, label=f"best ({plateau['best']:g})"),
    ]
    for index, verdict in enumerate(VERDICTS):
        if len(rows := profile[profile["verdict"] == verdict]):
            figures = rows["weaker_by"], rows["ci_low"], rows["ci_high"]
            handles.append(style.draw_points(ax, rows["value"], *figures, index, verdict, markersize=3.5))
    ax.set_yscale("symlog", linthresh=2 * margin)
    ax.yaxis.set_major_formatter("{x:g}")
    ax.set(xlabel=parameter, ylabel="Weaker than the best by (win rate)")
    name_table(ax, results.cells)
    style.draw_legend(ax, handles, "Bars are 95% intervals that hold jointly")
    return ax
