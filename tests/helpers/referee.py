"""The rules and the threshold bot, written a second time with exact fractions and no code from `harness`.

A bid is (quantity, face), and a call is "dudo" or "calza". `tame` says that aces are not wild.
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
def matching(dice, face, tame):
    return sum(die == face or (die == 1 and not tame) for die in dice)


def ways(of, bid, cup, unseen, tame):
    quantity, face = bid
    return of(quantity - matching(cup, face, tame), unseen, face != 1 and not tame)


def chance(of, bid, cup, unseen, tame):
    """The float nearest to the exact fraction."""
    return float(Fraction(ways(of, bid, cup, unseen, tame), 6**unseen))


def is_tame(rules, palifico):
    return palifico or rules.aces == "plain"


def beats(rules, bid, standing, palifico=False, held=5):
    (quantity, face), (old_quantity, old_face) = bid, standing
    if palifico:
        is_free = rules.palifico_face == "one-die" and held == 1
        return bid > standing and (is_free or face == old_face)
    if rules.aces == "halved" and (face == 1) != (old_face == 1):
        return 2 * quantity >= old_quantity if face == 1 else quantity > 2 * old_quantity
    ranking = [2, 3, 4, 5, 6, 1] if rules.aces == "wild-high" else [1, 2, 3, 4, 5, 6]
    rank, old_rank = ranking.index(face), ranking.index(old_face)
    return {
        "quantity-first": (quantity, rank) > (old_quantity, old_rank),
        "never-lower": quantity >= old_quantity and rank >= old_rank and bid != standing,
        "face-first": (rank, quantity) > (old_rank, old_quantity),
    }[rules.raises]


@cache
def legal_bids(rules, standing, total, palifico, held=5):
    bids = [(quantity, face) for quantity in range(1, total + 1) for face in range(1, 7)]
    if standing is None:
        return [bid for bid in bids if bid[1] != 1 or palifico or rules.open_on_aces]
    return [bid for bid in bids if beats(rules, bid, standing, palifico, held)]


@cache
def threshold_move(thresholds, rules, cup, unseen, standing, palifico, calza_allowed):
    challenge, confidence, calza = (ceil(Fraction(str(each)) * 6**unseen) for each in thresholds)
    raises, tame = (
        legal_bids(rules, standing, len(cup) + unseen, palifico, len(cup)),
        is_tame(rules, palifico),
    )
    if standing:
        exact = ways(ways_exactly, standing, cup, unseen, tame)
        if calza_allowed and (len(cup) < rules.dice or rules.calza_reward != "regain") and exact >= calza:
            return "calza"
        if ways(ways_at_least, standing, cup, unseen, tame) < challenge or not raises:
            return "dudo"
    true = {bid: ways(ways_at_least, bid, cup, unseen, tame) for bid in raises}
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

    def clockwise_from(self, seat):
        return sorted(self.alive, key=lambda other: (other - seat) % self.seats)

    def follow_round(self, cups, turns, thresholds=None):
        """Returns the count, the seat settled on and all changes. `thresholds` also checks each choice."""
        assert self.winner is None
        assert [len(cup) for cup in cups] == self.dice
        total, mover, bidder, standing = sum(self.dice), self.opener, None, None

        def choice(seat):
            situation = cups[seat], total - self.dice[seat], standing, self.palifico, self.calza_allowed
            return threshold_move(thresholds[seat], self.rules, *situation)

        for number, (seat, move) in enumerate(turns, 1):
            is_open = standing and self.rules.calza_by == "anyone" and self.calza_allowed
            others = [each for each in self.clockwise_from(mover)[1:] if is_open and each != bidder]
            assert seat == mover or (seat in others and move == "calza")
            if thresholds:
                assert seat == next((each for each in others if choice(each) == "calza"), mover)
                assert move == choice(seat)
            if number < len(turns):
                assert move in legal_bids(self.rules, standing, total, self.palifico, self.dice[seat])
                mover, bidder, standing = self.clockwise_from(seat + 1)[0], seat, move
        assert standing is not None
        assert move == "dudo" or (move == "calza" and self.calza_allowed)
        count = sum(matching(cup, standing[1], is_tame(self.rules, self.palifico)) for cup in cups)
        wanted = self._changes(seat, bidder, move, count - standing[0])
        after = [
            min(max(held + wanted.get(each, 0), 0), self.rules.dice) for each, held in enumerate(self.dice)
        ]
        changes = tuple(new - old for new, old in zip(after, self.dice, strict=True))
        settled_on = bidder if move == "dudo" and count < standing[0] else seat
        self._settle(settled_on, after)
        return count, settled_on, changes

    def _changes(self, caller, bidder, call, surplus):
        if call == "calza":
            rewards = {
                "regain": {caller: 1},
                "bidder-pays": {bidder: -1},
                "others-pay": {seat: -1 for seat in self.alive if seat != caller},
            }
            return {caller: -1} if surplus else rewards[self.rules.calza_reward]
        if self.rules.loss == "bluff" and surplus == 0:
            return {seat: -1 for seat in self.alive if seat != bidder}
        return {bidder if surplus < 0 else caller: -1 if self.rules.loss == "one" else -max(abs(surplus), 1)}

    def _settle(self, seat, after):
        fell_to_one = {each for each in self.alive if after[each] == 1 < self.dice[each]} - self.had_palifico
        self.dice = after
        self.had_palifico |= fell_to_one
        enough_players = len(self.alive) > 2 or self.rules.palifico_heads_up
        self.palifico = bool(fell_to_one) and self.rules.palifico and enough_players
        self.opener = next(
            each for each in self.clockwise_from(seat) if each in fell_to_one or not self.palifico
        )
