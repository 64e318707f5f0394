"""The rules and the threshold bot, written a second time with exact fractions and no code from `harness`.

A bid is (quantity, face), and a call is "dudo" or "calza".
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import ceil, comb


@cache
def ways_exactly(needed, unseen, wild):
    """Of the 6 ** unseen ways in which the other dice can fall."""
    hits = 2 if wild else 1
    return (
        comb(unseen, needed) * hits**needed * (6 - hits) ** (unseen - needed) if 0 <= needed <= unseen else 0
    )


@cache
def ways_at_least(needed, unseen, wild):
    return sum(ways_exactly(count, unseen, wild) for count in range(max(needed, 0), unseen + 1))


@cache
def matching(dice, face, palifico):
    return sum(die == face or (die == 1 and not palifico) for die in dice)


def ways(of, bid, cup, unseen, palifico):
    quantity, face = bid
    return of(quantity - matching(cup, face, palifico), unseen, face != 1 and not palifico)


def chance(of, bid, cup, unseen, palifico):
    """The float nearest to the exact fraction."""
    return float(Fraction(ways(of, bid, cup, unseen, palifico), 6**unseen))


def beats(bid, standing, palifico):
    (quantity, face), (old_quantity, old_face) = bid, standing
    if palifico:
        return face == old_face and quantity > old_quantity
    if (face == 1) == (old_face == 1):
        return bid > standing
    return 2 * quantity >= old_quantity if face == 1 else quantity > 2 * old_quantity


@cache
def legal_bids(open_on_aces, standing, total, palifico):
    bids = [(quantity, face) for quantity in range(1, total + 1) for face in range(1, 7)]
    if standing is None:
        return [bid for bid in bids if bid[1] != 1 or palifico or open_on_aces]
    return [bid for bid in bids if beats(bid, standing, palifico)]


@cache
def threshold_move(thresholds, rules, cup, unseen, standing, palifico, calza_allowed):
    challenge, confidence, calza = (ceil(Fraction(str(each)) * 6**unseen) for each in thresholds)
    raises = legal_bids(rules.open_on_aces, standing, len(cup) + unseen, palifico)
    if standing:
        exact = ways(ways_exactly, standing, cup, unseen, palifico)
        if calza_allowed and len(cup) < rules.dice and exact >= calza:
            return "calza"
        if ways(ways_at_least, standing, cup, unseen, palifico) < challenge or not raises:
            return "dudo"
    true = {bid: ways(ways_at_least, bid, cup, unseen, palifico) for bid in raises}
    if confident := [bid for bid in raises if true[bid] >= confidence]:
        return max(confident, key=lambda bid: (bid[0], true[bid], bid[1]))
    return max(raises, key=lambda bid: (true[bid], -bid[0], bid[1]))


@dataclass
class Referee:
    """Follows one game, and fails an assertion at anything that the rules do not allow."""

    rules: object
    seats: int
    opener: int

    def __post_init__(self):
        self.dice = [self.rules.dice] * self.seats
        self.had_palifico = set()
        self.palifico = False

    @property
    def alive(self):
        return [seat for seat in range(self.seats) if self.dice[seat]]

    @property
    def winner(self):
        return self.alive[0] if len(self.alive) == 1 else None

    @property
    def calza_allowed(self):
        barred_by_palifico = self.palifico and not self.rules.calza_in_palifico
        barred_heads_up = len(self.alive) == 2 and not self.rules.calza_heads_up
        return self.rules.calza and not barred_by_palifico and not barred_heads_up

    def after(self, seat):
        return min(self.alive, key=lambda other: (other - seat - 1) % self.seats)

    def follow_round(self, cups, turns, thresholds=None):
        """Returns the count, the seat settled on and its change. `thresholds` also checks each choice."""
        assert self.winner is None
        assert [len(cup) for cup in cups] == self.dice
        total, mover, bidder, standing = sum(self.dice), self.opener, None, None
        for number, (seat, move) in enumerate(turns, 1):
            assert seat == mover
            if thresholds:
                situation = cups[seat], total - self.dice[seat], standing, self.palifico, self.calza_allowed
                assert move == threshold_move(thresholds[seat], self.rules, *situation)
            if number < len(turns):
                assert move in legal_bids(self.rules.open_on_aces, standing, total, self.palifico)
                mover, bidder, standing = self.after(seat), seat, move
        assert standing is not None
        assert move == "dudo" or (move == "calza" and self.calza_allowed)
        quantity, face = standing
        count = sum(matching(cup, face, self.palifico) for cup in cups)
        if move == "dudo":
            seat, change = mover if count >= quantity else bidder, -1
        else:
            seat, change = mover, min(1, self.rules.dice - self.dice[mover]) if count == quantity else -1
        self._settle(seat, change)
        return count, seat, change

    def _settle(self, seat, change):
        self.dice[seat] += change
        fell_to_one = change == -1 and self.dice[seat] == 1 and seat not in self.had_palifico
        if fell_to_one:
            self.had_palifico.add(seat)
        enough_players = len(self.alive) > 2 or self.rules.palifico_heads_up
        self.palifico = fell_to_one and self.rules.palifico and enough_players
        self.opener = seat if self.dice[seat] else self.after(seat)
