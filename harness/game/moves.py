"""Moves, each of which fits a byte, and which of them are legal."""

from typing import Any

from harness.game.rules import ACES, FACES, MAX_TOTAL
from harness.support.jit import inline

NO_BID = 0
DUDO = 1
CALZA = 2
MOVE_CODES = 8 * (MAX_TOTAL + 1)
MAX_BIDS = FACES * MAX_TOTAL  # Bids are strictly ordered, so a round holds each at most once.
NEVER = 99  # The lowest quantity of a face that cannot be bid.


@inline
def bid(quantity: int, face: int) -> int:
    """The move that claims at least `quantity` dice of `face`."""
    if not (1 <= quantity <= 2**32 and 1 <= face <= FACES):
        raise ValueError("a bid needs a quantity of at least 1 and a face from 1 to 6")
    return 8 * quantity + face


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
def aces_count_for(face: int, palifico: bool) -> bool:
    """Whether ones are wild for a bid on `face`."""
    return face != ACES and not palifico


@inline
def lowest_raise(rules: Any, standing: int, face: int, palifico: bool) -> int:
    """The least quantity of `face` that may follow the standing bid, were there dice enough."""
    quantity, standing_face = quantity_of(standing), face_of(standing)
    if standing == NO_BID:
        return 1 if face != ACES or palifico or rules.open_on_aces else NEVER
    if palifico:
        return quantity + 1 if face == standing_face else NEVER
    if standing_face == ACES:
        return quantity + 1 if face == ACES else 2 * quantity + 1
    if face == ACES:
        return (quantity + 1) // 2
    return quantity if face > standing_face else quantity + 1


@inline
def round_allows_calza(rules: Any, palifico: bool, players: int) -> bool:
    return bool(
        rules.calza and (rules.calza_in_palifico or not palifico) and (rules.calza_heads_up or players > 2)
    )


@inline
def is_legal(rules: Any, move: int, standing: int, total: int, palifico: bool, calza_allowed: bool) -> bool:
    """Whether any integer is a legal move, with `total` dice on the table."""
    if move == DUDO:
        return standing != NO_BID
    if move == CALZA:
        return standing != NO_BID and calza_allowed
    face = face_of(move)
    return 1 <= face <= FACES and lowest_raise(rules, standing, face, palifico) <= quantity_of(move) <= total
