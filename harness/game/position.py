"""The state of a game between rounds, and how a call changes it.

Nothing here loops or indexes, so the lanes can apply it to several games in one instruction.
"""

from typing import NamedTuple

from harness.game import packed
from harness.game.moves import CALZA, DUDO
from harness.game.rules import Rules
from harness.support.jit import inline


class Position(NamedTuple):
    held: int  # Packed: each seat's dice.
    had_one_die: int  # Packed: 1 for each seat that has been down to one die.
    opener: int
    palifico: bool


@inline
def starting_position(rules: Rules, seats: int, opener: int) -> Position:
    everyone = packed.ONES & packed.unit(seats) - 1
    return Position(everyone * rules.dice, everyone if rules.dice == 1 else 0, opener, False)


@inline
def players_left(held: int) -> int:
    return packed.total(packed.nonzero(held))


@inline
def next_player(held: int, seat: int) -> int:
    return packed.first_nonzero_from(held, seat + 1)


@inline
def verdict(rules: Rules, held: int, caller: int, bidder: int, call: int, surplus: int) -> tuple[int, int]:
    """The seat that a call settles on, and the change in its dice. `surplus` is count minus quantity."""
    if call == CALZA and surplus == 0:
        return caller, 1 if packed.get(held, caller) < rules.dice else 0
    return bidder if call == DUDO and surplus < 0 else caller, -1


@inline
def position_after(rules: Rules, position: Position, seat: int, change: int) -> Position:
    """The next round's position, given a verdict. Once one player is left, its opener is the winner."""
    held = position.held + change * packed.unit(seat)
    first_time_on_one = packed.get(held, seat) == 1 and packed.get(position.had_one_die, seat) == 0
    palifico = first_time_on_one and rules.palifico and (rules.palifico_heads_up or players_left(held) > 2)
    had_one_die = position.had_one_die | (packed.unit(seat) if first_time_on_one else 0)
    return Position(held, had_one_die, packed.first_nonzero_from(held, seat), palifico)
