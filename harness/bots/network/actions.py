"""The moves among which a network chooses: dudo, calza, and seven quantities of each face."""

from typing import Any

from harness.bots.views import NarrowView
from harness.game import moves
from harness.game.position import calza_pays
from harness.game.rules import FACES
from harness.support.jit import inline

_CALLS = 2
RAISES_A_FACE = 7
ACTIONS = _CALLS + FACES * RAISES_A_FACE
_BELOW_EXPECTED = 3
# A hot network makes no call or raise with worse odds than these, which nobody would mistake for a person's.
_HOPELESS_CALL, _HOPELESS_RAISE = 0.15, 0.15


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
    caution, has_raise, best_odds = 1 - 1 / temperature, False, 0.0
    for face in range(1, FACES + 1):
        has_raise |= view.lowest(face) <= view.total
        best_odds = max(best_odds, view.p_true(view.lowest(face), face))
    true = view.p_true(view.quantity, view.face) if view.can_dudo else 1.0
    may_dudo = view.can_dudo and (1 - true > _HOPELESS_CALL * caution or not has_raise)
    may_calza = view.can_calza and view.p_exact(view.quantity, view.face) > _HOPELESS_CALL * caution
    offered[0] = moves.DUDO * may_dudo
    offered[1] = moves.CALZA * (may_calza and (caution == 0 or calza_pays(view.rules, view.held)))
    least_odds = _HOPELESS_RAISE * caution if may_dudo else min(_HOPELESS_RAISE * caution, best_odds)
    for face in range(1, FACES + 1):
        jump = first_jump(view, face)
        for step in range(RAISES_A_FACE):
            quantity = jump + step - 1 if step else view.lowest(face)
            is_offered = quantity <= view.total and (
                caution == 0 or view.p_true(quantity, face) >= least_odds
            )
            offered[_CALLS + (face - 1) * RAISES_A_FACE + step] = moves.code_of(quantity, face) * is_offered
