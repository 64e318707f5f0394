"""The study's bot: three thresholds on the odds that its own cup gives."""

from harness.bots.interface import Bot, Param, bot
from harness.bots.views import NarrowView
from harness.game.moves import CALZA, DUDO, bid
from harness.game.position import calza_pays
from harness.game.rules import FACES
from harness.support.jit import inline

CHALLENGE = Param(0.25, threshold_on="p_true")
CONFIDENCE = Param(0.80, threshold_on="p_true")
CALZA_ODDS = Param(0.35, threshold_on="p_exact")


@inline
def likeliest_raise(view: NarrowView) -> int:
    """The likeliest raise, then the smallest quantity, then the highest face. Dudo if none is legal."""
    move, best = DUDO, (-1.0, 0)
    for face in range(1, FACES + 1):
        quantity = view.lowest(face)
        if quantity <= view.total:
            rank = (view.p_true(quantity, face), -quantity)
            if rank >= best:
                move, best = bid(quantity, face), rank
    return move


@inline
def threshold_move(view: NarrowView, challenge: float, confidence: float, calza: float) -> int:
    pays = calza_pays(view.rules, view.held)
    if view.can_calza and pays and view.p_exact(view.quantity, view.face) >= calza:
        return CALZA
    if view.can_dudo and view.p_true(view.quantity, view.face) < challenge:
        return DUDO
    move, best = DUDO, (0, 0.0)
    for face in range(1, FACES + 1):
        # Nothing below the best quantity so far can win.
        quantity = max(view.lowest(face), best[0])
        while quantity <= view.total and view.p_true(quantity, face) >= confidence:
            rank = (quantity, view.p_true(quantity, face))
            if rank >= best:
                move, best = bid(quantity, face), rank
            quantity += 1
    return likeliest_raise(view) if move == DUDO else move


@bot(challenge=CHALLENGE, confidence=CONFIDENCE, calza=CALZA_ODDS)
def threshold(view: NarrowView, challenge: float, confidence: float, calza: float) -> int:
    """Calza if exactly right is likely, dudo if true is unlikely, or else the boldest confident raise."""
    return threshold_move(view, challenge, confidence, calza)


LEVELS: dict[str, Bot] = {
    name: threshold(challenge=challenge).found_as(name)
    for name, challenge in (("jumpy", 0.32), ("steady", 0.25), ("patient", 0.18))
}
