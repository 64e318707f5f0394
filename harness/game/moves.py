"""Moves, each of which fits a byte, and which of them are legal."""

from harness.game.rules import ACES, FACES, MAX_TOTAL
from harness.game.switches import Switches
from harness.support.jit import inline

NO_BID = 0
DUDO = 1
CALZA = 2
MOVE_CODES = 8 * (MAX_TOTAL + 1)
MAX_BIDS = FACES * MAX_TOTAL  # Bids are strictly ordered, so a round holds each at most once.
NEVER = 99  # The lowest quantity of a face that cannot be bid.


@inline
def code_of(quantity: int, face: int) -> int:
    return 8 * quantity + face


@inline
def bid(quantity: int, face: int) -> int:
    """The move that claims at least `quantity` dice of `face`."""
    if not (1 <= quantity <= 2**32 and 1 <= face <= FACES):
        raise ValueError("a bid needs a quantity of at least 1 and a face from 1 to 6")
    return code_of(quantity, face)


@inline
def quantity_of(move: int) -> int:
    return move >> 3


@inline
def face_of(move: int) -> int:
    return move & 7


@inline
def is_bid(move: int) -> bool:
    return move > CALZA


@inline
def aces_are_wild(rules: Switches, palifico: bool) -> bool:
    return not (palifico | rules.aces_plain)


@inline
def aces_count_for(rules: Switches, face: int, palifico: bool) -> bool:
    """Whether ones are wild for a bid on `face`."""
    return (face != ACES) & aces_are_wild(rules, palifico)


@inline
def _rank(rules: Switches, face: int) -> int:
    return FACES + 1 if face == ACES and rules.aces_wild_high else face


@inline
def rung(rules: Switches, quantity: int, face: int) -> int:
    """A bid's place in an ordinary round's order of raises. Halved, q aces come just above 2q sixes."""
    if rules.raises_face_first:
        return _rank(rules, face) * (NEVER + 1) + quantity
    if face == ACES and rules.aces_halved:
        return code_of(2 * quantity, FACES + 1)
    return code_of(quantity, _rank(rules, face))


@inline
def lowest_raise(rules: Switches, standing: int, face: int, palifico: bool, own_dice: int) -> int:
    """The least quantity of `face` that may follow the standing bid, were there dice enough."""
    quantity, standing_face = quantity_of(standing), face_of(standing)
    if standing == NO_BID:
        return 1 if face != ACES or palifico or rules.open_on_aces else NEVER
    if palifico:
        may_switch = rules.palifico_face_one_die and own_dice == 1
        return quantity + (face <= standing_face) if may_switch or face == standing_face else NEVER
    if rules.aces_halved and standing_face == ACES:
        return quantity + 1 if face == ACES else 2 * quantity + 1
    if rules.aces_halved and face == ACES:
        return (quantity + 1) >> 1
    is_higher = _rank(rules, face) > _rank(rules, standing_face)
    if rules.raises_quantity_first or face == standing_face:
        return quantity + (not is_higher)
    return (1 if rules.raises_face_first else quantity) if is_higher else NEVER


@inline
def round_allows_calza(rules: Switches, palifico: bool, players: int) -> bool:
    return bool(
        rules.calza & (rules.calza_in_palifico | (not palifico)) & (rules.calza_heads_up | (players > 2))
    )


@inline
def may_call(call: int, standing: int, calza_allowed: bool) -> bool:
    return standing != NO_BID and (call == DUDO or calza_allowed)


@inline
def is_legal(
    rules: Switches, move: int, standing: int, own_dice: int, total: int, palifico: bool, calza_allowed: bool
) -> bool:
    """Whether any integer is a legal move, with `total` dice on the table."""
    if DUDO <= move <= CALZA:
        return may_call(move, standing, calza_allowed)
    face, quantity = face_of(move), quantity_of(move)
    return 1 <= face <= FACES and lowest_raise(rules, standing, face, palifico, own_dice) <= quantity <= total
