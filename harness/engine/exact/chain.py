"""The game as a Markov chain whose states are positions and whose steps are rounds."""

import itertools
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from harness.engine.counts import EVENTS, events_in, round_tally
from harness.engine.exact.rounds import CALLS
from harness.game import moves, packed
from harness.game.position import Position, next_player, players_left, position_after, verdict, widest_gap
from harness.game.rules import Rules
from harness.game.switches import Switches, switches_of
from harness.support.errors import BotError
from harness.support.jit import inline, kernel
from harness.support.structs import Floats, Int32s, Ints

_HELD, _HAD_ONE_DIE, _OPENER, _PALIFICO = range(4)
_TOLERANCE = 1e-13
_MAX_SWEEPS = 2000


@dataclass(frozen=True)
class Chain:
    """Every position of a game, whoever plays it."""

    rules: Switches
    seats: int
    positions: Ints  # [state]: the fields of a Position. The first `roots` are those that users ask for.
    roots: int
    successors: Int32s  # [state, ending], or -1
    rounds: Ints  # [round]: (held, opener, palifico), all that the bidding depends on.
    round_of: Ints  # [state]

    def values(self, endings: Floats, bids: Floats) -> Floats:
        """[state]: each seat's chance to win, then the `EVENTS` still expected.

        `endings` is indexed [round, caller, call, surplus], with callers in turn order from the opener.
        """
        endings = endings[:, : self.seats, :, : 2 * widest_gap(self.rules) + 1].reshape(len(endings), -1)
        steps, verdicts = np.zeros_like(endings), np.empty(endings.shape[1], np.int64)
        events = np.zeros((len(self.rounds), len(EVENTS)))
        _judge(self.rules, self.rounds, endings, verdicts, steps, events)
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
    switches = switches_of(rules)
    endings = seats * len(CALLS) * (2 * widest_gap(switches) + 1)
    positions, successors = np.empty((capacity, 4), np.int64), np.empty((capacity, endings), np.int32)
    positions[: len(roots)] = roots
    states = _explore(switches, seats, positions, len(roots), successors, np.full(capacity, -1, np.int32))
    positions = positions[:states].copy()
    keys = (positions[:, _HELD] * seats + positions[:, _OPENER]) * 2 + positions[:, _PALIFICO]
    _, first, round_of = np.unique(keys, return_index=True, return_inverse=True)
    rounds = positions[first][:, [_HELD, _OPENER, _PALIFICO]].copy()
    return Chain(switches, seats, positions, len(roots), successors[:states].copy(), rounds, round_of)


def _pack(counts: "tuple[int, ...] | list[bool]") -> int:
    return sum(count * packed.unit(seat) for seat, count in enumerate(counts))


@inline
def _position_at(positions: Ints, state: int) -> Position:
    held, had_one_die = positions[state, _HELD], positions[state, _HAD_ONE_DIE]
    return Position(held, had_one_die, positions[state, _OPENER], positions[state, _PALIFICO] != 0)


@inline
def _dense_index(rules: Switches, seats: int, position: Position) -> int:
    index = 2 * position.opener + position.palifico
    for seat in range(seats):
        index = index * (rules.dice + 1) + packed.get(position.held, seat)
        index = 2 * index + packed.get(position.had_one_die, seat)
    return index


@inline
def _ending(rules: Switches, held: int, opener: int, ending: int) -> tuple[int, int, int, int, int]:
    """A numbered ending's turn from the opener, its call and surplus, and the verdict on it."""
    gap, players = widest_gap(rules), players_left(held)
    turn, call = divmod(ending // (2 * gap + 1), len(CALLS))
    bidder, surplus = opener, ending % (2 * gap + 1) - gap
    for _ in range((turn + players - 1) % players):
        bidder = next_player(held, bidder)
    seat, held_after = verdict(rules, held, next_player(held, bidder), bidder, CALLS[call], surplus)
    return turn, CALLS[call], surplus, seat, held_after


@kernel
def _explore(
    rules: Switches, seats: int, positions: Ints, roots: int, successors: Int32s, state_at: Int32s
) -> int:
    states, state = roots, 0
    for root in range(roots):
        state_at[_dense_index(rules, seats, _position_at(positions, root))] = root
    while state < states:
        position = _position_at(positions, state)
        players = players_left(position.held)
        calza_allowed = moves.round_allows_calza(rules, position.palifico, players)
        for ending in range(successors.shape[1]):
            successors[state, ending] = -1
            turn, call, _, seat, held = _ending(rules, position.held, position.opener, ending)
            if players == 1 or turn >= players or (call == moves.CALZA and not calza_allowed):
                continue
            following = position_after(rules, position.had_one_die, seat, held)
            index = _dense_index(rules, seats, following)
            if state_at[index] < 0:
                state_at[index] = states
                positions[states, _HELD], positions[states, _HAD_ONE_DIE] = following[:2]
                positions[states, _OPENER], positions[states, _PALIFICO] = following[2:]
                states += 1
            successors[state, ending] = state_at[index]
        state += 1
    return states


@kernel
def _judge(
    rules: Switches, rounds: Ints, endings: Floats, verdicts: Ints, steps: Floats, events: Floats
) -> None:
    """Gather the chances of endings that have one verdict on the first of them, and add up the events."""
    for round_ in range(len(rounds)):
        for ending in range(endings.shape[1]):
            chance, verdicts[ending] = endings[round_, ending], -1
            if chance:
                _, call, surplus, seat, held = _ending(rules, rounds[round_, 0], rounds[round_, 1], ending)
                verdicts[ending], first = 8 * held + seat, 0
                while verdicts[first] != verdicts[ending]:
                    first += 1
                steps[round_, first] += chance
                for event in range(len(EVENTS)):
                    events[round_, event] += chance * events_in(round_tally(call, surplus, 0), event)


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
    seats, largest_change = len(value) - len(EVENTS), 0.0
    for state in order:
        round_ = round_of[state]
        for column in range(len(value)):
            value[column] = events[round_, column - seats] if column >= seats else 0.0
        for ending in range(steps.shape[1]):
            chance = steps[round_, ending]
            if chance:
                successor = successors[state, ending]
                for column in range(len(value)):
                    value[column] += chance * values[successor, column]
        for column in range(len(value)):
            change = abs(value[column] - values[state, column]) / (1.0 + value[column])
            largest_change = max(largest_change, change)
            values[state, column] = value[column]
    return largest_change
