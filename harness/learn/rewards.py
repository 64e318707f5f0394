"""What a round was worth to a seat: the change in its chance of winning the game.

That chance is learned for each kind of position. A share of a fixed guess is mixed in, so that a learner
that nearly always wins still minds losing a die.
"""

import numpy as np

from harness.bots.network.learner import NOTES, Notebook
from harness.game import packed
from harness.game.position import players_left
from harness.game.rules import MAX_DICE, MAX_SEATS, MAX_TOTAL
from harness.game.state import Round
from harness.support.jit import inline, kernel
from harness.support.structs import Floats, Ints

_GUESS_SHARE = 0.2
_DICE_POWER = 1.3  # The guess is a seat's share of dice to this power.
_LAMBDA = 0.7  # Of generalised advantage estimation, along a seat's own turns in one round.
_MEMORY_ROUNDS = 2000  # A kind of position follows about this many of its latest rounds.
_KINDS = MAX_DICE + 1, MAX_SEATS + 1, MAX_DICE + 1, MAX_TOTAL + 1, 3
KINDS = int(np.prod(_KINDS))


def guessed_chances() -> Floats:
    _, players, own, others, _ = np.indices(_KINDS).reshape(len(_KINDS), -1)
    rivals = np.maximum(players - 1, 1)
    strength, rivals_strength = own**_DICE_POWER, rivals * (others / rivals) ** _DICE_POWER
    return np.asarray(strength / np.maximum(strength + rivals_strength, 1))


GUESSES = guessed_chances()


def improved(chances: Floats, evidence: Floats) -> Floats:
    """One step of temporal-difference learning, from each kind's rounds and the sum of what followed."""
    rounds, followed = evidence
    return np.asarray(chances + (followed - rounds * chances) / (rounds + _MEMORY_ROUNDS))


@inline
def _kind(dice: int, held: int, seat: int, opens: bool, palifico: bool) -> int:
    own = packed.get(held, seat)
    kind = (dice * _KINDS[1] + players_left(held)) * _KINDS[2] + own
    return (kind * _KINDS[3] + packed.total(held) - own) * _KINDS[4] + opens * (1 + palifico)


@kernel
def reward_rounds(
    log: list[Round],
    dice: int,
    learners: int,
    chances: Floats,
    guesses: Floats,
    rewards: Floats,
    evidence: Floats,
) -> None:
    """Set `rewards` [round, seat] for the first `learners` seats of whole games, and add to `evidence`."""
    for index in range(len(log)):
        round_ = log[index]
        following = log[index + (players_left(round_.held_after) > 1)]
        for seat in range(learners):
            if packed.get(round_.held, seat):
                before = _kind(dice, round_.held, seat, round_.opener == seat, round_.palifico)
                after = _kind(dice, round_.held_after, seat, following.opener == seat, following.palifico)
                gain = chances[after] - chances[before]
                gain += _GUESS_SHARE * (guesses[after] - guesses[before] - gain)
                # Scaled so that early rounds, which decide less, are learned as well as late ones.
                rewards[index, seat] = gain * packed.total(round_.held) / 2
                evidence[0, before] += 1
                evidence[1, before] += chances[after]


@kernel
def credit_decisions(notebook: Notebook, rounds: Ints, returns: Floats, advantages: Floats) -> None:
    """Work back from `returns` [round, seat], at first the rewards. `rounds` has each decision's round."""
    for note in range(NOTES - 1, -1, -1):
        place, value = (rounds[note], notebook.seat[note]), notebook.value[note]
        advantages[note] = returns[place] - value
        returns[place] = value + _LAMBDA * advantages[note]
