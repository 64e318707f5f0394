"""Asking a bot for its move from compiled code, and keeping a narrow bot's answers in a lookup."""

from typing import Annotated, Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from harness.bots.interface import MAX_PARAMS
from harness.bots.showing import show_situation
from harness.bots.views import NarrowView
from harness.game import moves
from harness.game.cups import CUPS, HELD
from harness.game.rules import FACES, MAX_SEATS, Rules
from harness.game.switches import Switches
from harness.support.jit import inline, kernel, subroutine
from harness.support.structs import Bytes, Ints, Struct

UNKNOWN = 0  # In a lookup: not asked yet. From a bot: no legal answer.
UNANSWERED = -(2**63)

# How a kernel ended.
FINISHED, BAD_ANSWER, ENDLESS, WAITING, LOG_FULL = range(5)

_MOST_ASKED_AGAIN, _FEWEST_ASKED_AGAIN = 1024, 64


class Player(Struct):
    """A bot as the kernels see it."""

    params: Annotated[Ints, MAX_PARAMS]  # First, because the bot is handed this struct's address.
    address: int  # Of its C function. 0 for a player who answers between runs of the kernel.
    data: int  # The address of what the bot carries, if anything.
    is_narrow: bool
    is_doubted: bool  # Whether its lookup's entries are to be asked for again.
    is_python: bool
    view_index: int  # Which of a game's full views is its own, or -1.
    lookup_start: int
    bluff: float
    blunder: float


class Question(Struct):
    """The latest one put to a bot, for explaining a fault or noticing that no answer comes."""

    number: int
    game: int
    slot: int
    entrant: int
    answer: int
    narrow_view: NarrowView


class Entry(Struct):
    entrant: int
    situation: int
    standing: int


class Seated(Struct):
    """A table as the kernels see it."""

    rules: Switches
    seats: int
    bid_stride: int
    players: Annotated[list[Player], MAX_SEATS]
    question: Question
    doubted_count: int
    doubted: Annotated[list[Entry], _MOST_ASKED_AGAIN]  # A ring of the latest entries to ask for again.


@intrinsic
def _call(_typing_context: Any, address: Any, view: Any, player: Any, data: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address, view, player, data = arguments
        function = ir.FunctionType(ir.IntType(64), [view.type, player.type, view.type])
        pointers = [view, player, builder.inttoptr(data, view.type)]
        return builder.call(builder.inttoptr(address, function.as_pointer()), pointers)

    return types.int64(address, view, player, data), emit


@inline
def ask(seated: Seated, entrant: int, view: Any) -> int:
    question, player = seated.question, seated.players[entrant]
    question.number, question.entrant, question.answer = question.number + 1, entrant, UNANSWERED
    question.answer = _call(player.address, view, player, player.data)
    return question.answer


# A lookup is indexed [standing bid, unseen, palifico, calza allowed, cup]. Few bids are common and all
# cups are, so the entries that matter lie close together and stay in the processor's cache.


@inline
def situation(cup: int, unseen: int, palifico: bool, calza_allowed: bool) -> int:
    return (4 * unseen + 2 * palifico + calza_allowed) * CUPS + cup


def bid_stride(rules: Rules, seats: int) -> int:
    return situation(0, (seats - 1) * rules.dice + 1, False, False)


def lookup_size(rules: Rules, seats: int) -> int:
    return (moves.bid(seats * rules.dice, FACES) + 1) * bid_stride(rules, seats)


@inline
def _place(seated: Seated, entrant: int, situation: int, standing: int) -> int:
    return seated.players[entrant].lookup_start + standing * seated.bid_stride + situation


@subroutine
def _ask_narrowly(seated: Seated, entrant: int, situation: int, standing: int) -> int:
    setting, cup = divmod(situation, CUPS)
    unseen, palifico, calza_allowed = setting >> 2, bool(setting & 2), bool(setting & 1)
    show_situation(seated.question.narrow_view, seated.rules, cup, unseen, standing, palifico, calza_allowed)
    move, held = ask(seated, entrant, seated.question.narrow_view), HELD[cup]
    is_legal = moves.is_legal(seated.rules, move, standing, held, held + unseen, palifico, calza_allowed)
    return move if is_legal else UNKNOWN


@subroutine
def fill_lookup(seated: Seated, lookups: Bytes, entrant: int, situation: int, standing: int) -> int:
    """Ask for a move that a lookup lacks, and keep it. UNKNOWN if the bot gives no legal one."""
    move = _ask_narrowly(seated, entrant, situation, standing)
    lookups[_place(seated, entrant, situation, standing)] = move
    if seated.players[entrant].is_doubted and move != UNKNOWN:
        entry = seated.doubted[seated.doubted_count % _MOST_ASKED_AGAIN]
        entry.entrant, entry.situation, entry.standing = entrant, situation, standing
        seated.doubted_count += 1
    return move


@inline
def look_up(seated: Seated, lookups: Bytes, entrant: int, situation: int, standing: int) -> int:
    move = int(lookups[_place(seated, entrant, situation, standing)])
    return fill_lookup(seated, lookups, entrant, situation, standing) if move == UNKNOWN else move


@kernel
def answers_vary(seated: Seated, lookups: Bytes) -> bool:
    """Ask for the doubted entries again, backwards, and stop at the first answer that has changed."""
    entries = min(seated.doubted_count, _MOST_ASKED_AGAIN)
    for index in range(max(entries, _FEWEST_ASKED_AGAIN), 0, -1):
        entry = seated.doubted[index % entries]
        before = lookups[_place(seated, entry.entrant, entry.situation, entry.standing)]
        if _ask_narrowly(seated, entry.entrant, entry.situation, entry.standing) != before:
            return True
    return False
