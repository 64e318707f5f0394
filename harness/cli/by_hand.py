"""Commands for playing by hand: odds, play and verify."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import harness
from harness.cli import options
from harness.cli.output import console, show_json
from harness.support.text import plural

app = typer.Typer()


@app.command()
def odds(
    cup: Annotated[str, Option(metavar="DICE", help="Your dice, as in 1,4,4,2,6.", show_default=False)],
    unseen: Annotated[int, Option(metavar="N", help="The dice in the other cups.", show_default=False)],
    bid: Annotated[
        str | None, Option(metavar="TEXT", help="The standing bid: 'five sixes', '5 6s' or 5x6.")
    ] = None,
    palifico: Annotated[bool, Option("--palifico", help="It is a palifico round.")] = False,
    heads_up: Annotated[bool, Option("--heads-up", help="Two players are left.")] = False,
    rules: options.Rules = None,
    dice: options.Dice = None,
    json: options.Json = False,
) -> None:
    """Show the exact chance of every legal raise."""
    from harness.play.grid import grid_of

    found = harness.odds(
        cup, unseen, bid, palifico=palifico, rules=rules or "perudo", dice=dice, heads_up=heads_up
    )
    if json:
        show_json(found.to_dict())
        return
    print(f"Holding {' '.join(map(str, found.cup))}, with {unseen} unseen{', in palifico' * palifico}\n")
    console().print(grid_of(found))
    print(*(f"{name.capitalize() + ':':9}{move}" for name, move in found.levels.items()), sep="\n")


@app.command(epilog=options.BOT_HELP)
def play(
    bots: Annotated[
        list[str] | None, Argument(metavar="[BOT...]", help="One to five; by default three steadys.")
    ] = None,
    rules: options.Rules = None,
    dice: options.Dice = None,
    record: Annotated[
        Path | None, Option(metavar="FILE", help="Where to save the game; by default in games/.")
    ] = None,
    no_odds: Annotated[bool, Option("--no-odds", help="Hide the odds, for a fair playtest.")] = False,
) -> None:
    """Play against bots, on provably fair dice."""
    from harness.play.session import Session
    from harness.study.roster.catalog import Catalog

    catalog = Catalog()
    opponents = list(map(catalog.read, bots or ["steady"] * 3))
    Session(opponents, catalog.rules(rules, dice), record, console(), shows_odds=not no_odds).run()


@app.command()
def verify(
    record: Annotated[Path, Argument(metavar="RECORD", help="A file that `play` saved.", show_default=False)],
    commitment: Annotated[
        str | None, Option(metavar="HASH", help="The hash that `play` showed at the start.")
    ] = None,
) -> None:
    """Check a record's seed, dice, moves and outcomes."""
    game = harness.verify(record, commitment)
    moves = plural(sum(len(story.turns) for story in game.rounds), "move")
    ending = "abandoned" if game.winner is None else f"won by {game.players[game.winner]}"
    print(f"Verified: {plural(len(game.rounds), 'round')} and {moves}, {ending}.")
    if commitment is None:
        print(
            "Add --commitment with the hash that you were shown, to prove that the seed was fixed in advance."
        )
