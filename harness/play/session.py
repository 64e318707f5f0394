"""Playing against bots in a terminal."""

import contextlib
import secrets
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from rich.console import Console
from rich.text import Text

from harness.bots.interface import Bot
from harness.game import moves, state
from harness.game.notation import read_move, spell
from harness.game.objections import lowest_raises, objection
from harness.game.rules import MAX_SEATS, Rules
from harness.game.state import MAX_ROUNDS, PASS
from harness.game.story import Turn
from harness.play.fair_dice import FairDice, sha256
from harness.play.game import FairGame
from harness.play.grid import grid_of, percent
from harness.play.narration import Narrator, seat_names
from harness.play.odds import Odds
from harness.play.opponent import Opponent, try_out
from harness.play.record import record_of
from harness.study.roster.advice import advise_on_expert
from harness.support.errors import BotError, InputError
from harness.support.files import to_json, write_file
from harness.support.text import command_line

_YOU = 0
_QUIT = ("quit", "q", "exit")
_HELP = "Bid as in 'five sixes', '5 6s' or 5x6. Or type dudo (d), calza (c) or quit (q)."


class Session:
    def __init__(
        self,
        bots: Sequence[Bot],
        rules: Rules,
        record: Path | None,
        console: Console,
        *,
        shows_odds: bool = True,
    ) -> None:
        if not 1 <= len(bots) < MAX_SEATS:
            raise InputError(f"you can play 1 to {MAX_SEATS - 1} bots, not {len(bots)}.")
        self._bots, self._rules, self._console = bots, rules, console
        self._shows_odds = shows_odds
        self._narrator = Narrator(rules, seat_names(["You", *(bot.name for bot in bots)]))
        self._server_seed, self._client_seed = secrets.token_hex(32), secrets.token_hex(8)
        self._commitment = sha256(self._server_seed)
        self._path = record or Path("games", f"{datetime.now():%Y-%m-%d-%H%M%S}-{self._commitment[:6]}.json")
        self._moves: list[int] = []

    def run(self) -> None:
        """However the game ends, the server seed is revealed and the record is saved."""
        if self._path.suffix.lower() != ".json" or self._path.exists():
            raise InputError(f"the record needs a new file that ends in .json, which {self._path} is not.")
        write_file(self._path, "")  # Find out now, not after the game, if it cannot be saved.
        self._path.unlink()
        advise_on_expert(self._bots, self._rules)
        for bot in dict.fromkeys(self._bots):
            try_out(bot, self._rules, len(self._bots) + 1)
        try:
            self._say(
                "The SHA-256 of the secret server seed, which fixes the dice with yours:", self._commitment
            )
            self._client_seed = self._ask_seed() or self._client_seed
            self._say(f"Your seed is {self._client_seed}", _HELP)
            self._play(self._new_game())
        except (EOFError, KeyboardInterrupt):
            self._say("\nThe game is abandoned.")
        finally:
            self._finish()

    def _new_game(self) -> FairGame:
        return FairGame(self._rules, len(self._bots) + 1, FairDice(self._server_seed, self._client_seed))

    def _say(self, *lines: str | Text) -> None:
        for line in lines:
            self._console.print(Text(line) if isinstance(line, str) else line)

    def _ask(self, prompt: str) -> str:
        answer = self._console.input(Text(prompt, "bold")).strip()
        if answer.casefold() in _QUIT:
            raise EOFError
        return answer

    def _ask_seed(self) -> str:
        while not (seed := self._ask("Your seed (any text, or Enter to have one made): ")).isprintable():
            self._say("Use printable characters.")
        return seed

    def _play(self, game: FairGame) -> None:
        opponents = {seat: Opponent(bot, seat, game) for seat, bot in enumerate(self._bots, 1)}
        self._say(
            *self._narrator.house_rules(), self._narrator.opening(game.opening_rolls, game.round.opener)
        )
        while game.winner is None:
            round_ = game.round
            if round_.number == MAX_ROUNDS:
                raise BotError(f"the game had not ended after {MAX_ROUNDS} rounds.")
            self._say(*self._narrator.heading(game.story))
            number = round_.number
            while len(game.settled) == number:
                seat, is_out_of_turn = round_.asked, state.is_out_of_turn(round_)
                move = self._ask_move(game) if seat == _YOU else opponents[seat].move()
                self._moves.append(move)
                game.play(move)
                if move == moves.CALZA or not is_out_of_turn:
                    self._say(self._narrator.turn(Turn(seat, move)))
            self._say(*self._narrator.reveal(game.stories[number]))
        self._say(
            Text(
                "\nYou win." if game.winner == _YOU else f"\n{self._narrator.names[game.winner]} wins.",
                "bold",
            )
        )

    def _ask_move(self, game: FairGame) -> int:
        round_, story = game.round, game.story
        cup = story.cups[_YOU]
        situation = cup, state.unseen(round_), round_.standing, round_.palifico, round_.calza_allowed
        odds, your_cup = Odds.of(game.rules, *situation), Text(f"Your cup: {' '.join(map(str, cup))}", "bold")
        if state.is_out_of_turn(round_):
            if self._shows_odds:
                your_cup.append(f" ({spell(round_.standing)} is {percent(odds.exact or 0)} exact)", "dim")
            self._say(your_cup)
            return self._ask_out_of_turn()
        self._console.print("", *[grid_of(odds, whole=False)] * self._shows_odds)
        bids = ", ".join(f"{spell(move)} ({self._narrator.names[seat]})" for seat, move in story.turns)
        self._say(f"Bids: {bids or 'none yet'}", self._narrator.dice_counts(story), your_cup)
        calls = [spell(call) for call in (moves.DUDO, moves.CALZA) if state.allows(game.state, call)]
        while True:
            try:
                move = read_move(self._ask(f"Your move ({', '.join(['bid'] * bool(odds.raises) + calls)}): "))
            except InputError:
                self._say(f"That is not a move. {_HELP}")
            else:
                if not (reason := objection(game.state, move)):
                    return move
                self._say(f"Not allowed: {reason}.")
            lowest = ", ".join(map(spell, lowest_raises(game.state)))
            self._say(f"The lowest raises: {lowest}." if lowest else "No raise is legal, so you must call.")

    def _ask_out_of_turn(self) -> int:
        answer = self._ask("Out of turn you may call calza (c). Anything else passes: ")
        with contextlib.suppress(InputError):
            if read_move(answer) == moves.CALZA:
                return moves.CALZA
        return PASS

    def _finish(self) -> None:
        # The moves are played again, since an interrupt may have left the game half-way through one.
        game = self._new_game()
        for move in self._moves:
            game.play(move)
        try:
            write_file(self._path, to_json(record_of(game, list(self._narrator.names))))
        finally:
            self._say("The server seed was:", self._server_seed)
        self._say("The record is saved. To check the dice and the moves:")
        command = command_line(["perudo", "verify", str(self._path), "--commitment", self._commitment])
        self._console.print(Text(command), soft_wrap=True)  # Unbroken, so that it can be copied.
