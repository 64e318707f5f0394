"""Bluffs and blunders, which wrap any bot's move."""

from typing import Any

from harness.game import dice, moves
from harness.game.cups import PACKED_FACES, count_matches
from harness.game.rules import ACES, FACES, Rules
from harness.support.jit import subroutine


@subroutine
def bluffed(rules: Rules, move: int, cup: int, standing: int, total: int, palifico: bool, luck: float) -> int:
    """The raise, moved to a face of which the cup holds fewest. `luck` picks among equal faces.

    The claim keeps its size (aces count double) and rises only as far as the rules need.
    Aces are not bluffed while they are wild.
    """
    size = moves.quantity_of(move) * (1 if palifico or moves.face_of(move) != ACES else 2)
    fewest, candidates = moves.NEVER, 0
    for face in range(ACES if palifico else ACES + 1, FACES + 1):
        lowest = moves.lowest_raise(rules, standing, face, palifico)
        held = count_matches(PACKED_FACES[cup], face, palifico)
        if lowest > total or held > fewest:
            continue
        fewest, candidates = held, candidates + 1 if held == fewest else 1
        # Each candidate replaces the choice with chance 1/candidates; the unused luck is rescaled.
        luck *= candidates
        if luck < 1:
            move = moves.bid(min(max(size, lowest), total), face)
        luck %= 1.0
    return move


@subroutine
def blundered(rules: Rules, move: int, standing: int, total: int, palifico: bool, luck: float) -> int:
    """A plausible slip: a call becomes one more of the same face; a raise becomes dudo or one too many."""
    if moves.is_bid(move) and standing != moves.NO_BID and luck < 0.5:
        return moves.DUDO
    base = move if moves.is_bid(move) else standing
    slip = moves.bid(moves.quantity_of(base) + 1, moves.face_of(base))
    return slip if moves.is_legal(rules, slip, standing, total, palifico, False) else move


@subroutine
def with_mistakes(
    rules: Rules, bot: Any, move: int, cup: int, standing: int, total: int, palifico: bool, key: int
) -> int:
    """The move after the bot's `bluff` and `blunder` chances. `key` must be new on every turn."""
    if dice.uniform(key, 1) < bot.blunder:
        return blundered(rules, move, standing, total, palifico, dice.uniform(key, 2))
    if moves.is_bid(move) and dice.uniform(key, 3) < bot.bluff:
        return bluffed(rules, move, cup, standing, total, palifico, dice.uniform(key, 4))
    return move
