"""One game on fair dice. It steps the simulator's own state as plain Python."""

from harness.game import packed, state
from harness.game.cups import cup_of
from harness.game.rules import MAX_SEATS, Rules
from harness.game.state import NOBODY, Game, Round
from harness.game.story import RoundStory
from harness.game.switches import switches_of
from harness.play.fair_dice import FairDice


class FairGame:
    def __init__(self, rules: Rules, seats: int, dice: FairDice) -> None:
        self.rules, self.seats, self.dice = rules, seats, dice
        self.opening_rolls, opener = dice.roll_for_opening(seats)
        self.state = Game.new()
        self.settled: list[Round] = []
        state.start(self.state, switches_of(rules), seats, opener)
        self._deal()

    @property
    def round(self) -> Round:
        return self.state.round

    @property
    def story(self) -> RoundStory:
        """Of the current round."""
        return RoundStory.of(self.round, self.seats)

    @property
    def stories(self) -> list[RoundStory]:
        unsettled = [self.round] * (self.winner is None)
        return [RoundStory.of(round_, self.seats) for round_ in self.settled + unsettled]

    @property
    def winner(self) -> int | None:
        return None if (seat := state.winner(self.state)) == NOBODY else seat

    def play(self, move: int) -> None:
        """Make the asked player's legal move. A call settles the round and deals the next."""
        state.step(self.state, move)
        if self.round.call:
            self.settled.append(self.round.clone())
            if self.winner is None:
                state.next_round(self.state)
                self._deal()

    def _deal(self) -> None:
        round_ = self.round
        for seat in range(MAX_SEATS):
            round_.cups[seat] = cup_of(self.dice.cup(round_.number + 1, seat, packed.get(round_.held, seat)))
