"""Commands about logs of games: players and fit."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness.cli import options
from harness.cli.experiments import show_results
from harness.cli.output import show_json, show_table

app = typer.Typer()

_MOST_PLAYERS = 50

Logs = Annotated[
    list[Path],
    Argument(
        metavar="LOG...", help="JSON, JSON Lines, CSV or parquet files, or folders.", show_default=False
    ),
]
LogRules = Annotated[
    str | None, Option(metavar="NAME", help="The games' rules. By default the log's own, or else perudo.")
]
LogDice = Annotated[
    int | None, Option(metavar="D", help="Each player's starting dice. By default the log's own, or else 5.")
]
SkipBad = Annotated[bool, Option("--skip-bad", help="Set aside the games that break the rules.")]


@app.command()
def players(
    logs: Logs,
    rules: LogRules = None,
    dice: LogDice = None,
    skip_bad: SkipBad = False,
    json: options.Json = False,
) -> None:
    """Show each logged player's win rate and habits."""
    from harness.report.audits import HABITS_EXPLAINED, habits_text
    from harness.report.text_tables import records

    log = harness.read_log(logs, rules=rules, dice=dice, skip_bad=skip_bad)
    frame = harness.players(log)
    if json:
        show_json(log.counts | {"players": records(frame.astype(object).where(frame.notna(), None))})
        return
    rows = []
    for row in records(frame[:_MOST_PLAYERS]):
        figures = {
            "Win rate": f"{row['win_rate']:.3f}",
            "95% interval": f"{row['ci_low']:.3f} to {row['ci_high']:.3f}",
            "Fair share": f"{row['fair_share']:.3f}",
        }
        figures = dict.fromkeys(figures, "-") if math.isnan(row["win_rate"]) else figures
        rows.append({"Player": row["player"], "Games": f"{row['games']:,}"} | figures | habits_text(row))
    print(f"{log}\n")
    show_table(rows)
    if len(frame) > len(rows):
        print(f"... and {len(frame) - len(rows):,} more players, whom --json lists.")
    print(
        "\nWin rates are of finished games. The fair share is what equal players would win at those tables."
    )
    print(f"{HABITS_EXPLAINED} ± is one standard error.")


@app.command()
def fit(
    logs: Logs,
    player: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Whose moves to fit; repeat it for more. By default all."),
    ] = None,
    rules: LogRules = None,
    dice: LogDice = None,
    skip_bad: SkipBad = False,
    games: Annotated[
        int,
        Option(metavar="N", parser=options.read_count, help="Games against each stand-in, to measure it."),
    ] = 4000,
    seed: options.Seed = 1,
    out: options.Out = None,
    jobs: options.Jobs = None,
    json: options.Json = False,
) -> None:
    """Fit a stand-in to logged players' moves."""
    log = harness.read_log(logs, rules=rules, dice=dice, skip_bad=skip_bad)
    results = harness.fit(log, players=player, games=games, seed=seed, out=out, jobs=jobs)
    if not json:
        print(log)
    show_results(results, json)
