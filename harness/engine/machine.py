"""One round, step by step, given its dice. These functions run compiled or as plain Python."""

from typing import Annotated, Any

from harness.bots.views import FullView, show_situation
from harness.game import moves, packed
from harness.game.cups import PACKED_FACES, SHOWING, count_matches
from harness.game.position import Position, next_player, players_left, position_after, verdict
from harness.game.rules import FACES, MAX_SEATS, Rules
from harness.support.jit import inline
from harness.support.structs import Bytes, Ints, Struct


class Round(Struct):
    """A round in progress. Once it is settled, it is also that round's record."""

    game: int
    number: int
    held: int  # Packed, as the round began.
    opener: int
    palifico: bool
    calza_allowed: bool
    cups: Annotated[Ints, MAX_SEATS]
    mover: int  # After the call, the caller.
    standing: int
    bid_count: int
    bids: Annotated[Bytes, moves.MAX_BIDS]
    bidders: Annotated[Bytes, moves.MAX_BIDS]
    call: int
    count: int
    settled_on: int  # The seat whose dice the call put at stake.
    change: int


@inline
def open_round(rules: Rules, round_: Round, number: int, position: Position) -> None:
    """Begin a round. The caller then sets `cups`."""
    round_.number, round_.held, round_.palifico = number, position.held, position.palifico
    round_.opener = round_.mover = position.opener
    round_.calza_allowed = moves.round_allows_calza(rules, position.palifico, players_left(position.held))
    round_.standing, round_.bid_count, round_.call = moves.NO_BID, 0, 0


@inline
def unseen_by_mover(round_: Round) -> int:
    return packed.total(round_.held) - packed.get(round_.held, round_.mover)


@inline
def allows(rules: Rules, round_: Round, move: int) -> bool:
    total = packed.total(round_.held)
    return moves.is_legal(rules, move, round_.standing, total, round_.palifico, round_.calza_allowed)


@inline
def place_bid(round_: Round, move: int) -> None:
    round_.bids[round_.bid_count], round_.bidders[round_.bid_count] = move, round_.mover
    round_.bid_count += 1
    round_.standing = move
    round_.mover = next_player(round_.held, round_.mover)


@inline
def surplus_of(round_: Round) -> int:
    return round_.count - moves.quantity_of(round_.standing)


@inline
def settle(rules: Rules, round_: Round, position: Position, call: int) -> Position:
    """Lift the cups on the mover's call, and return the next round's position."""
    faces = 0
    for seat in range(MAX_SEATS):
        faces += int(PACKED_FACES[round_.cups[seat]])
    round_.call, round_.count = call, count_matches(faces, moves.face_of(round_.standing), round_.palifico)
    bidder = int(round_.bidders[round_.bid_count - 1])
    seat, change = verdict(rules, position.held, round_.mover, bidder, call, surplus_of(round_))
    round_.settled_on, round_.change = seat, change
    return position_after(rules, position, seat, change)


@inline
def begin_view(view: FullView, stream: int) -> None:
    """Forget the last game."""
    view._stream, view._draws, view._round_count, view._memory_is_stale = stream, 0, 0, True


@inline
def _show_table(shown: Any, round_: Round) -> None:
    for seat in range(MAX_SEATS):
        shown.dice[seat] = packed.get(round_.held, seat)
    shown._bid_count = round_.bid_count
    for index in range(round_.bid_count):
        bid, move = shown._bids[index], int(round_.bids[index])
        bid.seat, bid.quantity, bid.face = round_.bidders[index], moves.quantity_of(move), moves.face_of(move)


@inline
def show_turn(rules: Rules, round_: Round, seats: int, view: FullView) -> None:
    """Show the mover its own cup and all that is public."""
    cup, unseen = round_.cups[round_.mover], unseen_by_mover(round_)
    show_situation(view, rules, cup, unseen, round_.standing, round_.palifico, round_.calza_allowed)
    view.seat, view.seats = round_.mover, seats
    _show_table(view, round_)


@inline
def show_reveal(round_: Round, view: FullView) -> None:
    """Add a settled round to a view's history."""
    past = view._rounds[round_.number]
    view._round_count = round_.number + 1
    past.palifico, past.caller, past.call, past.count = (
        round_.palifico,
        round_.mover,
        round_.call,
        round_.count,
    )
    _show_table(past, round_)
    for seat in range(MAX_SEATS):
        for face in range(FACES + 1):
            past.cups[seat, face] = SHOWING[round_.cups[seat], face]
