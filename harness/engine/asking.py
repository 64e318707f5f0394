"""Asking a bot for its move, and remembering a narrow bot's answers in a lookup table."""

from typing import Annotated, Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from harness.bots.interface import MAX_PARAMS
from harness.bots.views import NarrowView, show_situation
from harness.game import moves
from harness.game.cups import CUPS
from harness.game.rules import Rules
from harness.support.jit import inline, subroutine
from harness.support.structs import Bytes, Ints, Struct

UNKNOWN = 0  # In a lookup table: not asked yet. From a bot: no legal answer.

# How a kernel ended.
FINISHED, BAD_ANSWER, ENDLESS = range(3)


class Player(Struct):
    """A bot as the kernels see it."""

    params: Annotated[Ints, MAX_PARAMS]  # First, because the bot is handed this struct's address.
    address: int
    is_narrow: bool
    table_start: int
    bluff: float
    blunder: float


class Desk(Struct):
    """The latest question put to a bot, for explaining a fault or noticing that no answer comes."""

    game: int
    entrant: int
    questions: int
    answer: int
    narrow_view: NarrowView


@intrinsic
def _call(_typing_context: Any, address: Any, view: Any, player: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address, *pointers = arguments
        function = ir.FunctionType(ir.IntType(64), [pointer.type for pointer in pointers])
        return builder.call(builder.inttoptr(address, function.as_pointer()), pointers)

    return types.int64(address, view, player), emit


@inline
def ask(desk: Desk, players: list[Player], entrant: int, view: Any) -> int:
    desk.entrant = entrant
    desk.questions += 1
    desk.answer = _call(players[entrant].address, view, players[entrant])
    return desk.answer


# A lookup table is indexed [standing bid, unseen, palifico, calza allowed, cup]. Few bids are common and
# all cups are, so the entries that matter lie close together and stay in the processor's cache.


@inline
def situation(cup: int, unseen: int, palifico: bool, calza_allowed: bool) -> int:
    return (4 * unseen + 2 * palifico + calza_allowed) * CUPS + cup


@inline
def bid_stride(rules: Rules, seats: int) -> int:
    return situation(0, (seats - 1) * rules.dice + 1, False, False)


def table_size(rules: Rules, seats: int) -> int:
    return (moves.bid(seats * rules.dice, 6) + 1) * bid_stride(rules, seats)


@subroutine
def learn(
    rules: Rules, desk: Desk, players: list[Player], entrant: int, situation: int, standing: int
) -> int:
    """A narrow bot's move in a situation that its table lacks, or UNKNOWN if it gives no legal one."""
    setting, cup = divmod(situation, CUPS)
    unseen, palifico, calza_allowed = setting >> 2, bool(setting & 2), bool(setting & 1)
    show_situation(desk.narrow_view, rules, cup, unseen, standing, palifico, calza_allowed)
    total = desk.narrow_view.total
    move = ask(desk, players, entrant, desk.narrow_view)
    return move if moves.is_legal(rules, move, standing, total, palifico, calza_allowed) else UNKNOWN


@inline
def look_up(
    rules: Rules,
    desk: Desk,
    players: list[Player],
    tables: Bytes,
    entrant: int,
    situation: int,
    standing: int,
) -> int:
    index = players[entrant].table_start + standing * bid_stride(rules, len(players)) + situation
    if tables[index] == UNKNOWN:
        tables[index] = learn(rules, desk, players, entrant, situation, standing)
    return int(tables[index])
