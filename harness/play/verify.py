"""Checking a record: read it as any log is read, and derive its dice again from the seeds."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from harness.game.rules import MAX_DICE, MAX_SEATS, MIN_SEATS, read_rules
from harness.logs.facts import Facts
from harness.logs.faults import fault_of
from harness.logs.json_games import JsonGame, add_games
from harness.logs.log import Log
from harness.play.fair_dice import FairDice, sha256
from harness.play.replay import Replay, logged_game
from harness.support.documents import Name
from harness.support.errors import InputError, PerudoError, reading
from harness.support.files import StrPath, read_document


class _Record(JsonGame):
    format: Literal[1, 2]
    commitment: str
    server_seed: Annotated[str, Field(pattern="^[0-9a-zA-Z]+$")]
    client_seed: Annotated[str, Field(min_length=1)]
    opening_rolls: list[list[int]]
    rules: str
    dice: int
    players: Annotated[list[Name], Field(min_length=MIN_SEATS, max_length=MAX_SEATS)]


class _MismatchError(Exception):
    """The place and nature of something that the seeds and the rules do not give."""


def verify(record: StrPath, commitment: str | None = None) -> Replay:
    """The recorded game, if it is sound. `commitment` is the hash that was shown before the first roll."""
    path = Path(record)
    stored = _Record.parse(read_document(path), path)
    with reading(path):
        read_rules(stored.rules, stored.dice)
        if not stored.rounds:
            raise InputError("rounds is empty. Give at least one.")
    try:
        _check_seed(stored, commitment)
        _check_dice(stored)
        return _stepped(stored)
    except _MismatchError as error:
        raise PerudoError(f"{path} fails. {str(error).removesuffix('.')}.") from None


def _expect(place: str, recorded: Any, derived: Any) -> None:
    if recorded != derived:
        raise _MismatchError(
            f"{place}: the record has {recorded}, but the seeds and the rules give {derived}"
        )


def _check_seed(stored: _Record, commitment: str | None) -> None:
    for name, expected in (
        ("its commitment", stored.commitment),
        ("the commitment that you gave", commitment),
    ):
        if expected is not None and expected.strip().lower() != sha256(stored.server_seed):
            raise _MismatchError(f"the server seed does not hash to {name}")


def _check_dice(stored: _Record) -> None:
    """How many dice each cup should hold is left to the rules."""
    dice = FairDice(stored.server_seed, stored.client_seed)
    rolls, opener = dice.roll_for_opening(len(stored.players))
    _expect("the opening rolls", stored.opening_rolls, rolls)
    _expect("round 1, the opener", stored.rounds[0].opener, opener)
    for number, round_ in enumerate(stored.rounds, 1):
        for seat, cup in enumerate(round_.cups):
            held = min(len(cup), MAX_DICE) if isinstance(cup, list) else stored.dice
            _expect(f"round {number}, the cup of seat {seat}", cup, list(dice.cup(number, seat, held)))


def _stepped(stored: _Record) -> Replay:
    """A log may stop anywhere and leave its outcomes out, but a record may not."""
    facts = Facts()
    add_games([(1, stored.model_dump())], facts)
    if len((log := Log(facts)).bad):
        raise _MismatchError(fault_of(facts, 0)[1])
    game = logged_game(log, 0)
    is_cut_short = game.winner is None and game.rounds[-1].outcome is not None
    _expect("the number of rounds", len(stored.rounds), len(game.rounds) + is_cut_short)
    for round_, story in zip(stored.rounds, game.rounds, strict=True):
        if story.outcome and not round_.outcome:
            raise _MismatchError(f"round {story.number}, the outcome: the record has none")
    _expect("the winner", stored.winner, game.winner)
    return game
