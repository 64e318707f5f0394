"""Any one game of a match, of a stored cell or of a log, played again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.text import Text

from harness.engine.counts import WINNER
from harness.engine.simulate import MAX_GAMES, play_games
from harness.engine.table import Table, order_of
from harness.game import packed
from harness.game.dice import MAX_SEED
from harness.game.notation import spell
from harness.game.rules import Rules, RulesLike
from harness.game.state import NOBODY, Round
from harness.game.story import Outcome, RoundStory
from harness.play.narration import HIDDEN, Narrator, hides_dice, seat_names
from harness.study.roster.catalog import BotLike, table_of
from harness.support.errors import BotError, InputError
from harness.support.files import StrPath
from harness.support.text import check_range

if TYPE_CHECKING:
    from harness.logs.log import Log, LogLike
    from harness.study.results.opening import Results


@dataclass(frozen=True, repr=False)
class Replay:
    """A whole game. Print it to read it."""

    rules: Rules
    players: list[str]  # Clockwise.
    rounds: list[RoundStory]
    winner: int | None  # A seat. None if the game was abandoned, or a bot stopped it.
    fault: BotError | None = None

    def lines(self) -> Iterator[Text]:
        narrator = Narrator(self.rules, seat_names(self.players))
        yield Text(f"Clockwise, under {self.rules.name} rules: {', '.join(narrator.names)}")
        yield from narrator.house_rules()
        for story in self.rounds:
            yield from narrator.heading(story)
            yield from narrator.turns_with_odds(story)
            yield from narrator.reveal(story)
        yield Text(
            "\nThe game stops here."
            if self.winner is None
            else f"\nThe winner: {narrator.names[self.winner]}.",
            "bold",
        )

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        rounds = [
            {
                "opener": story.opener,
                "palifico": story.palifico,
                "cups": [None if HIDDEN in cup else list(cup) for cup in story.cups],
                "moves": [{"seat": seat, "move": spell(move)} for seat, move in story.turns],
                "outcome": None
                if hides_dice(story)
                else story.outcome and _outcome_dict(self.rules, story.outcome),
            }
            for story in self.rounds
        ]
        return {
            "rules": self.rules.name,
            "dice": self.rules.dice,
            "players": self.players,
            "rounds": rounds,
            "winner": self.winner,
        }

    def __repr__(self) -> str:
        return "\n".join(line.plain for line in self.lines())


def _outcome_dict(rules: Rules, outcome: Outcome) -> dict[str, Any]:
    """Every seat's change is given only under rules where others than `settled_on` can have one."""
    is_shared = rules.calza_reward != "regain" or rules.loss == "bluff"
    everyones = {"changes": list(outcome.changes)} if is_shared else {}
    return {
        "matches": outcome.matches,
        "settled_on": outcome.settled_on,
        "change": outcome.change,
    } | everyones


def replay(
    bots: Iterable[BotLike],
    *,
    game: int = 0,
    seed: int = 0,
    rules: RulesLike | None = None,
    dice: int | None = None,
    seating: str = "all",
    python: bool = False,
) -> Replay:
    """Game number `game`, from 0, of the match with these arguments."""
    game, seed = check_range("game", game, 0, MAX_GAMES - 1), check_range("seed", seed, 0, MAX_SEED)
    return _replay(table_of(bots, rules, dice, seating, python=python), seed, game)


def replay_cell(
    results: "Results | StrPath", cell: int | str, *, stage: str | None = None, game: int = 0
) -> Replay:
    """A game of a stored cell, given by its number or its level. The default stage is the largest."""
    from harness.study.results.opening import Results, load  # pandas is slow to import.
    from harness.study.results.stored import stored_table

    return _replay(
        *stored_table(results if isinstance(results, Results) else load(results), stage, cell, game), game
    )


def replay_log(
    logs: "LogLike", game: int | str | None = None, *, rules: RulesLike | None = None, dice: int | None = None
) -> Replay:
    """A logged game, by its id: by default the first. The other games may be bad."""
    from harness.logs.log import any_games  # pandas is slow to import.

    log = any_games(logs, rules, dice)
    number = 0 if game is None else log.find_game(game)
    if number in log.bad:
        raise InputError(f"{log.fault(number)} {log.advice()}".rstrip())
    return logged_game(log, number)


def logged_game(log: "Log", number: int) -> Replay:
    ((rules, rounds, _),) = log.rounds(np.array([number]))
    players, winner = log.facts.players_of(number), log.facts.games[number].winner
    stories = [_logged_story(round_, len(players)) for round_ in rounds]
    return Replay(rules, players, stories, None if winner == NOBODY else winner)


def _logged_story(round_: Round, seats: int) -> RoundStory:
    story = RoundStory.of(round_, seats)
    cups = tuple(cup or (HIDDEN,) * packed.get(round_.held, seat) for seat, cup in enumerate(story.cups))
    return replace(story, cups=cups, outcome=None if round_.settled_on == NOBODY else story.outcome)


def _replay(table: Table, seed: int, game: int) -> Replay:
    played = play_games(table, seed, range(game, game + 1), logged=True)
    clockwise = table.orders[order_of(game, table.seats, len(table.orders))].tolist()
    return Replay(
        rules=table.rules,
        players=[table.bots[entrant].name for entrant in clockwise],
        rounds=[RoundStory.of(round_, table.seats) for round_ in played.log],
        winner=None if played.fault else clockwise.index(played.outcomes[0, WINNER]),
        fault=played.fault,
    )
