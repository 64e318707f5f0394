"""The rules for bots that think about other players' cups and choices, compiled or in plain Python.

A cup is a count for each face, as `view.cup` and `past.cups[seat]` are. `rules` is `view.rules`.
"""

from collections.abc import Sequence
from typing import Any

from numba.extending import overload

from harness.game import moves, odds, packed, position
from harness.game.rules import ACES, FACES, MAX_TOTAL, Rules
from harness.game.switches import Switches, switches_of
from harness.support.jit import inline
from harness.support.structs import Ints

Counts = Ints | Sequence[int]


def _switches(rules: Rules | Switches) -> Switches:
    return switches_of(rules) if isinstance(rules, Rules) else rules


@overload(_switches, inline="always")
def _compiled_switches(rules):  # type: ignore[no-untyped-def]  # numba wants both signatures alike.
    return lambda rules: rules


@inline
def checked_face(face: int) -> int:
    if not 1 <= face <= FACES:
        raise ValueError("a face runs from 1 to 6")
    return face + 0  # Compiled, a variable that began as None becomes a plain number only in a sum.


@inline
def _checked_unseen(unseen: int) -> int:
    if not 0 <= unseen <= MAX_TOTAL:
        raise ValueError("the unseen dice number from 0 to 30")
    return unseen


@inline
def count_matches(rules: Rules | Switches, cup: Counts, face: int, palifico: bool) -> int:
    """The dice in a cup that count for a bid on `face`, wild aces included."""
    if len(cup) != FACES + 1:
        raise ValueError("a cup is seven counts, of which cup[face] dice show each face from 1 to 6")
    return int(cup[checked_face(face)] + cup[ACES] * moves.aces_count_for(_switches(rules), face, palifico))


@inline
def p_true(
    rules: Rules | Switches, cup: Counts, unseen: int, quantity: int, face: int, palifico: bool
) -> float:
    """The chance that at least `quantity` dice match, for one who sees only this cup."""
    needed = quantity - count_matches(rules, cup, face, palifico)
    is_wild = moves.aces_count_for(_switches(rules), face, palifico)
    return odds.p_at_least(needed, _checked_unseen(unseen), is_wild)


@inline
def p_exact(
    rules: Rules | Switches, cup: Counts, unseen: int, quantity: int, face: int, palifico: bool
) -> float:
    """The chance that exactly `quantity` dice match, for one who sees only this cup."""
    needed = quantity - count_matches(rules, cup, face, palifico)
    is_wild = moves.aces_count_for(_switches(rules), face, palifico)
    return odds.p_exactly(needed, _checked_unseen(unseen), is_wild)


@inline
def lowest_raise(
    rules: Rules | Switches, quantity: int, face: int, new_face: int, palifico: bool, held: int
) -> int:
    """The least quantity of `new_face` that a player with `held` dice may bid over a bid, or 99 if none."""
    standing = moves.bid(quantity, face) if quantity else moves.NO_BID
    return int(moves.lowest_raise(_switches(rules), standing, checked_face(new_face), palifico, held))


@inline
def players_left(dice: Counts) -> int:
    """How many seats still hold dice."""
    return position.players_left(_packed(dice))


@inline
def next_player(dice: Counts, seat: int) -> int:
    """The first seat after this one that still holds dice."""
    return position.next_player(_packed(dice), int(seat) % len(dice))


@inline
def _packed(dice: Any) -> int:
    held = 0
    for seat in range(len(dice)):
        held += packed.repeated(seat, int(dice[seat]))
    return held
