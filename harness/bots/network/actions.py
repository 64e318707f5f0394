"""The moves among which a network chooses: dudo, calza, and seven quantities of each face."""

from typing import Any

from harness.bots.views import NarrowView
from harness.game import moves, packed
from harness.game.position import calza_pays
from harness.game.rules import ACES, FACES
from harness.support.jit import inline

CALLS = 2
RAISES_A_FACE = 7
ACTIONS = CALLS + FACES * RAISES_A_FACE
_BELOW_EXPECTED = 3
# As a network warms, it gives up calls and raises with worse odds than this, so that it still looks sane.
_HOPELESS = 0.1


@inline
def _standing_then_held(view: NarrowView, face: int) -> int:
    return int(64 * (face == view.face) + 8 * view.cup[face] + face)


@inline
def face_places(view: NarrowView) -> int:
    """Packed, by face less one: its place among the inputs and outputs.

    Aces come first, then the standing face, then the rest by how many the cup holds. What is learned of
    one face then holds for all.
    """
    places = 0
    for face in range(ACES + 1, FACES + 1):
        for other in range(ACES + 1, FACES + 1):
            is_ahead = _standing_then_held(view, other) >= _standing_then_held(view, face)
            places += packed.repeated(face - 1, is_ahead)
    return places


@inline
def sixths(view: NarrowView, dice: int, face: int) -> int:
    """Six times the matches to expect among so many unseen dice."""
    return dice * (1 + view.is_wild(face))


@inline
def first_jump(view: NarrowView, face: int) -> int:
    """The lowest raise is always offered. The other quantities run up from this one."""
    expected = view.matches(face) + sixths(view, view.unseen, face) // FACES
    return max(view.lowest(face) + 1, expected - _BELOW_EXPECTED)


@inline
def list_moves(view: NarrowView, temperature: float, offered: Any) -> None:
    """Set each action's move, or NO_BID where it is illegal, or senseless at this temperature."""
    limit, has_raise, best_odds = _HOPELESS * (1 - 1 / temperature), False, 0.0
    for face in range(1, FACES + 1):
        has_raise |= view.lowest(face) <= view.total
        best_odds = max(best_odds, view.p_true(view.lowest(face), face))
    true = view.p_true(view.quantity, view.face) if view.can_dudo else 1.0
    may_dudo = view.can_dudo and (1 - true > limit or not has_raise)
    may_calza = view.can_calza and view.p_exact(view.quantity, view.face) > limit
    offered[0] = moves.DUDO * may_dudo
    offered[1] = moves.CALZA * (may_calza and (limit == 0 or calza_pays(view.rules, view.held)))
    least_odds = limit if may_dudo else min(limit, best_odds)
    places = face_places(view)
    for face in range(1, FACES + 1):
        jump, first = first_jump(view, face), CALLS + packed.get(places, face - 1) * RAISES_A_FACE
        for step in range(RAISES_A_FACE):
            quantity = jump + step - 1 if step else view.lowest(face)
            is_offered = quantity <= view.total and (limit == 0 or view.p_true(quantity, face) >= least_odds)
            offered[first + step] = moves.code_of(quantity, face) * is_offered
