"""Counter-based randomness: every cup is a pure function of (seed, game, round, seat).

Keys are 64-bit patterns, held as signed integers. Bots draw from streams that the dice never touch.
"""

import itertools

import numpy as np

from harness.game.cups import cup_of
from harness.game.rules import FACES, MAX_DICE, MAX_SEATS
from harness.support.jit import inline, kernel

MAX_SEED = 2**63 - 1
SEATS_A_DRAW = 2
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIERS = (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))

# A roll of `held` dice is a number from 6^held up to twice that: a 1, then the dice, in base six.
_POWERS_OF_THREE = sum(3**held << 8 * held for held in range(MAX_DICE + 1))
CUP_OF_ROLL = np.zeros(2 * FACES**MAX_DICE, np.uint16)
for _held in range(MAX_DICE + 1):
    CUP_OF_ROLL[FACES**_held : 2 * FACES**_held] = [
        cup_of(dice) for dice in itertools.product(range(1, FACES + 1), repeat=_held)
    ]


@inline
def draw(key: int, counter: int) -> int:
    """Output number `counter` of the SplitMix64 generator that starts at `key`."""
    # By way of int64, since in plain Python numpy refuses to make a negative integer unsigned.
    bits = np.uint64(np.int64(key)) + np.uint64(np.int64(counter)) * _GOLDEN_RATIO
    bits = (bits ^ bits >> np.uint64(30)) * _MULTIPLIERS[0]
    bits = (bits ^ bits >> np.uint64(27)) * _MULTIPLIERS[1]
    return np.int64(bits ^ bits >> np.uint64(31))  # type: ignore[return-value]


@inline
def game_key(seed: int, game: int) -> int:
    """Both parts are scrambled before they meet, so no seed's games are a shifted copy of another's."""
    return draw(draw(seed, 1) ^ draw(game, 2), 1)


@inline
def round_bits(key: int, round_number: int, seat: int) -> int:
    """The draw that a seat shares with its neighbour. Each takes half."""
    return draw(key, 1 + MAX_SEATS // SEATS_A_DRAW * round_number + seat // SEATS_A_DRAW)


@inline
def roll(bits: int, seat: int, held: int) -> int:
    """An index into `CUP_OF_ROLL`. Scaling 32 bits leaves each roll's chance right to 2 parts in 10^6."""
    rolls = (_POWERS_OF_THREE >> 8 * held & 255) << (held & 7)  # 6^held with no lookup, so it vectorises
    fraction = bits >> 32 * (seat % SEATS_A_DRAW) & 2**32 - 1
    return rolls + (fraction * rolls >> 32)


@inline
def stream_key(key: int, stream: int) -> int:
    """The key of one of a game's random streams. The dice use only positive counters.

    One draw could be run backwards to the game's key, and so to the other cups. Two together cannot.
    """
    return draw(key, -1 - 2 * stream) ^ draw(key, -2 - 2 * stream)


@inline
def uniform(key: int, counter: int) -> float:
    """A number from 0 up to 1."""
    return (draw(key, counter) & 2**53 - 1) * 2.0**-53


compiled_uniform = kernel(uniform)  # For plain Python, where numpy warns of the arithmetic wrapping round.
