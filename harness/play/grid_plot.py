"""The bid grid as a plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from harness.game.notation import FACE_PLURAL
from harness.game.rules import FACES
from harness.play.grid import percent
from harness.play.odds import Odds
from harness.report.style import axes_or_new


def plot_odds(odds: Odds, *, ax: Axes | None = None) -> Axes:
    """Every legal raise, shaded by its chance of being true."""
    ax, chances = axes_or_new(ax), np.full((odds.total, FACES), np.nan)
    for (quantity, face), chance in odds.raises.items():
        chances[quantity - 1, face - 1] = chance
        ax.text(
            face,
            quantity,
            percent(chance),
            ha="center",
            va="center",
            size="x-small",
            color="white" if chance > 0.6 else "black",
        )
    if odds.standing:
        ax.text(*odds.standing[::-1], "bid", ha="center", va="center", size="x-small", weight="bold")
    ax.set_facecolor("#DDDDDD")
    image = ax.imshow(
        chances, "Blues", vmin=0, vmax=1, aspect="auto", extent=(0.5, FACES + 0.5, odds.total + 0.5, 0.5)
    )
    ax.set_xticks(list(FACE_PLURAL), FACE_PLURAL.values())
    title = (
        f"Holding {' '.join(map(str, odds.cup))}, with {odds.unseen} unseen{', in palifico' * odds.palifico}"
    )
    ax.set(yticks=range(1, odds.total + 1), xlabel="Face", ylabel="Quantity", title=title)
    ax.figure.colorbar(image, ax=ax, label="Chance that the raise is true", format=PercentFormatter(1))
    return ax
