"""Checking a record: the commitment, every die, every move and every outcome."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from harness.game import state
from harness.game.notation import read_move
from harness.game.objections import objection
from harness.game.rules import MAX_SEATS, MIN_SEATS, read_rules
from harness.play.fair_dice import FairDice, sha256
from harness.play.game import FairGame
from harness.play.record import RECORD_FORMAT, replay_of
from harness.play.replay import Replay, outcome_dict
from harness.support.documents import Document, Name, Section
from harness.support.errors import PerudoError, reading
from harness.support.files import StrPath, read_document


class _Move(Section):
    seat: int
    move: Annotated[int, BeforeValidator(lambda text: read_move(str(text)))]


class _Outcome(Section):
    matches: int
    settled_on: int
    change: int
    changes: list[int] | None = None


class _Round(Section):
    opener: int
    palifico: bool
    cups: list[list[int]]
    moves: list[_Move]
    outcome: _Outcome | None


class _Record(Document):
    newest_format = RECORD_FORMAT

    format: Literal[1, 2]
    commitment: str
    server_seed: Annotated[str, Field(pattern="^[0-9a-zA-Z]+$")]
    client_seed: Annotated[str, Field(min_length=1)]
    opening_rolls: list[list[int]]
    rules: str
    dice: int
    players: Annotated[list[Name], Field(min_length=MIN_SEATS, max_length=MAX_SEATS)]
    rounds: Annotated[list[_Round], Field(min_length=1)]
    winner: int | None


class _MismatchError(Exception):
    """The place and nature of something that the seeds and the rules do not give."""


def verify(record: StrPath, commitment: str | None = None) -> Replay:
    """The recorded game, if it is sound. `commitment` is the hash that was shown before the first roll."""
    path = Path(record)
    stored = _Record.parse(read_document(path), path)
    with reading(path):
        game = FairGame(
            read_rules(stored.rules, stored.dice),
            len(stored.players),
            FairDice(stored.server_seed, stored.client_seed),
        )
    try:
        _check_seed(stored, commitment)
        _expect("the opening rolls", stored.opening_rolls, game.opening_rolls)
        for number, round_ in enumerate(stored.rounds, 1):
            if number > len(game.stories):
                raise _MismatchError(f"round {number}: the rounds before it leave no such round to play")
            _check_round(game, f"round {number}", round_)
        _expect("the number of rounds", len(stored.rounds), len(game.stories))
        _expect("the winner", stored.winner, game.winner)
    except _MismatchError as error:
        raise PerudoError(f"{path} fails. {error}.") from None
    return replay_of(game, stored.players)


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


def _check_round(game: FairGame, place: str, stored: _Round) -> None:
    dealt = game.story
    _expect(f"{place}, the number of cups", len(stored.cups), game.seats)
    for seat, cup in enumerate(stored.cups):
        _expect(f"{place}, the cup of seat {seat}", cup, list(dealt.cups[seat]))
    _expect(f"{place}, the opener", stored.opener, dealt.opener)
    _expect(f"{place}, palifico", stored.palifico, dealt.palifico)
    for number, turn in enumerate(stored.moves, 1):
        if len(game.settled) == dealt.number:
            raise _MismatchError(f"{place}, move {number} is illegal: the round was over")
        state.pass_until(game.state, turn.seat, turn.move)
        _expect(f"{place}, the seat of move {number}", turn.seat, game.round.asked)
        if reason := objection(game.state, turn.move):
            raise _MismatchError(f"{place}, move {number} is illegal: {reason}")
        game.play(turn.move)
    outcome = game.stories[dealt.number - 1].outcome
    _expect(
        f"{place}, the outcome",
        stored.outcome and stored.outcome.model_dump(exclude_none=True),
        outcome and outcome_dict(game.rules, outcome),
    )
