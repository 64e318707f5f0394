"""The game as a Markov chain whose states are positions and whose steps are rounds."""

import itertools
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from harness.engine.counts import EVENTS, events_in, round_tally
from harness.engine.exact.rounds import CALLS, SURPLUSES
from harness.game import moves, packed
from harness.game.position import Position, next_player, players_left, position_after, verdict
from harness.game.rules import Rules
from harness.support.errors import BotError
from harness.support.jit import inline, kernel
from harness.support.structs import Floats, Int32s, Ints

# A step is a verdict on a seat: it loses a die, or its calza is right.
_LOSS, _RIGHT_CALZA = range(2)
_HELD, _HAD_ONE_DIE, _OPENER, _PALIFICO = range(4)
_TOLERANCE = 1e-13
_MAX_SWEEPS = 2000


@dataclass(frozen=True)
class Chain:
    """Every position of a game, whoever plays it."""

    rules: Rules
    seats: int
    positions: Ints  # [state]: the fields of a Position. The first `roots` are those that users ask for.
    roots: int
    successors: Int32s  # [state, seat, step], or -1
    rounds: Ints  # [round]: (held, opener, palifico), all that the bidding depends on.
    round_of: Ints  # [state]

    def values(self, endings: Floats, bids: Floats) -> Floats:
        """[state]: each seat's chance to win, then the `EVENTS` still expected.

        `endings` is indexed [round, caller, call, surplus], with callers in turn order from the opener.
        """
        steps = np.zeros((len(self.rounds), self.seats, 2))
        events = np.zeros((len(self.rounds), len(EVENTS)))
        _judge(self.rules, self.rounds, endings, steps, events)
        events[:, EVENTS.index("bids")] = bids
        values = np.zeros((len(self.positions), self.seats + len(EVENTS)))
        is_over = _players_left(self.positions) == 1
        values[is_over, self.positions[is_over, _OPENER]] = 1
        held: Any = self.positions[:, _HELD]
        # Dice mostly dwindle, so sweeping from few dice to many settles all but the calzas in one pass.
        order = np.argsort(np.asarray(packed.total(held)), kind="stable")
        order = order[~is_over[order]]
        scratch = np.empty(values.shape[1])
        for _ in range(_MAX_SWEEPS):
            if _sweep(order, self.successors, self.round_of, steps, events, values, scratch) < _TOLERANCE:
                return values
        raise BotError("these bots can keep a game going without end, by right calzas.")


def _players_left(positions: Ints) -> Ints:
    return players_left(positions[:, _HELD])  # type: ignore[arg-type, return-value]


@lru_cache(maxsize=2)
def chain_of(rules: Rules, seats: int) -> Chain:
    """The chain that is reachable from any dice and opener, where nobody has yet regained a second die."""
    roots = [
        (_pack(dice), _pack([held <= 1 for held in dice]), opener, False)
        for dice in itertools.product(range(rules.dice + 1), repeat=seats)
        for opener in range(seats)
        if dice[opener] and sum(map(bool, dice)) > 1
    ]
    capacity = (2 * rules.dice + 2) ** seats * seats * 2
    positions, successors = np.empty((capacity, 4), np.int64), np.empty((capacity, seats, 2), np.int32)
    positions[: len(roots)] = roots
    states = _explore(rules, positions, len(roots), successors, np.full(capacity, -1, np.int32))
    positions = positions[:states].copy()
    keys = (positions[:, _HELD] * seats + positions[:, _OPENER]) * 2 + positions[:, _PALIFICO]
    _, first, round_of = np.unique(keys, return_index=True, return_inverse=True)
    rounds = positions[first][:, [_HELD, _OPENER, _PALIFICO]].copy()
    return Chain(rules, seats, positions, len(roots), successors[:states].copy(), rounds, round_of)


def _pack(counts: "tuple[int, ...] | list[bool]") -> int:
    return sum(count * packed.unit(seat) for seat, count in enumerate(counts))


@inline
def _position_at(positions: Ints, state: int) -> Position:
    held, had_one_die = positions[state, _HELD], positions[state, _HAD_ONE_DIE]
    return Position(held, had_one_die, positions[state, _OPENER], positions[state, _PALIFICO] != 0)


@inline
def _dense_index(rules: Rules, seats: int, position: Position) -> int:
    index = 2 * position.opener + position.palifico
    for seat in range(seats):
        index = index * (rules.dice + 1) + packed.get(position.held, seat)
        index = 2 * index + packed.get(position.had_one_die, seat)
    return index


@kernel
def _explore(rules: Rules, positions: Ints, roots: int, successors: Int32s, state_at: Int32s) -> int:
    seats, states, state = successors.shape[1], roots, 0
    for root in range(roots):
        state_at[_dense_index(rules, seats, _position_at(positions, root))] = root
    while state < states:
        position = _position_at(positions, state)
        players = players_left(position.held)
        for seat in range(seats):
            for step in (_LOSS, _RIGHT_CALZA):
                successors[state, seat, step] = -1
                is_possible = step == _LOSS or moves.round_allows_calza(rules, position.palifico, players)
                if players == 1 or packed.get(position.held, seat) == 0 or not is_possible:
                    continue
                call = moves.DUDO if step == _LOSS else moves.CALZA
                following = position_after(
                    rules, position, *verdict(rules, position.held, seat, seat, call, 0)
                )
                index = _dense_index(rules, seats, following)
                if state_at[index] < 0:
                    state_at[index] = states
                    positions[states, _HELD], positions[states, _HAD_ONE_DIE] = following[:2]
                    positions[states, _OPENER], positions[states, _PALIFICO] = following[2:]
                    states += 1
                successors[state, seat, step] = state_at[index]
        state += 1
    return states


@kernel
def _judge(rules: Rules, rounds: Ints, endings: Floats, steps: Floats, events: Floats) -> None:
    """Turn each round's endings into the chance of each step, and the events to expect."""
    for round_ in range(len(rounds)):
        held, bidder = rounds[round_, 0], rounds[round_, 1]
        players = players_left(held)
        for turn in range(1, players + 1):
            caller = next_player(held, bidder)
            for call_index, call in enumerate(CALLS):
                for surplus_index, surplus in enumerate(SURPLUSES):
                    chance = endings[round_, turn % players, call_index, surplus_index]
                    seat, change = verdict(rules, held, caller, bidder, call, surplus)
                    steps[round_, seat, _LOSS if change < 0 else _RIGHT_CALZA] += chance
                    for event in range(len(EVENTS)):
                        events[round_, event] += chance * events_in(round_tally(call, surplus, 0), event)
            bidder = caller


@kernel
def _sweep(
    order: Ints,
    successors: Int32s,
    round_of: Ints,
    steps: Floats,
    events: Floats,
    values: Floats,
    value: Floats,
) -> float:
    """One Gauss-Seidel pass. Returns the largest relative change."""
    seats, largest_change = successors.shape[1], 0.0
    for state in order:
        round_ = round_of[state]
        for column in range(len(value)):
            value[column] = events[round_, column - seats] if column >= seats else 0.0
        for seat in range(seats):
            for step in range(2):
                successor, chance = successors[state, seat, step], steps[round_, seat, step]
                if successor >= 0:
                    for column in range(len(value)):
                        value[column] += chance * values[successor, column]
        for column in range(len(value)):
            change = abs(value[column] - values[state, column]) / (1.0 + value[column])
            largest_change = max(largest_change, change)
            values[state, column] = value[column]
    return largest_change
