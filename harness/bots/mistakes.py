"""Bluffs and blunders, which wrap any bot's move."""

from typing import NamedTuple

import numpy as np

from harness.game import dice, moves
from harness.game.cups import HELD, PACKED_FACES, count_matches
from harness.game.rules import ACES, FACES, MAX_SEATS
from harness.game.switches import Switches
from harness.support.jit import inline

_STREAM = MAX_SEATS  # The streams below it are the seats' own.
_IS_BLUNDER, WHICH_BLUNDER, _IS_BLUFF, WHICH_BLUFF = range(1, 5)  # The draws from a turn's key.


class Facing(NamedTuple):
    faces: int  # The cup's `PACKED_FACES`.
    own_dice: int
    standing: int
    total: int
    palifico: bool


@inline
def facing_with(cup: int, standing: int, total: int, palifico: bool) -> Facing:
    return Facing(int(PACKED_FACES[cup]), int(HELD[cup]), standing, total, palifico)


@inline
def mistakes_key(game_key: int) -> int:
    return dice.stream_key(game_key, _STREAM)


@inline
def turn_key(key: int, round_number: int, bids: int) -> int:
    return dice.draw(key, round_number * (moves.MAX_BIDS + 1) + bids)


@inline
def is_blunder(chance: float, key: int) -> bool:
    return dice.uniform(key, _IS_BLUNDER) < chance


@inline
def is_bluff(chance: float, move: int, key: int) -> bool:
    return moves.is_bid(move) & (dice.uniform(key, _IS_BLUFF) < chance)


@inline
def bluffed(rules: Switches, move: int, facing: Facing, luck: float) -> int:
    """The raise, moved to a face of which the cup holds fewest. `luck` picks among equal faces.

    The claim keeps its size (wild aces count double) and rises only as far as the rules need.
    Aces are not bluffed while they are wild.
    """
    faces, own_dice, standing, total, palifico = facing
    are_wild = moves.aces_are_wild(rules, palifico)
    size = min(moves.quantity_of(move) << (are_wild & (moves.face_of(move) == ACES)), total)
    fewest, candidates = moves.NEVER, 0.0
    for face in range(1, FACES + 1):
        lowest = moves.lowest_raise(rules, standing, face, palifico, own_dice)
        held = count_matches(rules, faces, face, palifico)
        is_candidate = (lowest <= total) & (held <= fewest) & ((face != ACES) | (not are_wild))
        # Each candidate replaces the choice with chance 1/candidates; the unused luck is rescaled.
        with_this = (candidates if held == fewest else 0.0) + 1
        scaled = luck * with_this
        move = moves.code_of(max(size, lowest), face) if is_candidate & (scaled < 1) else move
        unused = scaled - np.floor(scaled)
        fewest, candidates, luck = (held, with_this, unused) if is_candidate else (fewest, candidates, luck)
    return move


@inline
def blundered(rules: Switches, move: int, facing: Facing, luck: float) -> int:
    """A plausible slip: a call becomes one more of the same face; a raise becomes dudo or one too many."""
    faces, own_dice, standing, total, palifico = facing
    base = move if moves.is_bid(move) else standing
    quantity, face = moves.quantity_of(base) + 1, moves.face_of(base)
    lowest = moves.lowest_raise(rules, standing, face, palifico, own_dice)
    slip = moves.code_of(quantity, face) if (lowest <= quantity) & (quantity <= total) else move
    # Nobody doubts what they hold themselves. With no bid standing, the face is any.
    own = count_matches(rules, faces, max(moves.face_of(standing), ACES), palifico)
    may_doubt = moves.is_bid(move) & (own < moves.quantity_of(standing))
    return moves.DUDO if may_doubt & (luck < 0.5) else slip


@inline
def with_mistakes(rules: Switches, chances: tuple[float, float], move: int, facing: Facing, key: int) -> int:
    """The move after a bot's `bluff` and `blunder` chances, given a `turn_key`."""
    bluff, blunder = chances
    if is_blunder(blunder, key):
        return blundered(rules, move, facing, dice.uniform(key, WHICH_BLUNDER))
    if is_bluff(bluff, move, key):
        return bluffed(rules, move, facing, dice.uniform(key, WHICH_BLUFF))
    return move
