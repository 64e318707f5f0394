"""Moves and cups as people say and type them."""

import re

from harness.game.moves import CALZA, DUDO, bid, face_of, is_bid, quantity_of
from harness.game.rules import FACES, MAX_DICE, MAX_TOTAL
from harness.support.errors import InputError

_SMALL_NUMBERS = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
)  # fmt: skip
_NUMBERS = [*_SMALL_NUMBERS, *(f"twenty-{unit}" for unit in _SMALL_NUMBERS[:9]), "thirty"]
FACE_NAME = dict(enumerate(("ace", "two", "three", "four", "five", "six"), 1))
FACE_PLURAL = {face: name + ("es" if name == "six" else "s") for face, name in FACE_NAME.items()}

_QUANTITY_WORDS = {"a": 1, "an": 1} | {
    spelling: number
    for number, word in enumerate(_NUMBERS, 1)
    for spelling in (str(number), word, word.replace("-", " "))
}
_FACE_WORDS = {"one": 1, "ones": 1} | {
    spelling: face
    for face, name in FACE_NAME.items()
    for spelling in (name, FACE_PLURAL[face], f"{face}", f"{face}s", f"{face}'s")
}
_BID = re.compile(r"(?P<quantity>.+?)(?: ?[x*,\N{MULTIPLICATION SIGN}] ?| )(?P<face>[\w']+)")
CALL_NAME = {DUDO: "dudo", CALZA: "calza"}


def spell(move: int) -> str:
    """A move in words: five sixes, one ace, dudo."""
    quantity, face = quantity_of(move), face_of(move)
    if move in CALL_NAME:
        return CALL_NAME[move]
    if not is_bid(move) or quantity < 1 or face not in FACE_NAME:
        return f"the number {move}"
    amount = _NUMBERS[quantity - 1] if quantity <= MAX_TOTAL else quantity
    return f"{amount} {(FACE_NAME if quantity == 1 else FACE_PLURAL)[face]}"


def read_bid(text: str) -> int:
    words = " ".join(text.casefold().split()).strip("\"'.!")
    # The last space is tried first, since the x of "six" is no multiplication sign.
    quantity, _, face = words.rpartition(" ")
    if (quantity not in _QUANTITY_WORDS or face not in _FACE_WORDS) and (found := _BID.fullmatch(words)):
        quantity, face = found["quantity"], found["face"]
    if quantity not in _QUANTITY_WORDS or face not in _FACE_WORDS:
        raise InputError(
            f"cannot read {text.strip()!r} as a bid. Give a quantity from 1 to {MAX_TOTAL} and a face, "
            "as in 'five sixes', '5 6s' or '5x6'."
        )
    return bid(_QUANTITY_WORDS[quantity], _FACE_WORDS[face])


def read_move(text: str) -> int:
    calls = {spelling: call for call, name in CALL_NAME.items() for spelling in (name, name[0])}
    return calls.get(text.casefold().strip(" \t\r!.")) or read_bid(text)


def read_cup(text: str) -> tuple[int, ...]:
    """The dice in "1,4,4", "1 4 4" or "144"."""
    digits = re.sub(r"[\s,;]", "", text)
    if not re.fullmatch(f"[1-{FACES}]{{1,{MAX_DICE}}}", digits):
        raise InputError(f"a cup is 1 to {MAX_DICE} dice from 1 to {FACES}, as in 1,4,4, not {text!r}.")
    return tuple(sorted(map(int, digits)))
