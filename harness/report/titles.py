"""Titles that say who played, and at which table."""

import textwrap
from collections.abc import Iterable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from harness.report import style
from harness.study.experiment.setups import LONE_REFERENCE
from harness.study.roster.field import MEMBERS
from harness.support.text import plural

_WIDTH = 50  # In characters.
_MOST_NAMED = 3


def name_table(ax: Axes, cells: pd.DataFrame, *more: str, tunes: str = "") -> None:
    """Who plays whom, then the table and anything `more`. `tunes` stands in for the names of their bots."""
    tunes = tunes or _listed(cells["bot"], "each of {} bots")
    references = _references_in(cells)
    sizes, matchups = cells["players"].unique(), cells["seating"].unique()
    copies = plural(sizes[0] - 1, "copy", "copies") if len(sizes) == 1 else "copies"
    if len(matchups) > 1:
        who = f"{tunes} against {references}, alone and in copies"
    else:
        lone, copied = (references, tunes) if matchups[0] == LONE_REFERENCE else (tunes, references)
        who = f"{lone} against {copies} of {copied}"
    dice = "die" if set(cells["dice"]) == {1} else "dice"
    table = (
        f"{_either(sorted(sizes))} players",
        f"{_either(sorted(cells['dice'].unique()))} {dice}",
        f"{_listed(cells['rules'], '{} sets of')} rules",
    )
    lines = who, ", ".join([*table, *filter(None, more)])
    ax.set_title("\n".join(textwrap.fill(line, _WIDTH) for line in lines), size="medium")


def _references_in(cells: pd.DataFrame) -> str:
    return (
        "each of the field"
        if set(cells["reference"]) == set(MEMBERS)
        else _listed(cells["reference"], "each of {} references")
    )


def _listed(names: "pd.Series[Any]", if_many: str) -> str:
    distinct = names.unique()
    return _either(distinct) if len(distinct) <= _MOST_NAMED else if_many.format(len(distinct))


def _either(values: Iterable[Any]) -> str:
    *others, last = map(style.plain, values)
    return f"{', '.join(others)} or {last}" if others else last
