"""One game that can be stepped, compiled or as plain Python.

A client calls `start`, and then for each round sets the cups, calls `step` for the seat in `round.asked`
until `round.call` is set, and calls `next_round` while there is no `winner`.
"""

from typing import Annotated

from harness.game import dice, moves, packed
from harness.game.cups import PACKED_FACES, count_matches
from harness.game.position import (
    Position,
    next_player,
    players_left,
    position_after,
    starting_position,
    verdict,
)
from harness.game.rules import MAX_SEATS
from harness.game.switches import Switches
from harness.support.jit import inline
from harness.support.structs import Bytes, Ints, Struct

MAX_ROUNDS = 500  # Only right calzas prolong a game, and no honest table comes near this.
NOBODY = -1
PASS = moves.NO_BID


class Round(Struct):
    """A round in progress. Once it is settled, it is also that round's record."""

    game: int
    number: int  # From 0.
    held: int  # Packed, as the round began.
    opener: int
    palifico: bool
    calza_allowed: bool
    cups: Annotated[Ints, MAX_SEATS]
    mover: int  # Who must raise or call. After the call, the caller.
    asked: int  # Whose decision it is: the mover's, or that of a player who may call calza first.
    standing: int
    bid_count: int
    call: int
    count: int
    settled_on: int  # The bidder after a right dudo, and otherwise the caller.
    held_after: int
    bids: Annotated[Bytes, moves.MAX_BIDS]
    bidders: Annotated[Bytes, moves.MAX_BIDS]


class Game(Struct):
    rules: Switches
    seats: int
    had_one_die: int
    round: Round


@inline
def start(game: Game, rules: Switches, seats: int, opener: int) -> None:
    game.rules, game.seats = rules, seats
    open_round(game, 0, starting_position(rules, seats, opener))


@inline
def open_round(game: Game, number: int, position: Position) -> None:
    round_, game.had_one_die = game.round, position.had_one_die
    round_.number, round_.held, round_.palifico = number, position.held, position.palifico
    round_.opener = round_.mover = round_.asked = position.opener
    round_.calza_allowed = moves.round_allows_calza(game.rules, round_.palifico, players_left(round_.held))
    round_.standing, round_.bid_count, round_.call = moves.NO_BID, 0, 0


@inline
def next_round(game: Game) -> None:
    round_ = game.round
    position = position_after(game.rules, game.had_one_die, round_.settled_on, round_.held_after)
    open_round(game, round_.number + 1, position)


@inline
def deal(game: Game, key: int) -> None:
    """Fill the cups from a game's key."""
    round_ = game.round
    for seat in range(MAX_SEATS):
        bits = dice.round_bits(key, round_.number, seat)
        round_.cups[seat] = dice.CUP_OF_ROLL[dice.roll(bits, seat, packed.get(round_.held, seat))]


@inline
def winner(game: Game) -> int:
    """A seat, or NOBODY."""
    round_ = game.round
    is_over = round_.call != 0 and players_left(round_.held_after) == 1
    return packed.first_nonzero_from(round_.held_after, 0) if is_over else NOBODY


@inline
def is_out_of_turn(round_: Round) -> bool:
    return round_.asked != round_.mover


@inline
def unseen(round_: Round) -> int:
    """The dice that the asked player cannot see."""
    return packed.total(round_.held) - packed.get(round_.held, round_.asked)


@inline
def lowest_raise(game: Game, face: int) -> int:
    round_ = game.round
    own_dice = packed.get(round_.held, round_.asked)
    return moves.lowest_raise(game.rules, round_.standing, face, round_.palifico, own_dice)


@inline
def allows(game: Game, move: int) -> bool:
    """Whether the asked player could make the move on their turn."""
    round_ = game.round
    own_dice, total = packed.get(round_.held, round_.asked), packed.total(round_.held)
    return moves.is_legal(
        game.rules, move, round_.standing, own_dice, total, round_.palifico, round_.calza_allowed
    )


@inline
def bidder(round_: Round) -> int:
    return int(round_.bidders[round_.bid_count - 1])


@inline
def surplus(round_: Round) -> int:
    return round_.count - moves.quantity_of(round_.standing)


@inline
def change(round_: Round, seat: int) -> int:
    """What the settlement did to a seat's dice."""
    return packed.get(round_.held_after, seat) - packed.get(round_.held, seat)


@inline
def step(game: Game, move: int) -> None:
    """Make the asked player's move, which must be legal. Out of turn, anything but calza passes."""
    round_ = game.round
    if is_out_of_turn(round_) and move != moves.CALZA:
        _ask_after(round_, round_.asked)
    elif moves.is_bid(move):
        round_.bids[round_.bid_count], round_.bidders[round_.bid_count] = move, round_.mover
        round_.bid_count += 1
        round_.standing = move
        round_.mover = round_.asked = next_player(round_.held, round_.mover)
        if game.rules.calza_by_anyone and round_.calza_allowed:
            _ask_after(round_, round_.mover)
    else:
        _settle(game, move)


@inline
def pass_until(game: Game, seat: int, move: int) -> None:
    """Pass for whoever is asked before a recorded move, since records leave passes out."""
    while is_out_of_turn(game.round) and (move != moves.CALZA or seat != game.round.asked):
        step(game, PASS)


@inline
def _ask_after(round_: Round, seat: int) -> None:
    following = next_player(round_.held, seat)
    round_.asked = round_.mover if following == bidder(round_) else following


@inline
def _settle(game: Game, call: int) -> None:
    round_, faces = game.round, 0
    for seat in range(MAX_SEATS):
        faces += int(PACKED_FACES[round_.cups[seat]])
    round_.call, round_.mover = call, round_.asked
    round_.count = count_matches(game.rules, faces, moves.face_of(round_.standing), round_.palifico)
    round_.settled_on, round_.held_after = verdict(
        game.rules, round_.held, round_.mover, bidder(round_), call, surplus(round_)
    )
