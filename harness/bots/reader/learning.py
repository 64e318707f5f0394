"""Learning how each opponent plays, from the cups that earlier rounds lifted."""

import numpy as np

from harness.bots.reader.mind import (
    BLIND,
    BLUFF,
    BOLD,
    HABITS,
    HONEST,
    MATCHES,
    NOTCHES,
    STYLE_HABITS,
    STYLE_PRIOR,
    STYLES,
    TIMID,
    Mind,
    Opponent,
    Raise,
)
from harness.bots.reader.styles import SLIP, call_notches, explain, tabulate, wants_calza
from harness.bots.views import FullView, PastRound
from harness.game import moves
from harness.game.cups import cup_showing
from harness.support.jit import inline, subroutine
from harness.support.structs import Floats

_FLOOR = 1e-4  # No raise is impossible, so no posterior underflows.


def _prior(centre: float, width: float) -> Floats:
    """A bump on a floor, so that no threshold is ruled out."""
    thresholds = np.arange(1, NOTCHES + 1) / NOTCHES
    return np.asarray(0.03 + np.exp(-(((thresholds - centre) / width) ** 2) / 2)).round(6)


_CONFIDENCE_PRIOR, _CHALLENGE_PRIOR, _CALZA_PRIOR = _prior(0.7, 0.25), _prior(0.3, 0.12), _prior(0.6, 0.3)


@subroutine
def catch_up(view: FullView, mind: Mind) -> None:
    """Learn from every round that has ended since the last look."""
    if not mind.has_priors:
        mind.has_priors = True
        for seat in range(view.seats):
            _assume_priors(mind.opponents[seat])
    history = view.history
    for number in range(mind.rounds_learned, len(history)):
        _learn_round(view, mind, history[number])
    mind.rounds_learned = len(history)
    for seat in range(view.seats):
        if seat != view.seat and view.dice[seat]:
            _sum_up(mind.opponents[seat])


@inline
def _assume_priors(opponent: Opponent) -> None:
    for notch in range(NOTCHES):
        opponent.challenge[notch], opponent.calza[notch] = _CHALLENGE_PRIOR[notch], _CALZA_PRIOR[notch]
        for style in range(STYLES):
            opponent.style[style, notch] = STYLE_PRIOR[style] * _CONFIDENCE_PRIOR[notch]


@subroutine
def _learn_round(view: FullView, mind: Mind, past: PastRound) -> None:
    total = players = 0
    for seat in range(view.seats):
        total, players = total + past.dice[seat], players + (past.dice[seat] > 0)
    bids, standing = past.bids, moves.NO_BID
    for turn in range(len(bids) + 1):
        is_call = turn == len(bids)
        seat = past.caller if is_call else bids[turn].seat
        move = past.call if is_call else moves.bid(bids[turn].quantity, bids[turn].face)
        if seat != view.seat:
            opponent, held, cup = mind.opponents[seat], past.dice[seat], cup_showing(past.cups[seat])
            if standing != moves.NO_BID:
                are_wild = moves.aces_are_wild(view.rules, past.palifico)
                own = int(MATCHES[int(are_wild), cup, moves.face_of(standing)])
                true, exact = call_notches(view.rules, standing, own, total - held, past.palifico)
                if wants_calza(view.rules, held, past.palifico, players):
                    _learn_threshold(opponent.calza, exact, move == moves.CALZA)
                if move != moves.CALZA:
                    _learn_threshold(opponent.challenge, true, move != moves.DUDO)
            if not is_call:
                tabulate(mind.raised, view.rules, standing, move, held, total, past.palifico)
                _learn_raise(opponent, mind.raised, cup)
        standing = move


@inline
def _learn_threshold(posterior: Floats, notch: int, was_met: bool) -> None:
    below, above = (1 - SLIP, SLIP) if was_met else (SLIP, 1 - SLIP)
    for threshold in range(NOTCHES):
        posterior[threshold] *= below if threshold < notch else above


@inline
def _learn_raise(opponent: Opponent, raised: Raise, cup: int) -> None:
    bold_from, timid_from, up_to, fallback_from, honest, bluff, blind = explain(raised, cup)
    for style in range(STYLES):
        loose = STYLE_HABITS[style, HONEST] * honest + STYLE_HABITS[style, BLUFF] * bluff
        loose += STYLE_HABITS[style, BLIND] * blind + _FLOOR
        for notch in range(NOTCHES):
            falls_back = notch >= fallback_from
            is_bold = falls_back | ((bold_from <= notch) & (notch < up_to))
            is_timid = falls_back | ((timid_from <= notch) & (notch < up_to))
            opponent.style[style, notch] *= (
                loose + STYLE_HABITS[style, BOLD] * is_bold + STYLE_HABITS[style, TIMID] * is_timid
            )


@inline
def _accumulate(posterior: Floats, up_to: Floats) -> None:
    for notch in range(NOTCHES):
        up_to[notch + 1] = up_to[notch] + posterior[notch]
    scale = 1 / up_to[NOTCHES]
    for notch in range(NOTCHES):
        posterior[notch] *= scale
        up_to[notch + 1] *= scale


@subroutine
def _sum_up(opponent: Opponent) -> None:
    """Normalise the posteriors, and sum them for quick use."""
    _accumulate(opponent.challenge, opponent.challenge_up_to)
    _accumulate(opponent.calza, opponent.calza_up_to)
    everything = 0.0
    for habit in range(HABITS):
        for notch in range(NOTCHES):
            weight = 0.0
            for style in range(STYLES):
                weight += STYLE_HABITS[style, habit] * opponent.style[style, notch]
            opponent.habit_up_to[habit, notch + 1] = opponent.habit_up_to[habit, notch] + weight
        everything += opponent.habit_up_to[habit, NOTCHES]
    scale = 1 / everything
    for habit in range(HABITS):
        for notch in range(NOTCHES + 1):
            opponent.habit_up_to[habit, notch] *= scale
    for style in range(STYLES):
        for notch in range(NOTCHES):
            opponent.style[style, notch] *= scale
