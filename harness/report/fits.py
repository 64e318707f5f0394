"""How like the players a fitted network is, and how far it can be trusted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.report.audits import HABITS_EXPLAINED, habits_text
from harness.report.text_tables import Block, TextTable, records, score_of
from harness.study.results.opening import Results
from harness.support.text import plural, with_error


def fit_blocks(results: Results) -> list[Block]:
    found, cells, predictions = results.summary, records(results.cells), records(results.predictions)
    table = (
        f"{cells[0]['players']} players, {plural(cells[0]['dice'], 'die', 'dice')}, {cells[0]['rules']} rules"
    )
    company = "a network fitted to their opponents" if found["other_seats"] else "its own copies"
    guesses = [
        {"Bot": row["bot"]}
        | {
            heading: _figure(row, name)
            for name, heading in (
                ("same_move", "Same move"),
                ("same_kind", "Same kind"),
                ("bits", "Bits a move"),
            )
        }
        for row in predictions
    ]
    habits = [
        {"Who": row["level"]} | habits_text(row) | {"Bids a round": _figure(row, "bids_per_round", 2)}
        for row in records(results.habits)
    ]
    strengths = [
        {"Against": cell["reference"], "Win rate": score_of(cell, 3)}
        | {"Change from half the games": with_error(gap["difference"], gap["se"], 3)}
        for cell, gap in zip(cells, records(results.halving), strict=True)
    ]
    return [
        f"Fitted to {plural(found['decisions'], 'decision')} of {plural(found['fitted_players'], 'player')} "
        f"in {plural(found['learned_games'], 'game')}. Another {found['checked_games']:,} said when to stop, "
        f"and {found['held_out_games']:,} were held out. ± is one standard error.",
        TextTable(f"Predicting {plural(predictions[0]['moves'], 'held-out move')}", guesses),
        "The kinds are raise, dudo and calza. Bits measure surprise, so fewer is better. The threshold bot "
        "is the one that fits the learned games best. A network cannot make every bid, so the nearest stands "
        f"in for a share of these moves: {_figure(predictions[0], 'not_offered')}.",
        TextTable(f"Habits at the commonest table: {table}", habits),
        f"The players' are from held-out games, and Fitted's from games with {company}. {HABITS_EXPLAINED}",
        TextTable("Fitted, alone against copies of each stand-in", strengths),
        _trust(results),
    ]


def _figure(row: Mapping[str, Any], name: str, decimals: int = 3) -> str:
    return with_error(row[name], row[f"{name}_se"], decimals)


def _trust(results: Results) -> str:
    gaps, errors = (np.sqrt((results.halving[column] ** 2).mean()) for column in ("difference", "se"))
    return (
        "How far to trust it: a fit to half as many games has win rates that differ from these by "
        f"{gaps:.3f} (root mean square), where luck alone would give {errors:.3f}. That is a rough guide to "
        "how far Fitted is from the players, and the truth can be three times that. It says nothing of "
        "situations that the log lacks, or of players who remember earlier rounds."
    )
