"""The line of JSON that shows a full view to a program, and the line that it answers with."""

import functools
import json
from typing import Any

import numpy as np

from harness.bots.interface import Bot
from harness.bots.views import FullView
from harness.game import dice, moves, packed
from harness.game.cups import SHOWING
from harness.game.notation import CALL_NAME
from harness.game.rules import FACES, Rules
from harness.game.state import MAX_ROUNDS, Round
from harness.support.jit import inline, subroutine
from harness.support.structs import Bytes, Ints

PROTOCOL = 1
_ROUND_BYTES = 1024 + 40 * moves.MAX_BIDS  # The most that a round takes, or a line without its rounds.
LONGEST_LINE = (MAX_ROUNDS + 2) * _ROUND_BYTES
_CALLS = {name: call for call, name in CALL_NAME.items()}
_ZERO, _COMMA = b"0,"


def line_start(bot: Bot, rules: Rules) -> Bytes:
    """What all of a bot's lines at one table begin with."""
    params = dict(zip(bot.strategy.params, bot.values, strict=True))
    shared = {"protocol": PROTOCOL, "rules": rules.to_dict(), "params": params}
    return np.frombuffer(json.dumps(shared, separators=(",", ":"))[:-1].encode(), np.uint8)


@functools.lru_cache(maxsize=4096)
def read_answer(line: bytes, draws: int) -> tuple[int, int] | None:
    """The move, and how many of the `draws` random numbers it left unused. None if the line is no answer."""
    try:
        answer, used = json.loads(line), draws
        if isinstance(answer, dict) and "move" in answer:
            answer, used = answer["move"], _whole(answer.get("used", draws), draws)
        if isinstance(answer, str):
            return _CALLS[answer], draws - used
        return moves.bid(_whole(answer["quantity"]), _whole(answer["face"])), draws - used
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None


def _whole(number: Any, most: int = 2**32) -> int:
    if isinstance(number, bool) or not 0 <= int(number) == number <= most:
        raise ValueError
    return int(number)


# Each of these writes to `out` from `at` on, and returns where it ended.


@inline
def _text(out: Bytes, at: int, text: Any) -> int:
    for index in range(len(text)):
        out[at + index] = text[index]
    return at + len(text)


@subroutine
def _number(out: Bytes, at: int, number: int) -> int:
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        out[place], number = _ZERO + number % 10, number // 10
    return end


@inline
def _field(out: Bytes, at: int, key: bytes, number: int) -> int:
    return _number(out, _text(out, at, key), np.int64(number))  # type: ignore[arg-type]


@subroutine
def _flag(out: Bytes, at: int, flag: bool) -> int:
    return _text(out, at, b"true") if flag else _text(out, at, b"false")


@subroutine
def _close_list(out: Bytes, at: int) -> int:
    """Items are written with a comma after each, so the last one's is taken back."""
    return _text(out, at - (out[at - 1] == _COMMA), b"]")


@subroutine
def _fraction(out: Bytes, at: int, fraction: float) -> int:
    """A multiple of 2^-53 below 1, to 18 significant digits, so that it reads back as the same float."""
    at, rest, significant = _text(out, at, b"0."), int(fraction * 2**53), 0
    while significant < 18:
        digit, rest = rest * 10 >> 53, rest * 10 & 2**53 - 1
        out[at], at = _ZERO + digit, at + 1
        significant += 18 if rest == 0 else digit > 0 or significant > 0
    return at


@subroutine
def _cup(out: Bytes, at: int, showing: Ints) -> int:
    at = _text(out, at, b"[")
    for face in range(1, FACES + 1):
        for _ in range(showing[face]):
            out[at], out[at + 1], at = _ZERO + face, _COMMA, at + 2
    return _close_list(out, at)


@subroutine
def _bid(out: Bytes, at: int, seat: int, quantity: int, face: int) -> int:
    at = _field(out, _field(out, at, b'{"seat":', seat), b',"quantity":', quantity)
    return _text(out, _field(out, at, b',"face":', face), b"},")


@subroutine
def _finished(out: Bytes, at: int, round_: Round, seats: int) -> int:
    at = _text(out, _flag(out, _text(out, at, b'{"palifico":'), round_.palifico), b',"dice":[')
    for seat in range(seats):
        at = _text(out, _number(out, at, packed.get(round_.held, seat)), b",")
    at = _text(out, _close_list(out, at), b',"cups":[')
    for seat in range(seats):
        at = _text(out, _cup(out, at, SHOWING[round_.cups[seat]]), b",")
    at = _text(out, _close_list(out, at), b',"bids":[')
    for index in range(round_.bid_count):
        move = round_.bids[index]
        at = _bid(out, at, round_.bidders[index], moves.quantity_of(move), moves.face_of(move))
    at = _field(
        out, _field(out, _close_list(out, at), b',"caller":', round_.mover), b',"count":', round_.count
    )
    if round_.call == moves.DUDO:
        return _text(out, at, b',"call":"dudo"},')
    return _text(out, at, b',"call":"calza"},')


@subroutine
def write_line(
    out: Bytes, at: int, start: Bytes, view: FullView, calza_allowed: bool, game: int, oldest: int, draws: int
) -> int:
    """The rounds that the line tells of, and its `draws` random numbers, are taken from the view."""
    at = _field(out, _field(out, _text(out, at, start), b',"game":', game), b',"oldest_game":', oldest)
    at = _cup(out, _text(out, _field(out, at, b',"seat":', view.seat), b',"cup":'), view.cup[:])
    at = _text(out, _field(out, at, b',"unseen":', view.unseen), b',"standing":')
    if view.quantity:
        at = _field(out, _field(out, at, b'{"quantity":', view.quantity), b',"face":', view.face)
        at = _text(out, at, b"}")
    else:
        at = _text(out, at, b"null")
    at = _flag(out, _text(out, at, b',"palifico":'), view.palifico)
    at = _text(out, _flag(out, _text(out, at, b',"calza_allowed":'), calza_allowed), b',"lowest":[')
    for face in range(FACES + 1):
        at = _text(out, _number(out, at, view._lowest[face] if face else moves.NEVER), b",")
    at = _text(out, _close_list(out, at), b',"dice":[')
    for seat in range(view.seats):
        at = _text(out, _number(out, at, view._dice[seat]), b",")
    at = _text(out, _close_list(out, at), b',"bids":[')
    for index in range(view._bid_count):
        bid = view._bids[index]
        at = _bid(out, at, bid.seat, bid.quantity, bid.face)
    at = _text(out, _close_list(out, at), b',"finished":[')
    for number in range(view._rounds_told, view._round_count):
        at = _finished(out, at, view._settled[number], view.seats)
    at, view._rounds_told = _text(out, _close_list(out, at), b',"random":['), view._round_count
    for _ in range(draws):
        view._draws += 1
        at = _text(out, _fraction(out, at, dice.uniform(view._stream, view._draws)), b",")
    return _text(out, _close_list(out, at), b"}\n")
