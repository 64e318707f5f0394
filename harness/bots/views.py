"""What a bot sees. The view that its function takes decides how the bot is run."""

from typing import Annotated, Any

from harness.game import dice, moves, packed, reasoning
from harness.game.cups import SHOWING
from harness.game.rules import FACES, MAX_SEATS
from harness.game.state import MAX_ROUNDS, Round
from harness.game.switches import Switches
from harness.support.jit import inline
from harness.support.structs import Floats, Ints, Struct, compile_members

MEMORY_SLOTS = 8192


class NarrowView(Struct):
    """The cup and the standing bid. A bot on this view is a lookup, and can be solved exactly."""

    cup: Annotated[Ints, FACES + 1]  # cup[face] dice show that face
    held: int
    unseen: int
    total: int
    quantity: int  # The standing bid; both are 0 for the opener.
    face: int
    palifico: bool
    can_dudo: bool
    can_calza: bool
    rules: Switches
    _lowest: Annotated[Ints, FACES + 1]

    def lowest(self, face: int) -> int:
        """The least quantity of `face` that may be bid. It exceeds `total` if none may."""
        return int(self._lowest[reasoning.checked_face(face)])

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

    def is_wild(self, face: int) -> bool:
        """Whether aces count for a bid on `face`."""
        return moves.aces_count_for(self.rules, face, self.palifico)

    def matches(self, face: int) -> int:
        """The dice in the cup that count for a bid on `face`, wild aces included."""
        return reasoning.count_matches(self.rules, self.cup, face, self.palifico)

    def p_true(self, quantity: int, face: int) -> float:
        """The chance that at least `quantity` dice match, going by the cup alone."""
        return reasoning.p_true(self.rules, self.cup, self.unseen, quantity, face, self.palifico)

    def p_exact(self, quantity: int, face: int) -> float:
        """The chance that exactly `quantity` dice match, going by the cup alone."""
        return reasoning.p_exact(self.rules, self.cup, self.unseen, quantity, face, self.palifico)


class Bid(Struct):
    seat: int
    quantity: int
    face: int


class PastRound(Struct):
    """A finished round, with every cup lifted."""

    palifico: bool
    seats: int
    caller: int
    call: int  # DUDO or CALZA
    count: int  # The dice that matched the last bid.
    _dice: Annotated[Ints, MAX_SEATS]
    _cups: Annotated[Ints, MAX_SEATS, FACES + 1]
    _bid_count: int
    _bids: Annotated[list[Bid], moves.MAX_BIDS]

    @property
    def dice(self) -> Ints:
        return self._dice[: self.seats]

    @property
    def cups(self) -> Ints:
        """[seat, face]"""
        return self._cups[: self.seats]

    @property
    def bids(self) -> list[Bid]:
        return self._bids[: self._bid_count]


class FullView(NarrowView):
    """All that a player at the table knows. A bot on this view is called on each of its turns."""

    seat: int
    seats: int
    _dice: Annotated[Ints, MAX_SEATS]
    _game: int
    _memory_is_stale: bool
    _stream: int
    _draws: int
    _round_count: int
    _rounds_lifted: int  # Those that `_rounds` holds.
    _rounds_told: int  # Those that a program, or plain Python, has taken from here.
    _bid_count: int
    _bids: Annotated[list[Bid], moves.MAX_BIDS]
    _memory: Annotated[Floats, MEMORY_SLOTS]
    _settled: Annotated[list[Round], MAX_ROUNDS]
    _rounds: Annotated[list[PastRound], MAX_ROUNDS]

    @property
    def dice(self) -> Ints:
        """Each seat's dice. Play passes to higher seats, and wraps round."""
        return self._dice[: self.seats]

    @property
    def bids(self) -> list[Bid]:
        """This round's bids, oldest first."""
        return self._bids[: self._bid_count]

    @property
    def history(self) -> list[PastRound]:
        """This game's finished rounds, oldest first."""
        lift_cups(self)  # On demand, so that bots without history don't pay for it.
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
        return dice.compiled_uniform(self._stream, self._draws)


compile_members(NarrowView, PastRound, FullView)


@inline
def show_table(shown: Any, round_: Round, seats: int) -> None:
    """Fill in what a `FullView` and a `PastRound` share."""
    shown.seats, shown._bid_count = seats, round_.bid_count
    for seat in range(MAX_SEATS):
        shown._dice[seat] = packed.get(round_.held, seat)
    for index in range(round_.bid_count):
        bid, move = shown._bids[index], int(round_.bids[index])
        bid.seat, bid.quantity, bid.face = round_.bidders[index], moves.quantity_of(move), moves.face_of(move)


@inline
def lift_cups(view: FullView) -> None:
    """Bring `_rounds` up to date with `_settled`."""
    for number in range(view._rounds_lifted, view._round_count):
        past, round_ = view._rounds[number], view._settled[number]
        past.palifico, past.count = round_.palifico, round_.count
        past.caller, past.call = round_.mover, round_.call
        show_table(past, round_, view.seats)
        for seat in range(view.seats):
            for face in range(FACES + 1):
                past._cups[seat, face] = SHOWING[round_.cups[seat], face]
    view._rounds_lifted = view._round_count
