"""The study's bot: three thresholds on the odds that its own cup gives."""

from harness.bots.interface import Bot, Param, bot
from harness.bots.views import NarrowView
from harness.game.moves import CALZA, DUDO, code_of
from harness.game.odds import most_with
from harness.game.position import calza_pays
from harness.game.rules import FACES
from harness.support.jit import inline

CHALLENGE = Param(0.25, threshold_on="p_true")
CONFIDENCE = Param(0.80, threshold_on="p_true")
CALZA_ODDS = Param(0.35, threshold_on="p_exact")


@inline
def likeliest_raise(view: NarrowView) -> int:
    """The likeliest raise, then the smallest quantity, then the highest face. Dudo if none is legal."""
    move, best_odds, best_quantity = DUDO, -1.0, 0
    for face in range(1, FACES + 1):
        quantity = view.lowest(face)
        odds = view.p_true(quantity, face)
        # `&` and `|`, because branches on the cup are mispredicted, which is most of a lookup's filling.
        if (quantity <= view.total) & (
            (odds > best_odds) | (odds == best_odds) & (quantity <= best_quantity)
        ):
            move, best_odds, best_quantity = code_of(quantity, face), odds, quantity
    return move


@inline
def boldest_raise(view: NarrowView, confidence: float) -> int:
    """Of the raises that are so likely, the greatest, then the likeliest, then the highest face, or dudo."""
    if_tame, if_wild = most_with(confidence, view.unseen, False), most_with(confidence, view.unseen, True)
    move, best_odds, best_quantity = DUDO, 0.0, 0
    for face in range(1, FACES + 1):
        quantity = min(view.matches(face) + (if_wild if view.is_wild(face) else if_tame), view.total)
        odds = view.p_true(quantity, face)
        is_better = (quantity > best_quantity) | (quantity == best_quantity) & (odds >= best_odds)
        if is_better & (quantity >= view.lowest(face)):
            move, best_odds, best_quantity = code_of(quantity, face), odds, quantity
    return move


@inline
def threshold_move(view: NarrowView, challenge: float, confidence: float, calza: float) -> int:
    pays = calza_pays(view.rules, view.held)
    if view.can_calza and pays and view.p_exact(view.quantity, view.face) >= calza:
        return CALZA
    if view.can_dudo and view.p_true(view.quantity, view.face) < challenge:
        return DUDO
    move = boldest_raise(view, confidence)
    return likeliest_raise(view) if move == DUDO else move


@bot(challenge=CHALLENGE, confidence=CONFIDENCE, calza=CALZA_ODDS)
def threshold(view: NarrowView, challenge: float, confidence: float, calza: float) -> int:
    """Calza if exactly right is likely, dudo if true is unlikely, or else the boldest confident raise."""
    return threshold_move(view, challenge, confidence, calza)


LEVELS: dict[str, Bot] = {
    name: threshold(challenge=challenge).found_as(name)
    for name, challenge in (("jumpy", 0.32), ("steady", 0.25), ("patient", 0.18))
}
