"""How like the players a fitted network is, on games that it never saw."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from harness.bots.interface import Bot
from harness.bots.threshold import threshold
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.game import moves, packed
from harness.game.rules import MAX_SEATS, Rules
from harness.game.state import PASS
from harness.learn.fit_games import Split
from harness.study.audit.habits import count_habits, habits_of
from harness.study.roster.catalog import get_bot
from harness.study.stats.measures import ratio
from harness.support.structs import Floats

PLAYERS = "Players"
_GAMES_FOR_THRESHOLDS = 200
_GAMES_FOR_HABITS = 1000
_SWEEPS = (0.05, 20), (0.05, 20), (0.01, 5)  # Each is a step, and how many are tried either way.
_LEAST_CHANCE = 1e-9


def best_threshold(split: Split) -> Bot:
    """The threshold bot that makes most of the players' moves, in games that are not held out."""
    games, values = split.learned[:_GAMES_FOR_THRESHOLDS], np.array(threshold.values)

    def hits(place: int, value: float) -> tuple[int, float]:
        tried = np.where(np.arange(len(values)) == place, value, values)
        decisions = split.decisions(games, tried)
        return (decisions["predicted"] == decisions["made"]).sum(), -abs(value - values[place])

    # Each parameter rules one kind of move, so they barely interact, and a few sweeps settle them.
    for step, reach in _SWEEPS:
        for place in range(len(values)):
            nearby = (values[place] + step * np.arange(-reach, reach + 1)).clip(0, 1).round(2)
            values[place] = max((hits(place, value), value) for value in np.unique(nearby))[1]
    settings = dict(zip(threshold.strategy.params, values.tolist(), strict=True))
    return get_bot("threshold:" + ",".join(f"{key}={value:g}" for key, value in settings.items()))


def predictions_of(split: Split, bots: Iterable[Bot]) -> pd.DataFrame:
    """Passes out of turn are no moves, and are left out."""
    rows = []
    for bot in bots:
        is_network = bot.strategy.data is not None
        found = split.decisions(split.held_out, bot.strategy.data if is_network else np.array(bot.values))
        found = found[found["made"] != PASS]
        made, predicted = found["made"], found["predicted"]
        scores = {
            "same_move": predicted == made,
            "same_kind": predicted.clip(max=moves.CALZA + 1) == made.clip(max=moves.CALZA + 1),
        }
        if is_network:
            scores["bits"] = -np.log2(found["chance"].clip(_LEAST_CHANCE))
            scores["not_offered"] = found["moves"][np.arange(len(found)), found["action"]] != made
        row: dict[str, Any] = {"bot": bot.name, "moves": len(found)}
        for name, values in scores.items():
            row[name], row[f"{name}_se"] = _mean_by_game(values, found["game"])
        rows.append(row)
    return pd.DataFrame(rows)


def _mean_by_game(values: Floats, games: Any) -> tuple[float, float]:
    """With one more value's worth of scatter, so that a few that agree do not pass for exact."""
    mean, se = ratio(np.bincount(games, values), np.bincount(games))
    return float(mean), float(np.hypot(se, 1 / max(len(values), 1)))


def habits_beside(split: Split, fitted: Bot, company: list[Bot], seed: int) -> pd.DataFrame:
    """At the commonest table: the players' in their held-out games, and the network's in like company."""
    _, logged, names = zip(*split.log.rounds(split.held_out_at_table), strict=True)
    copies = split.players - len(company)
    table = Table.of([fitted] * copies + company, split.rules)
    played = play_games(table, seed, range(_GAMES_FOR_HABITS), logged=True)
    rows = {
        PLAYERS: _habits(np.concatenate(logged), split.rules, np.isin(np.concatenate(names), split.names)),
        fitted.name: _habits(played.log, split.rules, np.arange(MAX_SEATS) < copies),
    }
    return pd.DataFrame({"players": split.players, "level": level} | row for level, row in rows.items())


def _habits(rounds: Any, rules: Rules, is_chosen: Any) -> dict[str, Any]:
    (row,) = habits_of(count_habits(rounds, rules, is_chosen).query("player")).to_dict("records")
    held: Any = packed.get(rounds["held"][:, None], np.arange(MAX_SEATS))  # type: ignore[arg-type]
    sat = rounds[(is_chosen & (held > 0)).any(axis=1) & (rounds["call"] != 0)]
    bids, se = _mean_by_game(sat["bid_count"], sat["game"])
    habits = {str(name): value for name, value in row.items() if name != "player"}
    return habits | {"bids_per_round": bids, "bids_per_round_se": se}
