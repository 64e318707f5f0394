"""Filling a bot's view from the game. Every field is set, so nothing that a bot wrote there survives."""

from typing import Any

from harness.bots.views import FullView, NarrowView, show_table
from harness.game import moves, state
from harness.game.cups import HELD, SHOWING
from harness.game.rules import FACES, Rules
from harness.game.state import Game, Round
from harness.game.switches import Switches, switches_of
from harness.support.jit import inline


@inline
def show_situation(
    view: Any, rules: Switches, cup: int, unseen: int, standing: int, palifico: bool, calza_allowed: bool
) -> None:
    held = int(HELD[cup])
    for face in range(FACES + 1):
        view.cup[face] = SHOWING[cup, face]
        view._lowest[face] = moves.lowest_raise(rules, standing, face, palifico, held)
    view.held, view.unseen, view.total = held, unseen, held + unseen
    view.quantity, view.face = moves.quantity_of(standing), moves.face_of(standing)
    view.palifico, view.rules = palifico, rules
    view.can_dudo = moves.may_call(moves.DUDO, standing, calza_allowed)
    view.can_calza = moves.may_call(moves.CALZA, standing, calza_allowed)


def narrow_view(
    rules: Rules, cup: int, unseen: int, standing: int, palifico: bool, calza_allowed: bool
) -> NarrowView:
    view = NarrowView.new()
    show_situation(view, switches_of(rules), cup, unseen, standing, palifico, calza_allowed)
    return view


@inline
def begin_view(view: FullView, stream: int) -> None:
    """Forget the last game."""
    view._stream, view._draws, view._round_count, view._memory_is_stale = stream, 0, 0, True
    view._rounds_lifted = view._rounds_told = 0


@inline
def show_turn(game: Game, view: FullView) -> None:
    """Show the asked player their own cup and all that is public."""
    round_ = game.round
    cup, unseen = round_.cups[round_.asked], state.unseen(round_)
    show_situation(view, game.rules, cup, unseen, round_.standing, round_.palifico, round_.calza_allowed)
    view.seat, view._game, view._round_count = round_.asked, round_.game, round_.number
    show_table(view, round_, game.seats)


@inline
def show_reveal(round_: Round, view: FullView) -> None:
    """Add a settled round to a view's history."""
    view._settled[round_.number] = round_
