"""The bid grid in a terminal: quantities down, faces across."""

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from harness.game.moves import bid
from harness.game.notation import FACE_PLURAL, spell
from harness.play.odds import Odds

_NEGLIGIBLE = 0.005


def percent(chance: float) -> str:
    """Only a certainty reads as 100% or 0%."""
    if chance in (0, 1):
        return f"{chance:.0%}"
    return ">99.9%" if chance > 0.999 else "<0.1%" if chance < 0.001 else f"{chance:.1%}"


def _square(odds: Odds, quantity: int, face: int) -> Text:
    if (chance := odds.raises.get((quantity, face))) is None:
        return Text("[bid]", "reverse") if (quantity, face) == odds.standing else Text(".", "dim")
    return Text(percent(chance), "bold cyan" if chance >= 0.5 else "yellow")


def grid_of(odds: Odds, *, whole: bool = True) -> Group:
    """Unless `whole`, rows are left off below the lowest raise and past the last that has a chance."""
    quantities = range(1, odds.total + 1)
    if not whole and odds.raises:
        lowest = min(odds.raises)[0]
        highest = max(
            (quantity for (quantity, _), chance in odds.raises.items() if chance > _NEGLIGIBLE),
            default=lowest,
        )
        quantities = range(lowest, max(highest, odds.standing[0] if odds.standing else 0) + 1)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("", *FACE_PLURAL.values()):
        table.add_column(heading, justify="right", min_width=6 if heading else 2)
    for quantity in quantities:
        table.add_row(str(quantity), *(_square(odds, quantity, face) for face in FACE_PLURAL))
    notes = ["Each legal raise shows its chance of being true." if odds.raises else "No raise is legal."]
    if quantities[-1] < odds.total:
        notes.append(f"Those of {quantities[-1] + 1} or more are under {_NEGLIGIBLE:.1%}.")
    lines = [Text(" ".join(notes), "dim")]
    if odds.standing and odds.true is not None and odds.exact is not None:
        chances = f"{percent(odds.true)} true, {percent(odds.exact)} exact"
        lines.append(Text(f"The bid is {spell(bid(*odds.standing))}: {chances}."))
    return Group(*[table] * (whole or bool(odds.raises)), *lines)
