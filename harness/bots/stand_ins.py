"""Simple ways in which people play. They are members of the field, and none is meant to be strong."""

from harness.bots.interface import Bot, bot
from harness.bots.threshold import threshold
from harness.bots.views import FullView, NarrowView
from harness.game.moves import CALZA, DUDO, bid
from harness.game.rules import ACES, FACES
from harness.support.jit import inline


@inline
def _one_in(view: NarrowView, face: int) -> int:
    """One die in this many counts for the face."""
    return 3 if view.is_wild(face) else 6


@inline
def _expected(view: NarrowView, face: int) -> float:
    return view.matches(face) + view.unseen / _one_in(view, face)


@bot
def follower(view: NarrowView) -> int:
    """Counts on the average. It keeps to the face in play while it can, and so shows little."""
    if not view.can_dudo:
        face = 2 + view.total % 5
        return bid(max(int(_expected(view, face)) - 1, 1), face)
    spare = _expected(view, view.face) - view.quantity
    if spare < -0.7:
        return DUDO
    if spare >= 0.5 and view.quantity < view.total:
        return bid(view.quantity + 1, view.face)
    move, most = DUDO, -1.0
    for face in range(1, FACES + 1):
        if view.lowest(face) <= view.total and _expected(view, face) - view.lowest(face) > most:
            move, most = bid(view.lowest(face), face), _expected(view, face) - view.lowest(face)
    return move


@inline
def _trusted(view: FullView, face: int) -> float:
    count = _expected(view, face)
    for each in view.bids:
        if each.seat != view.seat and each.face == face:
            count += 0.15 * view.dice[each.seat]
    return count


@bot
def truster(view: FullView) -> int:
    """Credits bidders with the faces that they name, judges by a noisy count, and jumps to just below it."""
    if view.can_dudo:
        spare = _trusted(view, view.face) - view.quantity + view.random() - 0.5
        if view.can_calza and view.held < 3 and view.total < 8 and abs(spare) < 0.2:
            return CALZA
        if spare < -0.5:
            return DUDO
    move, most = DUDO, -9.0
    for face in range(1, FACES + 1):
        count = _trusted(view, face) + view.random() - 0.5
        if view.lowest(face) <= view.total and count - view.lowest(face) > most:
            move = bid(min(max(view.lowest(face), int(count - 1)), view.total), face)
            most = count - view.lowest(face)
    return move


@bot
def blind(view: NarrowView) -> int:
    """Never looks at its cup. It bids one ace more than the average, or else calls dudo."""
    face = ACES
    if view.palifico and view.can_dudo:
        face = view.face
    elif not view.rules.aces_halved or not (view.can_dudo or view.can_bid(1, ACES)):
        face = FACES  # Where aces are no bargain, or may not open.
    quantity = view.total // _one_in(view, face) + 1
    return bid(quantity, face) if view.can_bid(quantity, face) else DUDO


@bot
def counter(view: NarrowView) -> int:
    """Never looks at its cup. It adds one to any bid up to the average, and doubts any above it."""
    if not view.can_dudo:
        face = 2 + view.total % 5
        return bid(max(view.total // _one_in(view, face), 1), face)
    is_plausible = view.quantity <= view.total / _one_in(view, view.face)
    return bid(view.quantity + 1, view.face) if is_plausible else DUDO


bluffer = threshold(bluff=0.5).found_as("bluffer")
gambler = threshold(challenge=0.15, confidence=0.55, calza=0.25).found_as("gambler")

STAND_INS: dict[str, Bot] = {
    each.name: each for each in (gambler, bluffer, follower, truster, blind, counter)
}
