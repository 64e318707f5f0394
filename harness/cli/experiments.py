"""Commands about experiments: init, sweep, tune, calibrate, audit and export."""

from pathlib import Path
from typing import Annotated, cast

import typer
from typer import Argument, Option

import harness
from harness.cli import options
from harness.cli.output import bots_print_aside, show_json, show_table
from harness.support.errors import InputError
from harness.support.text import command_line

app = typer.Typer()


@app.command()
def init(file: Annotated[Path, Argument(metavar="[FILE]")] = Path("experiment.toml")) -> None:
    """Write a commented experiment (.toml) or bot (.py) to start from."""
    from importlib import resources

    from harness.support.files import write_file

    if file.exists() or file.suffix.lower() not in (".toml", ".py"):
        problem = "already exists" if file.exists() else "must end in .toml or .py"
        raise InputError(f"{file} {problem}. Choose another name.")
    if file.suffix.lower() == ".py":
        starter, command = "bots/starter.py.txt", ["match", file, "steady", "steady", "steady"]
    else:
        starter, command = "study/sweep/starter.toml", ["sweep", file]
    write_file(file, resources.files("harness").joinpath(starter).read_bytes())
    print(f"Wrote {file}. Edit it, then run: {command_line(['perudo', *command])}")


@app.command()
def sweep(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="By default, the threshold study.")] = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Run an experiment, into tables, plots and a report."""
    with bots_print_aside(json):
        results = harness.sweep(file, out=out, jobs=jobs, scheduler=scheduler, fresh=fresh)
    show_results(results, json)


@app.command()
def tune(
    file: options.File,
    out: options.Out = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Search for a bot's strongest parameters."""
    with bots_print_aside(json):
        results = harness.tune(file, out=out, seed=seed, jobs=jobs, scheduler=scheduler, fresh=fresh)
    show_results(results, json)


@app.command()
def calibrate(
    file: options.File,
    out: options.Out = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Find settings for levels of given difficulty."""
    from harness.study.results.evidence import why_not_exportable

    with bots_print_aside(json):
        results = harness.calibrate(file, out=out, seed=seed, jobs=jobs, scheduler=scheduler, fresh=fresh)
    show_results(results, json)
    if why_not_exportable(results):
        raise typer.Exit(1)


@app.command(epilog=options.BOT_HELP)
def audit(
    bots: Annotated[
        list[str],
        Argument(metavar="BOT...", help="Bots from weakest to strongest, or one EXPORT such as bots.json."),
    ],
    players: Annotated[str, Option(metavar="N,N", help="The table sizes.")] = "2,4,6",
    games: options.Games = 3_000,
    seed: options.Seed = 1,
    rules: options.Rules = None,
    dice: options.Dice = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Play bots or levels against the field of stand-ins.

    Each plays --games against each stand-in at each table size. Levels that are out of order give status 1.
    """
    with bots_print_aside(json):
        results = harness.audit(
            bots,
            players=cast(list[int], players.replace(",", " ").split()),  # Read as a file's numbers are.
            games=games,
            seed=seed,
            rules=rules,
            dice=dice,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            fresh=fresh,
        )
    show_results(results, json)
    if results.levels and not results.summary["in_order"]:
        raise typer.Exit(1)


@app.command()
def export(
    results: Annotated[Path, Argument(metavar="RESULTS", help="A folder of results.", show_default=False)],
    out: Annotated[
        Path | None, Option(metavar="FILE", help=".json or .toml; by default RESULTS/bots.json.")
    ] = None,
    cases: Annotated[
        Path | None, Option(metavar="FILE", help="Also write test cases for a port, as JSON.")
    ] = None,
    port: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the JavaScript module that plays the levels.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace files that hold something else.")] = False,
) -> None:
    """Write the levels of some results as a config file."""
    path = harness.export(results, out, cases=cases, port=port, force=force)
    print(f"Wrote {' and '.join(str(each) for each in (path, cases, port) if each)}.")


def show_results(results: "harness.Results", as_json: bool) -> None:
    from harness.report import summaries

    if as_json:
        show_json(summaries.as_dict(results))
        return
    for block in summaries.overview(results):
        if isinstance(block, str):
            print(block)
            continue
        print(f"\n{block.title}")
        show_table(block.rows[: summaries.MOST_ROWS])
        more = len(block.rows) - summaries.MOST_ROWS
        print(f"... and {more:,} more rows.\n" if more > 0 else "")
    print(f"\nThe tables, plots and report.md are in {results.folder}.")
    if status := summaries.export_status(results):
        print(status)
