"""The tables and sentences that both the report and the commands show, as plain text."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from harness.report.audits import audit_blocks
from harness.report.fits import fit_blocks
from harness.report.learning import learning_blocks
from harness.report.text_tables import Block, TextTable, records, score_of
from harness.study.experiment.setups import LONE_REFERENCE, SETUP_COLUMNS, weakness_sign
from harness.study.results.evidence import why_not_exportable
from harness.study.results.opening import Results
from harness.support.text import with_error

MOST_ROWS = 36
_ABOUT_PLATEAUS = (
    "A value is within the margin if its whole interval is. The range covers the values tried, and "
    "strength can jump between them."
)


def settings_text(settings: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in settings.items())


def setup_of(results: Results, row: Mapping[str, Any]) -> dict[str, str]:
    """The columns that tell one setup from another."""
    return {column.capitalize(): str(row[column]) for column in results.varied_setup}


def tune_of(results: Results, cell: Mapping[str, Any]) -> str:
    bot = [cell["bot"]] * (results.cells["bot"].nunique() > 1 or not results.swept)
    settings = [settings_text({name: cell[name] for name in results.swept})] * bool(
        results.swept and cell["in_grid"]
    )
    text = ", ".join(bot + settings)
    return text if pd.isna(cell["level"]) else f"{cell['level']} ({text})" if settings else str(cell["level"])


def scoring(results: Results) -> str:
    """What the win rate means."""
    seatings, references = results.cells["seating"].unique(), results.cells["reference"].unique()
    reference = references[0] if len(references) == 1 else "the reference"
    sentences = [
        (f"In {seating}, the win rate is " if len(seatings) > 1 else "The win rate is ")
        + (
            f"how often {reference} wins against copies of the tune, so lower is stronger"
            if seating == LONE_REFERENCE
            else f"how often the tune wins against copies of {reference}, so higher is stronger"
        )
        for seating in seatings
    ]
    players = results.cells["players"].unique()
    chance = f"{1 / players[0]:.3f}" if len(players) == 1 else "one in the number of players"
    errors = "± is one standard error" if results.cells["games"].notna().any() else "The figures are exact"
    return f"{'. '.join(sentences)}. Chance is {chance}. {errors}."


def cells_table(results: Results, title: str, cells: Iterable[Mapping[str, Any]]) -> TextTable:
    rows = [
        setup_of(results, cell)
        | {
            "Tune": tune_of(results, cell),
            "Win rate": score_of(cell),
            "Bids a round": with_error(cell["bids_per_round"], cell["bids_per_round_se"], 3),
        }
        for cell in cells
    ]
    return TextTable(title, rows)


def strongest_first(cells: pd.DataFrame) -> pd.DataFrame:
    weakness = (cells["win_rate"] - 1 / cells["players"]) * cells["seating"].map(weakness_sign)
    return cells.loc[weakness.sort_values(kind="stable").index]


def level_scores(results: Results) -> TextTable:
    """A row for each stage and setup, and a column for each level."""
    cells, rows = results.cells.dropna(subset="level"), []
    for _, group in cells.groupby(["stage", *SETUP_COLUMNS], sort=False):
        by_level, first = {cell["level"]: cell for cell in records(group)}, records(group)[0]
        games = "exact" if pd.isna(first["games"]) else f"{int(first['games']):,}"
        scores = {f"{name} ": score_of(by_level[name]) for name in results.levels}
        rows.append({"Stage": first["stage"], **setup_of(results, first), "Games": games, **scores})
    return TextTable("Win rate by level", rows)


def ladder_table(results: Results) -> TextTable:
    names = results.cells["bot"].str.replace(r":\w+=.*", "", regex=True).str.rpartition(":")[2]
    bots = dict(zip(results.cells["level"], names, strict=True))
    rows = [
        {
            "Level": row["level"],
            "Target": f"{row['target']:g}",
            "On fresh seeds": with_error(row["win_rate"], row["se"])
            + ("" if row["on_target"] else " (missed)"),
            "Settings": f"{bots[row['level']]}: {settings_text(level['params'])}",
        }
        for row, level in zip(records(results.targets), results.label["levels"].values(), strict=True)
    ]
    stand_ins, players = results.cells["reference"].nunique(), results.cells["players"].iloc[0]
    mean = f", by the mean of {stand_ins} stand-ins" * (stand_ins > 1)
    return TextTable(f"The ladder at {players} players{mean}", rows)


def plateau_table(results: Results) -> TextTable:
    rows = [
        {
            "Parameter": row["parameter"],
            "Best": f"{row['best']:g}",
            f"Within {row['margin']:g}": f"{row['low']:.4g} to {row['high']:.4g}",
            "Largest effect": with_error(row["largest_effect"], row["largest_effect_se"]),
            "Need more games": f"{row['values_unsure']} of {row['values_tried']} values",
        }
        for row in records(results.plateaus)
    ]
    return TextTable("Each parameter, with the others at their best", rows)


def tune_verdict(results: Results) -> str:
    found = results.summary
    gains = [
        with_error(each["gain"], each["se"])
        + (" in copies" if each["seating"] == LONE_REFERENCE else " alone")
        for each in found.get("gains", ())
    ]
    gain = " and ".join(gains) if len(gains) > 1 else with_error(found["gain"], found["gain_se"])
    if found.get("kept_start"):
        outcome = "It is the start, since the search's winner may be weaker than that alone or in copies."
    elif found["beats_start"]:
        outcome = f"It beats the starting tune, by {gain}."
    else:
        outcome = f"It does not beat the starting tune{' both ways' * (len(gains) > 1)}: the gain is {gain}."
    return (
        f"The best tune found is {settings_text(found['best'])}. On {found['games']:,} fresh games it scores "
        f"{with_error(found['win_rate'], found['se'])}{' in copies' * (len(gains) > 1)}, at "
        f"{with_error(found['bids_per_round'], found['bids_per_round_se'], 3)} bids a round. {outcome}"
        + " On those games it misses the limit on pace."
        * (not found["keeps_pace"])
    )


def overview(results: Results) -> list[Block]:
    """What a command prints, and what its report starts with."""
    if results.kind == "audit":
        return audit_blocks(results)
    if results.kind == "fit":
        return fit_blocks(results)
    if not results.curve.empty:
        return learning_blocks(results)
    blocks: list[Block] = [scoring(results), headline(results)]
    if results.kind == "tune":
        blocks = [tune_verdict(results), *blocks, _ABOUT_PLATEAUS]
    return blocks + audit_blocks(results)


def headline(results: Results) -> TextTable:
    """The one table that says most."""
    if results.kind != "sweep":
        return plateau_table(results) if results.kind == "tune" else ladder_table(results)
    if 0 < results.cells["level"].nunique() <= 5:
        return level_scores(results)
    cells = results.where(stage=results.largest_stage).cells
    if len(cells) <= MOST_ROWS or not results.swept:
        return cells_table(results, f"Stage {results.largest_stage}", records(cells))
    best = (
        strongest_first(cells)
        .groupby(SETUP_COLUMNS, sort=False)
        .head(max(6 // len(cells.groupby(SETUP_COLUMNS)), 1))
    )
    caution = "" if best["games"].isna().all() else " (chosen on these games, so flattered by luck)"
    return cells_table(
        results, f"The strongest cells of stage {results.largest_stage}{caution}", records(best)
    )


def export_status(results: Results) -> str | None:
    """None if the experiment asks for no export."""
    if results.label["evidence_stage"] is None:
        return None
    reason = why_not_exportable(results)
    return f"Nothing was exported: {reason}" if reason else "The levels are exported in bots.json."


def as_dict(results: Results) -> dict[str, Any]:
    """What `--json` prints: a tune's summary, or else the cells of the largest stage."""
    levels = results.label["levels"]
    content = {"name": results.name, "folder": str(results.folder), **results.summary, "levels": levels}
    tables = {
        name: getattr(results, name)
        for name in ("plateaus", "targets", "audit", "stand_ins", "habits", "curve", "predictions", "halving")
    }
    for name, table in (tables | {"cells": results.where(stage=results.largest_stage).cells}).items():
        if len(table):
            content[name] = records(table.astype(object).where(table.notna(), None))
    reason = why_not_exportable(results)
    return (
        content
        if results.kind == "audit"
        else content | {"exported": reason is None, "not_exported_because": reason}
    )
