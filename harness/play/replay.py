"""Any one game of a match or of a stored cell, played again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rich.text import Text

from harness.engine.counts import WINNER
from harness.engine.simulate import MAX_GAMES, play_games
from harness.engine.table import Table, order_of
from harness.game.dice import MAX_SEED
from harness.game.notation import spell
from harness.game.rules import Rules, RulesLike
from harness.game.story import Outcome, RoundStory
from harness.play.narration import Narrator, seat_names
from harness.study.roster.catalog import BotLike, table_of
from harness.support.errors import BotError
from harness.support.files import StrPath
from harness.support.text import check_range

if TYPE_CHECKING:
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
                "cups": [list(cup) for cup in story.cups],
                "moves": [{"seat": seat, "move": spell(move)} for seat, move in story.turns],
                "outcome": story.outcome and outcome_dict(self.rules, story.outcome),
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


def outcome_dict(rules: Rules, outcome: Outcome) -> dict[str, Any]:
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
