"""How likely each habit is to make a given raise or call from a given cup."""

import numpy as np

from harness.bots.reader.mind import COUNTS, MATCHES, NOTCHES, Opponent, Raise, notch_of
from harness.game import moves, odds
from harness.game.position import calza_pays
from harness.game.rules import FACES, MAX_TOTAL
from harness.game.switches import Switches
from harness.support.jit import inline, subroutine

SLIP = 0.02  # The chance that a player calls, or fails to, against its own threshold.
_APPEAL = 4.0 ** np.arange(COUNTS)
_LURE = 1 / _APPEAL
_FALL_OFF = 0.4
_DECAY = _FALL_OFF ** np.arange(2 * MAX_TOTAL)
_TIE = 1e-14  # Added to odds, to rank equal ones as the threshold bot does.


@inline
def _quantity_chance(quantity: int, lowest: int, expected: float) -> float:
    """Loose players either creep up from the lowest raise, or jump to a little under what they expect."""
    creeping = (1 - _FALL_OFF) * _DECAY[quantity - lowest]
    aim = max(int(expected - 0.5), lowest)
    spread = (1 + _FALL_OFF - _DECAY[aim - lowest + 1]) / (1 - _FALL_OFF)
    return float(creeping + _DECAY[abs(quantity - aim)] / spread) / 2


@subroutine
def tabulate(
    raised: Raise, rules: Switches, standing: int, move: int, held: int, total: int, palifico: bool
) -> None:
    quantity, face, unseen = moves.quantity_of(move), moves.face_of(move), total - held
    raised.quantity, raised.face, raised.open_faces = quantity, face, 0
    raised.are_wild = moves.aces_are_wild(rules, palifico)
    least = moves.lowest_raise(rules, standing, face, palifico, held)
    raised.is_lowest = quantity == least
    for other in range(1, FACES + 1):
        lowest, wild = (
            moves.lowest_raise(rules, standing, other, palifico, held),
            moves.aces_count_for(rules, other, palifico),
        )
        is_open = lowest <= total
        is_meeker = moves.rung(rules, lowest, other) < moves.rung(rules, quantity, face)
        raised.open_faces += is_open
        for own in range(held + 1):
            at_lowest = odds.p_at_least(lowest - own, unseen, wild)
            at_quantity = odds.p_at_least(quantity - own, unseen, wild)
            bolder = odds.p_at_least(max(lowest, quantity + 1) - own, unseen, wild)
            raised.rank_at_quantity[other, own] = at_quantity + _TIE * other if lowest <= quantity else -1.0
            raised.rank_at_lowest[other, own] = at_lowest + _TIE * (other - 8 * lowest) if is_open else -1.0
            raised.bolder_notch[other, own] = notch_of(bolder)
            raised.meeker_notch[other, own] = notch_of(at_lowest) if is_meeker else 0
            raised.appeal[other, own], raised.lure[other, own] = is_open * _APPEAL[own], is_open * _LURE[own]
    wild = moves.aces_count_for(rules, face, palifico)
    share = (1 + wild) / FACES
    raised.blind_quantity = _quantity_chance(quantity, least, total * share)
    for own in range(held + 1):
        raised.notch[own] = notch_of(odds.p_at_least(quantity - own, unseen, wild))
        raised.honest_quantity[own] = _quantity_chance(quantity, least, own + unseen * share)


@inline
def explain(raised: Raise, cup: int) -> tuple[int, int, int, int, float, float, float]:
    """What it would take for this cup to make the raise.

    First come four notches. A bold player makes it if its confidence is above the first and up to the
    third, and a timid one from the second to the third. Both fall back on it above the fourth, as the
    likeliest raise. Then come the chances that an honest player, a bluffer and a blind one make it.
    """
    are_wild, face = np.uint64(raised.are_wild), np.uint64(raised.face)
    best_at_quantity = best_at_lowest = appeal = lure = 0.0
    bold = timid = 0
    for other in range(1, FACES + 1):
        count = MATCHES[are_wild, np.uint64(cup), other]
        best_at_quantity = max(best_at_quantity, raised.rank_at_quantity[other, count])
        best_at_lowest = max(best_at_lowest, raised.rank_at_lowest[other, count])
        bold, timid = (
            max(bold, raised.bolder_notch[other, count]),
            max(timid, raised.meeker_notch[other, count]),
        )
        appeal, lure = appeal + raised.appeal[other, count], lure + raised.lure[other, count]
    own = MATCHES[are_wild, np.uint64(cup), face]
    notch = raised.notch[own]
    return (
        min(bold, notch) if raised.rank_at_quantity[face, own] >= best_at_quantity else notch,
        min(timid, notch),
        notch,
        notch if raised.is_lowest and raised.rank_at_lowest[face, own] >= best_at_lowest else NOTCHES,
        raised.honest_quantity[own] * raised.appeal[face, own] / appeal,
        raised.blind_quantity * raised.lure[face, own] / lure,
        raised.blind_quantity / raised.open_faces,
    )


@inline
def call_notches(rules: Switches, standing: int, own: int, unseen: int, palifico: bool) -> tuple[int, int]:
    """The odds that a bid is true and that it is exact, for someone who holds `own` matches."""
    needed = moves.quantity_of(standing) - own
    wild = moves.aces_count_for(rules, moves.face_of(standing), palifico)
    return notch_of(odds.p_at_least(needed, unseen, wild)), notch_of(odds.p_exactly(needed, unseen, wild))


@inline
def wants_calza(rules: Switches, held: int, palifico: bool, players: int) -> bool:
    return moves.round_allows_calza(rules, palifico, players) and calza_pays(rules, held)


@inline
def call_chances(
    rules: Switches, opponent: Opponent, standing: int, own: int, unseen: int, palifico: bool, may_calza: bool
) -> tuple[float, float]:
    """The chances that an opponent with `own` matches answers a bid with dudo, and with calza."""
    true, exact = call_notches(rules, standing, own, unseen, palifico)
    calza = may_calza * (1 - SLIP) * opponent.calza_up_to[exact]
    doubt = SLIP + (1 - 2 * SLIP) * (1 - opponent.challenge_up_to[true])
    return (1 - calza) * doubt, calza
