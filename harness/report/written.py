"""report.md: what an experiment found, in words and tables that are generated from its data."""

import math
import re
from collections.abc import Iterator, Sequence

import pandas as pd

from harness.report import summaries
from harness.report.summaries import setup_of
from harness.report.text_tables import Block, TextTable, records, score_of
from harness.study.experiment.setups import SETUP_COLUMNS
from harness.study.results.opening import Results
from harness.study.stats.contrasts import FEW_GAMES, games_to_settle, power
from harness.study.stats.measures import ALPHA, proportion
from harness.study.sweep.claims import UNDECIDED
from harness.support.text import with_error

_MOST_ROWS = 64


def report_of(results: Results, plots: Sequence[str]) -> str:
    blocks = summaries.overview(results)
    if results.kind == "tune":
        blocks.append(summaries.cells_table(results, "On fresh seeds", records(results.cells)))
    for section in (_against_original, _claims, _differences, _effects, _selection):
        blocks += section(results)
    if status := summaries.export_status(results):
        blocks += [TextTable("Export", []), status]
    body = [_table(block) if isinstance(block, TextTable) else _escape(block) for block in blocks]
    pictures = ["## Plots"] * bool(plots) + [f"![{name}]({name}.png)" for name in plots]
    return "\n\n".join([f"# {_escape(results.name)}", *body, *pictures]) + "\n"


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~&#])", r"\\\1", " ".join(text.split()))


def _table(table: TextTable) -> str:
    lines = [f"## {_escape(table.title)}"]
    if table.rows:
        grid = [
            list(table.rows[0]),
            ["---"] * len(table.rows[0]),
            *(row.values() for row in table.rows[:_MOST_ROWS]),
        ]
        lines += ["", *(f"| {' | '.join(map(_escape, row))} |" for row in grid)]
    if len(table.rows) > _MOST_ROWS:
        lines += ["", f"The parquet tables have the other {len(table.rows) - _MOST_ROWS:,} rows."]
    return "\n".join(lines)


def _p(value: float) -> str:
    return "under 0.001" if value < 0.001 else f"{value:.3f}"


def _against_original(results: Results) -> Iterator[Block]:
    if not (original := results.label["original"]):
        return
    levels, rows = results.where(level=list(results.levels)), []
    for cell in records(levels.where(stage=levels.largest_stage).cells):
        rate, pace = original["win_rate"].get(cell["level"]), original["bids_per_round"].get(cell["level"])
        se = (
            math.nan if rate is None else float(proportion(rate * original["games"], original["games"])["se"])
        )
        rows.append(
            setup_of(results, cell)
            | {
                "Level": cell["level"],
                "Original win rate": "-" if rate is None else with_error(rate, se, 3),
                "Measured": score_of(cell),
                "Gap, in its errors": "-"
                if rate is None
                else f"{(cell['win_rate'] - rate) / math.hypot(se, cell['se']):+.1f}",
                "Original bids a round": "-" if pace is None else f"{pace:g}",
                "Measured bids a round": with_error(cell["bids_per_round"], cell["bids_per_round_se"], 3),
            }
        )
    yield TextTable(f"The original figures beside stage {levels.largest_stage}", rows)
    if original["note"]:
        yield original["note"]


def _claims(results: Results) -> Iterator[Block]:
    if results.claims.empty:
        return
    games = results.cells.groupby("stage", sort=False)["games"].first().fillna(math.inf)
    claims = results.claims.assign(games=lambda rows: rows["stage"].map(games))
    sizes = sorted({int(size) for size in claims["games"] if FEW_GAMES <= size < claims["games"].max()})
    countable = [size for size in claims["games"] if FEW_GAMES <= size < math.inf]
    verdicts, powers = [], []
    for _, stages in claims.groupby(["claim", *SETUP_COLUMNS], sort=False):
        best = records(stages.sort_values("games", kind="stable"))[-1]
        about = {"Claim": best["claim"], **setup_of(results, best)}
        by_stage = {f"{stage} ": "-" for stage in games.index} | {
            f"{row['stage']} ": f"{row['verdict']} ({with_error(row['weaker_by'], row['se'])})"
            for row in records(stages)
        }
        verdicts.append(about | by_stage)
        # An exact stage has no error to scale, so the largest sampled stage lends its own.
        if sizes and (sampled := records(stages[stages["games"].isin(countable)].sort_values("games"))):
            figures = best["weaker_by"], sampled[-1]["se"], int(sampled[-1]["games"])
            chances = {f"Found in {size:,} games": f"{power(*figures, size):.0%}" for size in sizes}
            needed = games_to_settle(*figures)
            enough = (
                f"{float(f'{needed:.2g}'):,.0f}"
                if best["verdict"] != UNDECIDED and math.isfinite(needed)
                else "-"
            )
            powers.append(about | chances | {"Games to find it 80% of the time": enough})
    yield TextTable("Which conclusions hold", verdicts)
    yield (
        "In brackets is how much weaker the claim's tunes are, averaged over the stage's cells that "
        "are otherwise alike. Verdicts are 95% tests, corrected for the number of claims. A claim of no "
        "weaker holds if the whole interval lies under its margin, and fails if it lies beyond."
    )
    if powers:
        yield TextTable("What the small stages could have told from noise", powers)
        yield (
            "Each figure is the chance that one uncorrected 95% test, with that many games in each of the "
            "largest stage's cells, finds the gap that it measured. Under 80%, a stage of that size cannot "
            "be relied on."
        )


def _differences(results: Results) -> Iterator[Block]:
    rows = [
        {"Stage": row["stage"], **setup_of(results, row), "Levels": f"{row['level']} less {row['versus']}"}
        | {
            "Difference": with_error(row["difference"], row["se"]),
            "p (Holm)": _p(row["p_holm"]) if row["se"] else "exact",
        }
        for row in records(results.differences)
        if row["neighbours"] or len(results.levels) <= 3
    ]
    if rows and (results.kind == "sweep" or (results.kind == "ladder" and not results.varied_setup)):
        yield TextTable("Differences between levels", rows)
        if results.differences["se"].any():
            yield "Each difference has its own error, which allows for the cells sharing their dice."


def _effects(results: Results) -> Iterator[Block]:
    if len(results.swept) < 2:
        return
    effects = results.where(stage=results.largest_stage).effects
    rows = []
    for _, values in effects.groupby([*SETUP_COLUMNS, "bot", "parameter"], sort=False):
        ordered = records(values.sort_values("effect", kind="stable"))
        low, high = (
            f"{with_error(row['effect'], row['se'])} at {row['value']:g}" for row in (ordered[0], ordered[-1])
        )
        clear = f"{(values['p_holm'] < ALPHA).sum()} of {len(values)}"
        bot = {"Bot": ordered[0]["bot"]} if effects["bot"].nunique() > 1 else {}
        about = setup_of(results, ordered[0]) | bot | {"Parameter": ordered[0]["parameter"]}
        rows.append(about | {"Lowest": low, "Highest": high, "Values off the mean (Holm)": clear})
    yield TextTable(f"Main effects in stage {results.largest_stage}, from the grid's mean", rows)


def _selection(results: Results) -> Iterator[Block]:
    """The cell that each stage would pick, beside what an independent stage makes of it."""
    if not results.swept:
        return
    cells, rows = results.cells, []
    for (stage, *_), group in cells.groupby(["stage", *SETUP_COLUMNS], sort=False):
        best = records(summaries.strongest_first(group))[0]
        others = cells[(cells["cell"] == best["cell"]) & (cells["stage"] != stage)].sort_values(
            "se", kind="stable"
        )
        again = next((f"{score_of(row)} in {row['stage']}" for row in records(others)), None)
        rows.append(
            {"Stage": str(stage), **setup_of(results, best)}
            | {
                "Cells off chance (Holm)": f"{(group['p_chance_holm'] < ALPHA).sum():,} of {len(group):,}",
                "Strongest": summaries.tune_of(results, best),
                "Its score": score_of(best),
                "Measured again": "no need: exact"
                if pd.isna(best["games"])
                else again or "not yet: add a stage",
            }
        )
    yield TextTable("Each stage's strongest cell", rows)
    if cells["games"].notna().any():
        yield "Luck flatters a cell that was picked for its score, so trust the figure from another stage."
