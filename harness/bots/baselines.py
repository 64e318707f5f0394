"""Two simple bots to measure others against."""

from harness.bots.interface import Param, bot
from harness.bots.threshold import CHALLENGE, likeliest_raise
from harness.bots.views import FullView, NarrowView
from harness.game.moves import CALZA, DUDO, bid, rung
from harness.game.rules import FACES


@bot
def random(view: FullView) -> int:
    """Any legal move, all equally likely."""
    choices = view.can_dudo + view.can_calza
    for face in range(1, FACES + 1):
        choices += max(view.total + 1 - view.lowest(face), 0)
    pick = int(view.random() * choices)
    for face in range(1, FACES + 1):
        if view.lowest(face) + pick <= view.total:
            return bid(view.lowest(face) + pick, face)
        pick -= max(view.total + 1 - view.lowest(face), 0)
    return CALZA if pick else DUDO


@bot(challenge=CHALLENGE, belief=Param(0.5, threshold_on="p_true"))
def minimal(view: NarrowView, challenge: float, belief: float) -> int:
    """The lowest raise that it believes, or else the likeliest. It doubts as `threshold` does."""
    if view.can_dudo and view.p_true(view.quantity, view.face) < challenge:
        return DUDO
    move, lowest_rung = DUDO, 0
    for face in range(1, FACES + 1):
        quantity = view.lowest(face)
        believed = quantity <= view.total and view.p_true(quantity, face) >= belief
        if believed and (move == DUDO or rung(view.rules, quantity, face) < lowest_rung):
            move, lowest_rung = bid(quantity, face), rung(view.rules, quantity, face)
    return likeliest_raise(view) if move == DUDO else move
