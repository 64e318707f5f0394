"""What a bot sees. The view that its function takes decides how the bot is run."""

from typing import Annotated, Any

from harness.game import dice, moves, odds
from harness.game.cups import SHOWING
from harness.game.rules import ACES, FACES, MAX_SEATS, Rules
from harness.support.jit import inline
from harness.support.structs import Floats, Ints, Struct, compile_members

MAX_ROUNDS = 500  # Only right calzas prolong a game, and no honest table comes near this.
MEMORY_SLOTS = 8192


class TableRules(Struct):
    """The fields of `Rules`."""

    dice: int
    calza: bool
    palifico: bool
    open_on_aces: bool
    calza_in_palifico: bool
    calza_heads_up: bool
    palifico_heads_up: bool


class NarrowView(Struct):
    """The cup and the standing bid. A bot on this view is a lookup table, and can be solved exactly."""

    cup: Annotated[Ints, FACES + 1]  # cup[face] dice show that face
    held: int
    unseen: int
    total: int
    quantity: int  # The standing bid; both are 0 for the opener.
    face: int
    palifico: bool
    can_dudo: bool
    can_calza: bool
    rules: TableRules
    _lowest: Annotated[Ints, FACES + 1]

    def lowest(self, face: int) -> int:
        """The least quantity of `face` that may be bid. It exceeds `total` if none may."""
        return int(self._lowest[_checked(face)])

    def can_bid(self, quantity: int, face: int) -> bool:
        return self.lowest(face) <= quantity <= self.total

    def raises(self) -> list[tuple[int, int]]:
        """Every legal bid as (quantity, face), by quantity and then by face."""
        return [
            (quantity, face)
            for quantity in range(1, self.total + 1)
            for face in range(1, FACES + 1)
            if quantity >= self._lowest[face]
        ]

    def matches(self, face: int) -> int:
        """The dice in the cup that count for a bid on `face`, wild aces included."""
        wild = self.cup[ACES] if moves.aces_count_for(face, self.palifico) else 0
        return int(self.cup[_checked(face)] + wild)

    def p_true(self, quantity: int, face: int) -> float:
        """The chance that at least `quantity` dice match, going by the cup alone."""
        wild = moves.aces_count_for(face, self.palifico)
        return odds.p_at_least(quantity - self.matches(face), self.unseen, wild)

    def p_exact(self, quantity: int, face: int) -> float:
        """The chance that exactly `quantity` dice match, going by the cup alone."""
        wild = moves.aces_count_for(face, self.palifico)
        return odds.p_exactly(quantity - self.matches(face), self.unseen, wild)


class Bid(Struct):
    seat: int
    quantity: int
    face: int


class PastRound(Struct):
    """A finished round, with every cup lifted."""

    palifico: bool
    dice: Annotated[Ints, MAX_SEATS]
    cups: Annotated[Ints, MAX_SEATS, FACES + 1]  # cups[seat, face]
    caller: int
    call: int  # DUDO or CALZA
    count: int  # The dice that matched the last bid.
    _bid_count: int
    _bids: Annotated[list[Bid], moves.MAX_BIDS]

    @property
    def bids(self) -> list[Bid]:
        return self._bids[: self._bid_count]


class FullView(NarrowView):
    """All that a player at the table knows. A bot on this view is called on each of its turns."""

    seat: int
    seats: int
    dice: Annotated[Ints, MAX_SEATS]  # Each seat's dice; play passes to higher seats, and wraps round.
    _memory: Annotated[Floats, MEMORY_SLOTS]
    _memory_is_stale: bool
    _stream: int
    _draws: int
    _bid_count: int
    _bids: Annotated[list[Bid], moves.MAX_BIDS]
    _round_count: int
    _rounds: Annotated[list[PastRound], MAX_ROUNDS]

    @property
    def bids(self) -> list[Bid]:
        """This round's bids, oldest first."""
        return self._bids[: self._bid_count]

    @property
    def history(self) -> list[PastRound]:
        """This game's finished rounds, oldest first."""
        return self._rounds[: self._round_count]

    @property
    def memory(self) -> Floats:
        """The bot's own numbers, which are zero at the start of each game."""
        if self._memory_is_stale:  # Cleared on first use, so that bots without memory don't pay for it.
            self._memory[:] = 0.0
            self._memory_is_stale = False
        return self._memory[:]

    def random(self) -> float:
        """The next number, from 0 up to 1, of this seat's seeded stream."""
        self._draws += 1
        return dice.uniform(self._stream, self._draws)


compile_members(NarrowView, PastRound, FullView)


@inline
def _checked(face: int) -> int:
    if not 1 <= face <= FACES:
        raise ValueError("a face runs from 1 to 6")
    return face


@inline
def show_situation(
    view: Any, rules: Rules, cup: int, unseen: int, standing: int, palifico: bool, calza_allowed: bool
) -> None:
    """Set every field of a narrow view, so that nothing which a bot wrote there survives."""
    held = 0
    for face in range(FACES + 1):
        view.cup[face] = SHOWING[cup, face]
        view._lowest[face] = moves.lowest_raise(rules, standing, face, palifico)
        held += SHOWING[cup, face]
    view.held, view.unseen, view.total = held, unseen, held + unseen
    view.quantity, view.face = moves.quantity_of(standing), moves.face_of(standing)
    view.palifico = palifico
    view.can_dudo = moves.is_legal(rules, moves.DUDO, standing, held + unseen, palifico, calza_allowed)
    view.can_calza = moves.is_legal(rules, moves.CALZA, standing, held + unseen, palifico, calza_allowed)
    shown = view.rules
    shown.dice, shown.calza, shown.palifico, shown.open_on_aces = rules[:4]
    shown.calza_in_palifico, shown.calza_heads_up, shown.palifico_heads_up = rules[4:7]
