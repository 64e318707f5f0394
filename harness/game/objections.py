"""The rules in words: why a move is illegal, and what each house rule does."""

from harness.game import moves, packed, state
from harness.game.notation import spell
from harness.game.rules import ACES, FACES, Rules
from harness.game.state import Game

_HOUSE_RULES = {
    "wild-low": "Aces are wild, and are bid like any face, below twos.",
    "wild-high": "Aces are wild, and are bid like any face, above sixes.",
    "plain": "Aces are not wild, and are bid like any face, below twos.",
    "never-lower": "A raise lowers neither the quantity nor the face.",
    "face-first": "A raise is more of the same face, or any quantity of a higher face.",
    "one-die": "In palifico, a player with one die may change the face.",
    "anyone": "After each bid, anyone but the bidder may call calza, out of turn too.",
    "bidder-pays": "A right calza costs the bidder a die.",
    "others-pay": "A right calza costs everyone else a die.",
    "difference": "The loser of a dudo loses the gap between the count and the bid, and at least one die.",
    "bluff": "The loser of a dudo loses the gap, and an exact count costs everyone but the bidder a die.",
}


def house_rule_texts(rules: Rules) -> dict[str, str]:
    """A sentence for each switch that is not at its default."""
    return {switch: _HOUSE_RULES[value] for switch, value in rules.house_rules.items()}


def objection(game: Game, move: int) -> str | None:
    """Why the asked player may not make the move, if they may not."""
    round_, total = game.round, packed.total(game.round.held)
    if state.allows(game, move):
        return None
    if round_.standing == moves.NO_BID:
        if move in (moves.DUDO, moves.CALZA):
            return "there is no bid to call yet"
        if moves.face_of(move) == ACES and moves.quantity_of(move) <= total:
            return "these rules allow no opening on aces"
    if move == moves.CALZA:
        return "these rules allow no calza in this round"
    if moves.quantity_of(move) > total:
        return f"there are only {total} dice on the table"
    if state.lowest_raise(game, moves.face_of(move)) != moves.NEVER:
        return f"{spell(move)} does not beat {spell(round_.standing)}"
    if not round_.palifico:
        return f"the face cannot fall, under raises={game.rules.raises}"
    unless = ", unless you hold one die" * game.rules.palifico_face_one_die
    return f"the face cannot change in a palifico round{unless}"


def lowest_raises(game: Game) -> list[int]:
    """The lowest legal bid of each face."""
    lowest = (moves.bid(state.lowest_raise(game, face), face) for face in range(1, FACES + 1))
    return sorted(move for move in lowest if state.allows(game, move))
