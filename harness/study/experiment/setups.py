"""The kinds of table at which a tune is scored."""

from dataclasses import dataclass

from harness.bots.interface import Bot, Strategy
from harness.engine.table import Table
from harness.game.rules import Rules
from harness.study.roster.advice import advise_on_expert

LONE_REFERENCE = "reference-vs-tunes"
LONE_TUNE = "tune-vs-references"
MATCHUPS = LONE_REFERENCE, LONE_TUNE
SETUP_COLUMNS = ["rules", "dice", "players", "seating", "reference"]


@dataclass(frozen=True)
class Setup:
    """One player sits in seat 0 against copies of the other. The score is the lone player's win rate."""

    rules: Rules
    players: int
    seating: str
    reference: Bot

    def table(self, tune: Bot, known: dict[Strategy, str]) -> Table:
        lone, copied = (self.reference, tune) if self.seating == LONE_REFERENCE else (tune, self.reference)
        advise_on_expert([tune], self.rules)  # As a reference it is only a yardstick.
        return Table.of([lone, *[copied] * (self.players - 1)], self.rules, known=known)

    @property
    def columns(self) -> dict[str, object]:
        values = self.rules.name, self.rules.dice, self.players, self.seating, self.reference.name
        return dict(zip(SETUP_COLUMNS, values, strict=True))


def weakness_sign(seating: str) -> int:
    """1 if a higher score means a weaker tune, and -1 if it means a stronger one."""
    return 1 if seating == LONE_REFERENCE else -1
