"""Taking a log's facts through the rules.

A log may leave out who sat where, and the cups of those who did not move. So a game is legal if some seat
order, and some count of the hidden dice, explain all its facts. Wrong guesses fail within a round or so.
"""

import itertools
from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from harness.game import moves, packed, state
from harness.game.cups import HELD
from harness.game.position import verdict
from harness.game.rules import MAX_SEATS, MIN_SEATS
from harness.game.state import MAX_ROUNDS, NOBODY, Game, Round
from harness.game.switches import Switches
from harness.support.jit import inline, kernel, subroutine
from harness.support.structs import Ints, Struct

# The kinds of fact. Each round is a ROUND and then others, in this order.
ROUND, CUP, OPENER, PALIFICO, MOVE, MATCHES, SETTLED_ON, CHANGE, WINNER = range(9)
FACT = np.dtype([("kind", "u1"), ("player", "i1"), ("value", "i2"), ("line", "i4")])
UNKNOWN = -1  # The count of a round that has a hidden cup.
_MOST_GUESSES = 10 * MAX_ROUNDS  # For each seat order.

# Each gives the players' seats, and they run from the smallest table to the largest.
_ORDERS = [
    (0, *rest) for size in range(MIN_SEATS, MAX_SEATS + 1) for rest in itertools.permutations(range(1, size))
]
TABLE_SIZES = np.array(list(map(len, _ORDERS)))
SEAT_ORDERS = np.array([(*order, *range(len(order), MAX_SEATS)) for order in _ORDERS])


class Cause(IntEnum):
    NONE = 0
    DIFFERS = 1  # From what the rules give.
    SECOND_CUP = 2
    NO_CUP = 3
    ILLEGAL = 4
    ROUND_IS_OVER = 5
    GAME_IS_OVER = 6
    NO_CALL = 7
    TOO_LONG = 8


class LoggedGame(Struct):
    file: int
    start: int  # Of its facts.
    stop: int
    rules: int
    names: Annotated[Ints, MAX_SEATS]  # Each player's, by number, or NOBODY.
    first_order: int  # The seat orders to try.
    last_order: int
    # The rest is found by stepping.
    is_legal: bool
    order: int
    reached: int  # The fact that it fails on, or else `stop`.
    winner: int  # A seat, or NOBODY.


class _Fork(Struct):
    """A call whose count is a guess."""

    game: Game  # With the count of the dice that are shown.
    fact: int
    guess: int  # Matches among the hidden dice.


class Search(Struct):
    game: Game
    expected: int
    forks: Annotated[list[_Fork], MAX_ROUNDS]
    # Of the last game's furthest failure.
    failed: Game
    cause: int
    failed_expected: int


@inline
def _hidden_dice(round_: Round) -> int:
    hidden = packed.total(round_.held)
    for seat in range(MAX_SEATS):
        hidden -= HELD[round_.cups[seat]]
    return hidden


@inline
def _verdict(game: Game, guess: int) -> tuple[int, int]:
    round_ = game.round
    surplus = state.surplus(round_) + guess
    return verdict(game.rules, round_.held, round_.mover, state.bidder(round_), round_.call, surplus)


@subroutine
def _guess_again(fork: _Fork, game: Game) -> bool:
    """Settle the fork's call in `game` in a way that has not been tried, if there is one."""
    for guess in range(fork.guess + 1, _hidden_dice(fork.game.round) + 1):
        outcome, is_new = _verdict(fork.game, guess), True
        for earlier in range(guess):
            is_new &= _verdict(fork.game, earlier) != outcome
        if is_new:
            fork.guess, game.round, game.had_one_die = guess, fork.game.round, fork.game.had_one_die
            game.round.settled_on, game.round.held_after = outcome
            game.round.count = UNKNOWN
            return True
    return False


@inline
def _begin_round(game: Game, rounds: list[Round]) -> Cause:
    round_ = game.round
    if not round_.call:
        return Cause.NO_CALL
    if state.winner(game) != NOBODY:
        return Cause.GAME_IS_OVER
    if round_.number + 1 == MAX_ROUNDS:
        return Cause.TOO_LONG
    rounds[round_.number] = round_
    state.next_round(game)
    round_.cups[:] = 0
    return Cause.NONE


@inline
def _expect(search: Search, found: int, expected: int) -> Cause:
    search.expected = expected
    return Cause.NONE if found == expected else Cause.DIFFERS


@inline
def _move(search: Search, seat: int, move: int) -> Cause:
    game = search.game
    if game.round.call:
        return Cause.ROUND_IS_OVER
    state.pass_until(game, seat, move)
    if _expect(search, seat, game.round.asked) != Cause.NONE:
        return Cause.DIFFERS
    if not game.round.cups[seat]:
        return Cause.NO_CUP
    if not state.allows(game, move):
        return Cause.ILLEGAL
    state.step(game, move)
    return Cause.NONE


@inline
def _take(search: Search, kind: int, seat: int, value: int) -> Cause:
    round_ = search.game.round
    if kind == MOVE:
        return _move(search, seat, value)
    if kind == CUP:
        if round_.cups[seat] != 0 and round_.cups[seat] != value:
            return Cause.SECOND_CUP
        round_.cups[seat] = value
        return _expect(search, HELD[value], packed.get(round_.held, seat))
    if kind == OPENER:
        return _expect(search, seat, round_.opener)
    if kind == PALIFICO:
        return _expect(search, value, round_.palifico)
    if kind == WINNER:  # A game that was abandoned may have been awarded to anyone.
        winner = state.winner(search.game)
        return _expect(search, seat, seat if winner == NOBODY else winner)
    if not round_.call:
        return Cause.NO_CALL
    if kind == MATCHES:
        return _expect(search, value, value if round_.count == UNKNOWN else round_.count)
    if kind == SETTLED_ON:
        return _expect(search, seat, round_.settled_on)
    return _expect(search, value, state.change(round_, seat))


@subroutine
def _follow(logged: LoggedGame, order: int, facts: Any, search: Search, rounds: list[Round]) -> bool:
    """Whether the started game has the facts in this seat order. All rounds but its last are written."""
    game, index, depth, guesses = search.game, logged.start + 1, 0, 0
    while index < logged.stop:
        kind, value = facts[index].kind, int(facts[index].value)
        seat = SEAT_ORDERS[order, facts[index].player]
        cause = _begin_round(game, rounds) if kind == ROUND else _take(search, kind, seat, value)
        if cause != Cause.NONE:
            if index > logged.reached:
                logged.reached, logged.order, search.cause = index, order, cause.value
                search.failed, search.failed_expected = game, search.expected
            while depth and not _guess_again(search.forks[depth - 1], game):
                depth -= 1
            guesses += 1
            if not depth or guesses > _MOST_GUESSES:
                return False
            index = search.forks[depth - 1].fact
        elif kind == MOVE and not moves.is_bid(value) and _hidden_dice(game.round):
            fork = search.forks[depth]
            fork.game, fork.fact, fork.guess = game, index, 0
            game.round.count = UNKNOWN
            depth += 1
        index += 1
    # Nothing confirms a guess about the very last call.
    fork, end = search.forks[max(depth - 1, 0)], logged.stop - (facts[logged.stop - 1].kind == WINNER)
    if depth and fork.fact == end - 1 and (fork.guess > 0 or _guess_again(fork, game)):
        game.round.settled_on, game.round.held_after = NOBODY, game.round.held
    return True


@kernel
def step_games(
    games: list[LoggedGame],
    numbers: Ints,
    facts: Any,
    rule_sets: list[Switches],
    search: Search,
    rounds: list[Round],
) -> int:
    """Step the games with these numbers. The legal ones' rounds are written, and counted."""
    game, written = search.game, 0
    for number in numbers:
        logged, opener = games[number], 0
        for index in range(logged.start, logged.stop):
            if facts[index].kind == OPENER or facts[index].kind == MOVE:
                opener = facts[index].player
                break
        logged.is_legal, logged.reached, logged.winner = False, logged.start, NOBODY
        for order in range(logged.first_order, logged.last_order + 1):
            state.start(game, rule_sets[logged.rules], TABLE_SIZES[order], SEAT_ORDERS[order, opener])
            game.round.game, game.round.cups[:] = number, 0
            if _follow(logged, order, facts, search, rounds[written:]):
                logged.is_legal, logged.order, logged.reached = True, order, logged.stop
                logged.winner, rounds[written + game.round.number] = state.winner(game), game.round
                written += game.round.number + 1
                break
    return written
