"""The state of a game between rounds, and how a call changes it.

Nothing here loops or indexes, so the lanes can apply it to several games in one instruction.
"""

from typing import NamedTuple

from harness.game import packed
from harness.game.moves import CALZA, DUDO
from harness.game.switches import Switches
from harness.support.jit import inline


class Position(NamedTuple):
    held: int  # Packed: each seat's dice.
    had_one_die: int  # Packed: 1 for each seat that has been down to one die.
    opener: int
    palifico: bool


@inline
def starting_position(rules: Switches, seats: int, opener: int) -> Position:
    everyone = packed.ONES & packed.unit(seats) - 1
    return Position(everyone * rules.dice, everyone if rules.dice == 1 else 0, opener, False)


@inline
def players_left(held: int) -> int:
    return packed.total(packed.nonzero(held))


@inline
def next_player(held: int, seat: int) -> int:
    return packed.first_nonzero_from(held, seat + 1)


@inline
def calza_pays(rules: Switches, own_dice: int) -> bool:
    """Whether a right calza would do anything for someone who holds so many dice."""
    return bool(own_dice < rules.dice or not rules.calza_reward_regain)


@inline
def allows_palifico(rules: Switches, players: int) -> bool:
    return bool(rules.palifico & (rules.palifico_heads_up | (players > 2)))


@inline
def widest_gap(rules: Switches) -> int:
    """A count that misses the bid by more than this costs no more."""
    return 1 if rules.loss_one else int(rules.dice)


@inline
def verdict(rules: Switches, held: int, caller: int, bidder: int, call: int, surplus: int) -> tuple[int, int]:
    """The seat that a call settles on, and each seat's dice after it. `surplus` is count minus quantity."""
    seat = bidder if call == DUDO and surplus < 0 else caller
    own, everyone = packed.get(held, seat), packed.nonzero(held)
    if call == CALZA and surplus == 0:
        if rules.calza_reward_regain:
            return seat, held + (packed.unit(seat) if own < rules.dice else 0)
        payers = packed.unit(bidder) if rules.calza_reward_bidder_pays else everyone - packed.unit(caller)
        return seat, held - payers
    if call == CALZA or rules.loss_one:
        return seat, held - packed.unit(seat)
    if surplus == 0 and rules.loss_bluff:
        return seat, held - (everyone - packed.unit(bidder))
    return seat, held - packed.repeated(seat, min(max(abs(surplus), 1), own))


@inline
def position_after(rules: Switches, had_one_die: int, seat: int, held: int) -> Position:
    """The next round's position, given a verdict. Once one player is left, its opener is the winner."""
    newly_on_one = packed.equal_to_one(held) & ~had_one_die
    palifico = (newly_on_one != 0) & allows_palifico(rules, players_left(held))
    opener = packed.first_nonzero_from(newly_on_one if palifico else held, seat)
    return Position(held, had_one_die | newly_on_one, opener, palifico)
