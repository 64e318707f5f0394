"""What a training run reached, and how it got there."""

from matplotlib.axes import Axes

from harness.report import style
from harness.report.text_tables import Block, TextTable, records, score_of
from harness.study.results.opening import Results
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.text import plural, with_error

_POINTS_LISTED = 6


def plot_learning(results: Results | StrPath, *, ax: Axes | None = None) -> Axes:
    """The win rate of a network's snapshots, against the decisions that each had learned from."""
    results = style.opened(results)
    if (curve := results.curve).empty:
        raise InputError(f"{results.name} has no learning curve. Those come from train and exploit.")
    ax, table, (level,) = style.axes_or_new(ax), records(curve)[0], results.levels
    figures = curve["decisions"] / 1e6, curve["win_rate"], curve["ci_low"], curve["ci_high"]
    handle = style.draw_points(ax, *figures, 0, f"{style.sample_label(curve)} a point", linestyle=":")
    style.draw_chance(ax, 1 / table["players"])
    setting = style.describe({key: table[key] for key in ("players", "dice", "rules")})
    ax.set_title(
        f"{level}, measured alone against {style.plain(table['reference'])}\n{setting}", size="medium"
    )
    ax.set(xlabel="Decisions learned from, in millions", ylabel="Win rate")
    style.draw_legend(ax, [handle], style.intervals_label(curve))
    return ax


def learning_blocks(results: Results) -> list[Block]:
    found, (level,), cells = results.summary, results.levels, records(results.cells)
    curve, first = records(results.curve), cells[0]
    points = curve[:: -max(len(curve) // (_POINTS_LISTED - 1), 1)][::-1]
    copies = plural(first["players"] - 1, "copy", "copies")
    blocks: list[Block] = [
        f"After {found['decisions']:,} decisions, {level} wins {score_of(first)} of {found['games']:,} fresh "
        f"games against {copies} of {first['reference']}, where chance is {1 / first['players']:.3f}. "
        "± is one standard error."
    ]
    if results.kind == "exploit":
        blocks.append("That is a lower bound: a longer search, or a cleverer opponent, may win more.")
    rows = [{"Decisions": f"{each['decisions']:,}", "Win rate": score_of(each)} for each in points]
    blocks.append(TextTable(f"The learning curve, against {first['reference']}", rows))
    rows = [
        {"Players": str(cell["players"]), "Against": cell["reference"], "Win rate": score_of(cell)}
        | {"Bids a round": with_error(cell["bids_per_round"], cell["bids_per_round_se"], 3)}
        for cell in cells
    ]
    return blocks + [TextTable(f"On fresh seeds, under {first['rules']} rules", rows)] * (len(rows) > 1)
