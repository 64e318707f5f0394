"""Commands that train a network: train and exploit."""

from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness.cli import options
from harness.cli.experiments import show_results
from harness.cli.output import bots_print_aside

app = typer.Typer()


@app.command()
def train(
    file: options.File,
    out: options.Out = None,
    seed: options.OwnSeed = None,
    jobs: options.Jobs = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Train a network, by self-play or against given bots."""
    with bots_print_aside(json):
        results = harness.train(file, out=out, seed=seed, jobs=jobs, fresh=fresh)
    show_results(results, json)


@app.command(epilog=options.BOT_HELP)
def exploit(
    bot: Annotated[str, Argument(metavar="BOT", show_default=False)],
    players: Annotated[
        int, Option(metavar="N", help="The table's size: the exploiter, and copies of BOT.")
    ] = 2,
    rules: options.Rules = None,
    dice: options.Dice = None,
    decisions: Annotated[
        int | None,
        Option(
            metavar="N", parser=options.read_count, help="How long to train; by default about two minutes."
        ),
    ] = None,
    seed: options.Seed = 1,
    out: options.Out = None,
    jobs: options.Jobs = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Train an opponent against a bot, to see how far it can be beaten."""
    with bots_print_aside(json):
        results = harness.exploit(
            bot,
            players=players,
            rules=rules,
            dice=dice,
            decisions=decisions,
            seed=seed,
            out=out,
            jobs=jobs,
            fresh=fresh,
        )
    show_results(results, json)
