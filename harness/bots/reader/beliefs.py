"""What each opponent's cup may hold, given this round's bids."""

import numpy as np

from harness.bots.reader.learning import catch_up
from harness.bots.reader.mind import (
    BLIND,
    BLUFF,
    BOLD,
    COUNTS,
    HONEST,
    MATCHES,
    NOTCHES,
    TIMID,
    Mind,
    Opponent,
)
from harness.bots.reader.styles import call_chances, explain, tabulate, wants_calza
from harness.bots.views import FullView
from harness.game import moves, odds
from harness.game.cups import CUP_CHANCE, FIRST_CUP
from harness.game.rules import FACES
from harness.support.jit import inline, subroutine


@inline
def players_at(view: FullView) -> int:
    players = 0
    for seat in range(view.seats):
        players += view.dice[seat] > 0
    return players


@subroutine
def update_beliefs(view: FullView, mind: Mind) -> None:
    """Bring each opponent's `matches` up to date."""
    if mind.round_in_view != len(view.history) + 1:
        mind.round_in_view, mind.bids_weighed = len(view.history) + 1, 0
        catch_up(view, mind)
        for seat in range(view.seats):
            _deal_afresh(view, mind.opponents[seat], view.dice[seat])
    bids, standing = view.bids, moves.NO_BID
    for turn in range(len(bids)):
        seat, move = bids[turn].seat, moves.bid(bids[turn].quantity, bids[turn].face)
        if turn >= mind.bids_weighed and seat != view.seat:
            _weigh_raise(view, mind, seat, standing, move)
        standing = move
    mind.bids_weighed = len(bids)


@inline
def _deal_afresh(view: FullView, opponent: Opponent, held: int) -> None:
    for cup in range(FIRST_CUP[held], FIRST_CUP[held + 1]):
        opponent.cup_weights[cup - FIRST_CUP[held]] = CUP_CHANCE[cup]
    for face in range(1, FACES + 1):
        for count in range(COUNTS):
            opponent.matches[face, count] = odds.p_exactly(count, held, view.is_wild(face))


@subroutine
def _weigh_raise(view: FullView, mind: Mind, seat: int, standing: int, move: int) -> None:
    opponent, held, palifico = mind.opponents[seat], view.dice[seat], view.palifico
    tabulate(mind.raised, view.rules, standing, move, held, view.total, palifico)
    may_calza = wants_calza(view.rules, held, palifico, players_at(view))
    for own in range(COUNTS):
        dudo, calza = call_chances(
            view.rules, opponent, standing, own, view.total - held, palifico, may_calza
        )
        mind.raised.without_calling[own] = 1 - dudo - calza if standing != moves.NO_BID else 1.0
        for face in range(1, FACES + 1):
            opponent.matches[face, own] = 0.0

    are_wild = np.uint64(mind.raised.are_wild)
    habits, first, everything = opponent.habit_up_to, FIRST_CUP[held], 0.0
    for index in range(np.uint64(FIRST_CUP[held + 1] - first)):
        cup = np.uint64(first + index)
        bold_from, timid_from, up_to, fallback_from, honest, bluff, blind = explain(
            mind.raised, first + index
        )
        chance = (
            habits[HONEST, NOTCHES] * honest + habits[BLUFF, NOTCHES] * bluff + habits[BLIND, NOTCHES] * blind
        )
        for habit, start in ((BOLD, bold_from), (TIMID, timid_from)):
            chance += habits[habit, np.uint64(up_to)] - habits[habit, np.uint64(start)]
            chance += habits[habit, NOTCHES] - habits[habit, np.uint64(fallback_from)]
        chance *= mind.raised.without_calling[MATCHES[are_wild, cup, moves.face_of(standing)]]
        weight = opponent.cup_weights[index] = opponent.cup_weights[index] * chance
        everything += weight
        for face in range(1, FACES + 1):
            opponent.matches[face, MATCHES[are_wild, cup, face]] += weight

    scale = 1 / everything
    for index in range(np.uint64(FIRST_CUP[held + 1] - first)):
        opponent.cup_weights[index] *= scale
    for face in range(1, FACES + 1):
        for count in range(COUNTS):
            opponent.matches[face, count] *= scale
