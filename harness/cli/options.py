"""The arguments and flags that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

BOT_HELP = (
    "A BOT is built in, such as steady, reader or expert; a level of an export, bots.json:Patient; "
    "your own, my_bot.py:name; or a program. Set parameters as in threshold:challenge=0.2,bluff=5%."
)


def read_count(text: str | int) -> int:
    """As the tool prints counts, or as 1e6."""
    if found := re.fullmatch(r"\s*(-?\d{1,20}|\d{1,3}(?:[,_]\d{3}){1,6})(?:[eE](\d\d?))?\s*", str(text)):
        return int(found[1].replace(",", "")) * int(10 ** int(found[2] or 0))
    raise BadParameter(f"give a whole number such as 100000 or 1e5, not {text!r}.")


Games = Annotated[int, Option(metavar="N", parser=read_count, help="How many games to play.")]
Bots = Annotated[list[str], Argument(metavar="BOT BOT...", help="Two to six bots.", show_default=False)]
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same games.")]
Jobs = Annotated[int | None, Option(metavar="J", help="Workers; by default one for each core.")]
Rules = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="perudo, classic or strict, with any switches, as in classic:aces=plain. "
        "By default perudo, or the rules of an export that is played.",
    ),
]
Dice = Annotated[
    int | None,
    Option(metavar="D", help="Each player's starting dice, 1 to 5. By default 5, or the export's."),
]
Seating = Annotated[str, Option(metavar="all|fixed", help="Every seat order evenly, or clockwise as given.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Python = Annotated[bool, Option("--python", help="Run your bots as plain Python, for print and breakpoint.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The folder for results; by default results/NAME.")]
Fresh = Annotated[bool, Option("--fresh", help="Play every game again, instead of reusing checkpoints.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")]
OwnSeed = Annotated[int | None, Option(metavar="S", help="Replaces the file's seed.")]
File = Annotated[Path, Argument(metavar="FILE", help="A TOML file.", show_default=False)]
