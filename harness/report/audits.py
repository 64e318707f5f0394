"""An audit in words and tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from harness.report.text_tables import Block, TextTable, records, score_of
from harness.study.results.evidence import describe_break
from harness.study.results.opening import Results
from harness.support.text import plural, with_error

_HABIT_HEADINGS = {
    "lost_share_of_calls": "Lost calls",
    "bluff_share_of_bids": "Bluffs",
    "calza_share_of_calls": "Calzas",
    "one_bid_share_of_rounds": "One-bid rounds",
    "rounds_per_game": "Rounds a game",
}
HABITS_EXPLAINED = (
    "Lost calls are those that its own cup proves lost, and calzas are also a share of its calls. "
    "Bluffs are its bids on a face for which it holds no die, outside palifico."
)
_MOST_EXCEPTIONS = 3


def audit_blocks(results: Results) -> list[Block]:
    """Nothing, for results that hold no audit."""
    if results.audit.empty:
        return []
    habits = [_about(row) | habits_text(row) for row in records(results.habits)]
    return [
        TextTable(
            f"Audit against the field (version {results.audit['field_version'].iloc[0]})", _rows(results)
        ),
        "Each figure is how often a stand-in wins against copies of the level, so lower is harder. A level "
        "is beaten by those who clearly win more than their share. Its worst case was measured again on a "
        "fresh seed. ± is one standard error.",
        *_order(results),
        TextTable("Habits", habits),
        HABITS_EXPLAINED,
    ]


def habits_text(row: Mapping[str, Any]) -> dict[str, str]:
    """A row of `habits_of`, by heading."""
    return {
        heading: with_error(row[name], row[f"{name}_se"], 3 if "share" in name else 1)
        for name, heading in _HABIT_HEADINGS.items()
    }


def breaks_in(results: Results) -> list[dict[Any, Any]]:
    """The stand-ins' breaks of the order, or else those that only their mean shows. The widest is first."""
    for frame in (results.stand_ins, results.audit):
        if len(breaks := frame.dropna(subset="easier_than")):
            return records(breaks.sort_values("easier_by", ascending=False, kind="stable"))
    return []


def _about(row: Mapping[str, Any]) -> dict[str, str]:
    return {"Players": str(row["players"]), "Level": row["level"]}


def _has_order(results: Results) -> bool:
    return results.kind != "tune" and results.audit["level"].nunique() > 1


def _rows(results: Results) -> list[dict[str, str]]:
    rows = []
    for row in records(results.audit):
        own = results.stand_ins.merge(pd.DataFrame([row])[["players", "level"]])
        order = {"Out of order for": _who(own, own["easier_than"].notna())} if _has_order(results) else {}
        worst = {key.removeprefix("worst_"): value for key, value in row.items() if key.startswith("worst_")}
        figures = {"Mean": score_of(row, 3), "Worst case": score_of(worst, 3), "Against": worst["reference"]}
        rows.append(_about(row) | figures | {"Beaten by": _who(own, own["beats_level"])} | order)
    return rows


def _who(stand_ins: pd.DataFrame, is_meant: "pd.Series[bool]") -> str:
    meant, others = (", ".join(stand_ins["reference"][mask]) for mask in (is_meant, ~is_meant))
    if meant and (~is_meant).sum() <= _MOST_EXCEPTIONS:
        return f"all but {others}" if others else "all"
    return meant or "none"


def _order(results: Results) -> list[Block]:
    if not _has_order(results):
        return []
    premise = "" if results.levels else "The bots are taken as levels, from weakest to strongest. "
    if not (breaks := breaks_in(results)):
        return [f"{premise}No stand-in finds a harder level clearly easier."]
    return [
        f"{premise}The order breaks in {plural(len(breaks), 'place')}. Worst, {describe_break(breaks[0])}."
    ]
