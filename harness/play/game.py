"""One game on fair dice, a move at a time. It runs the simulator's state machine as plain Python."""

from harness.engine import machine
from harness.engine.machine import Round
from harness.engine.story import RoundStory
from harness.game import moves, packed
from harness.game.cups import cup_of
from harness.game.notation import spell
from harness.game.position import players_left, starting_position
from harness.game.rules import ACES, FACES, MAX_SEATS, Rules
from harness.play.fair_dice import FairDice


class Game:
    def __init__(self, rules: Rules, seats: int, dice: FairDice) -> None:
        self.rules, self.seats, self.dice = rules, seats, dice
        self.opening_rolls, opener = dice.roll_for_opening(seats)
        self._position = starting_position(rules, seats, opener)
        self.rounds: list[Round] = []
        self._deal()

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    @property
    def story(self) -> RoundStory:
        """Of the current round."""
        return RoundStory.of(self.round, self.seats)

    @property
    def stories(self) -> list[RoundStory]:
        return [RoundStory.of(round_, self.seats) for round_ in self.rounds]

    @property
    def winner(self) -> int | None:
        return int(self._position.opener) if players_left(self._position.held) == 1 else None

    def play(self, move: int) -> None:
        """Make a legal move. A call settles the round and deals the next."""
        if moves.is_bid(move):
            machine.place_bid(self.round, move)
        else:
            self._position = machine.settle(self.rules, self.round, self._position, move)
            if self.winner is None:
                self._deal()

    def objection(self, move: int) -> str | None:
        """Why the move is illegal, if it is."""
        round_, total = self.round, packed.total(self.round.held)
        if machine.allows(self.rules, round_, move):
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
        if round_.palifico and moves.face_of(move) != moves.face_of(round_.standing):
            return "the face cannot change in a palifico round"
        return f"{spell(move)} does not beat {spell(round_.standing)}"

    def lowest_raises(self) -> list[int]:
        """The lowest legal bid of each face."""
        round_ = self.round
        lowest = (
            moves.bid(moves.lowest_raise(self.rules, round_.standing, face, round_.palifico), face)
            for face in range(1, FACES + 1)
        )
        return sorted(move for move in lowest if machine.allows(self.rules, round_, move))

    def _deal(self) -> None:
        round_, number = Round.new(), len(self.rounds)
        machine.open_round(self.rules, round_, number, self._position)
        for seat in range(MAX_SEATS):
            round_.cups[seat] = cup_of(self.dice.cup(number + 1, seat, packed.get(self._position.held, seat)))
        self.rounds.append(round_)
