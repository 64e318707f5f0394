"""The reader itself: the move with the best expected result, looking one reply ahead."""

from harness.bots.interface import Param, bot
from harness.bots.reader.beliefs import players_at, update_beliefs
from harness.bots.reader.mind import Mind, mind_of
from harness.bots.reader.styles import call_chances, wants_calza
from harness.bots.threshold import CALZA_ODDS, CHALLENGE, CONFIDENCE, threshold_move
from harness.bots.views import FullView
from harness.game import packed
from harness.game.moves import CALZA, DUDO, bid
from harness.game.position import next_player, verdict, widest_gap
from harness.game.rules import FACES
from harness.support.jit import inline, subroutine
from harness.support.structs import Floats

_STEADY = CHALLENGE.default, CONFIDENCE.default, CALZA_ODDS.default
_OWN_CALL, _NEXT_PLAYERS_CALL = range(2)
_HOPELESS = 0.02  # Once a raise is this unlikely, greater ones of its face are not tried.
# A raise that is raised again usually costs someone else a die, the more so if it left no room above it.
_PASSED_ON, _NO_ROOM = 0.5, 0.3


@inline
def _count_bystanders(view: FullView, mind: Mind, face: int, following: int) -> None:
    """Set `mind.others[k]` to the chance of at least k matches in the cups of all but the next player."""
    others, most = mind.others, view.matches(face)
    for count in range(len(others)):
        others[count] = count <= most
    for seat in range(view.seats):
        held = view.dice[seat]
        if seat != view.seat and seat != following and held:
            most += held
            for count in range(most, 0, -1):
                chance = 0.0
                for own in range(held + 1):
                    chance += mind.opponents[seat].matches[face, own] * others[max(count - own, 0)]
                others[count] = chance


@inline
def _better(best: tuple[float, int], other: tuple[float, int]) -> tuple[float, int]:
    return other if other[0] > best[0] else best


@inline
def _tabulate_payoffs(view: FullView, payoffs: Floats, dice: int, caller: int, bidder: int) -> None:
    """Results are counted in the reader's own dice. An opponent's die is worth a share of one."""
    gap, share = widest_gap(view.rules), 1 / (players_at(view) - 1)
    for call in (DUDO, CALZA):
        for surplus in range(-gap, gap + 1):
            _, after = verdict(view.rules, dice, caller, bidder, call, surplus)
            own = packed.get(after, view.seat) - view.held
            payoffs[call - DUDO, surplus + gap] = own - share * (packed.total(after) - view.total - own)


@inline
def _expected(mind: Mind, whose: int, call: int, needed: int, gap: int) -> float:
    """The result of a call, if the bid needs so many matches from `mind.others`."""
    result = mind.payoffs[whose, call - DUDO, 0]
    for step in range(1, 2 * gap + 1):
        gain = mind.payoffs[whose, call - DUDO, step] - mind.payoffs[whose, call - DUDO, step - 1]
        result += gain * mind.others[max(needed + step - gap, 0)]
    return float(result)


@subroutine
def _best_move(view: FullView, mind: Mind) -> int:
    dice = 0
    for seat in range(view.seats):
        dice += packed.repeated(seat, view.dice[seat])
    players, following, gap = players_at(view), next_player(dice, view.seat), widest_gap(view.rules)
    opponent, held = mind.opponents[following], view.dice[following]
    may_calza, share = wants_calza(view.rules, held, view.palifico, players), 1 / (players - 1)
    _tabulate_payoffs(view, mind.payoffs[_NEXT_PLAYERS_CALL], dice, following, view.seat)
    if view.can_dudo:
        _tabulate_payoffs(view, mind.payoffs[_OWN_CALL], dice, view.seat, view.bids[-1].seat)

    best = (-2.0 * gap, DUDO)
    for face in range(1, FACES + 1):
        if face != view.face and view.lowest(face) > view.total:
            continue
        _count_bystanders(view, mind, face, following)
        if face == view.face:
            for call in range(DUDO, (CALZA if view.can_calza else DUDO) + 1):
                result = 0.0
                for own in range(held + 1):
                    if_called = _expected(mind, _OWN_CALL, call, view.quantity - own, gap)
                    result += opponent.matches[face, own] * if_called
                best = _better(best, (result, call))
        for quantity in range(view.lowest(face), view.total + 1):
            result = true = 0.0
            for own in range(held + 1):
                dudo, calza = call_chances(
                    view.rules,
                    opponent,
                    bid(quantity, face),
                    own,
                    view.total - held,
                    view.palifico,
                    may_calza,
                )
                reached, passed = mind.others[max(quantity - own, 0)], mind.others[max(quantity + 1 - own, 0)]
                if_dudo = _expected(mind, _NEXT_PLAYERS_CALL, DUDO, quantity - own, gap)
                if_calza = _expected(mind, _NEXT_PLAYERS_CALL, CALZA, quantity - own, gap)
                if_raised = share * (_PASSED_ON + _NO_ROOM * (1 - passed))
                result += opponent.matches[face, own] * (
                    dudo * if_dudo + calza * if_calza + (1 - dudo - calza) * if_raised
                )
                true += opponent.matches[face, own] * reached
            best = _better(best, (result, bid(quantity, face)))
            if true < _HOPELESS:
                break
    return best[1]


@bot(skill=Param(1.0))
def reader(view: FullView, skill: float) -> int:
    """Reads the bids on a share of its turns, given by `skill`, and plays as Steady on the rest."""
    if view.random() >= skill:
        return threshold_move(view, *_STEADY)
    mind = mind_of(view)
    update_beliefs(view, mind)
    return _best_move(view, mind)
