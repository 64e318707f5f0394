"""What one table's games came to, whether they were sampled or solved."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from harness.engine.table import Table
from harness.study.stats.measures import Sample

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Seat:
    bot: str
    wins: int | None  # None if the answer is exact.
    win_rate: float
    se: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Order:
    """One seat order. Both tuples of figures follow the bots as they were given."""

    clockwise: tuple[int, ...]  # Positions in the list of bots, from 0.
    games: int | None
    win_rates: tuple[float, ...]
    se: tuple[float, ...]


@dataclass(frozen=True)
class Standings:
    rules: str
    dice: int
    seating: str
    engine_version: int
    seats: tuple[Seat, ...]
    orders: tuple[Order, ...]
    pace: dict[str, float]  # Such as `bids_per_round` and `bids_per_round_se`. NaN where nothing was seen.

    @property
    def win_rates(self) -> list[float]:
        return [seat.win_rate for seat in self.seats]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each bot, in the order given."""
        import pandas as pd  # Slow to import, and the commands never need it here.

        return pd.DataFrame(self.to_dict()["seats"])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        content = asdict(
            self, dict_factory=lambda items: {key: value for key, value in items if value is not None}
        )
        pace = content.pop("pace")
        return content | {name: None if math.isnan(value) else value for name, value in pace.items()}

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(float_format="{:.4f}".format)


def standings_of(table: Table, sample: Sample, orders: Iterable[Order]) -> dict[str, Any]:
    """The fields of `Standings`, from a sample of one table."""
    rates = sample.win_rates()
    seats = tuple(
        Seat(
            bot=bot.name,
            wins=None if sample.is_exact else int(sample.wins[0, entrant].sum()),
            **{column: float(values[0, entrant]) for column, values in rates.items()},
        )
        for entrant, bot in enumerate(table.bots)
    )
    return {
        "rules": table.rules.name,
        "dice": table.rules.dice,
        "seating": table.seating,
        "engine_version": table.engine_version,
        "seats": seats,
        "orders": tuple(sorted(orders, key=lambda order: order.clockwise)),
        "pace": {name: float(values[0]) for name, values in sample.pace().items()},
    }
