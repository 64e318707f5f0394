"""How each player of a log fared, and their habits."""

import numpy as np
import pandas as pd

from harness.game.rules import RulesLike
from harness.game.state import NOBODY
from harness.logs.log import Log, LogLike, read_log
from harness.logs.stepping import TABLE_SIZES
from harness.study.audit.habits import count_habits, habits_of
from harness.study.stats.measures import proportion


def players(
    logs: LogLike, *, rules: RulesLike | None = None, dice: int | None = None, skip_bad: bool = False
) -> pd.DataFrame:
    """A row for each player, the busiest first. The arguments are as for `read_log`.

    Wins are counted in `finished` games, and `fair_share` is what equal players would win at those tables.
    """
    log = read_log(logs, rules=rules, dice=dice, skip_bad=skip_bad)
    counts = pd.concat(count_habits(rounds, own, names) for own, rounds, names in log.rounds(log.legal))
    habits = habits_of(counts[counts["player"] != NOBODY]).drop(columns="games")
    frame = _standings(log).merge(habits, on="player").sort_values("games", ascending=False, kind="stable")
    return frame.assign(player=[log.facts.names[name] for name in frame["player"]]).reset_index(drop=True)


def _standings(log: Log) -> pd.DataFrame:
    """Several seats of one name, as a server's bots may have, count as a game each."""
    games, names = log.facts.games[log.legal], log.facts.seated(log.legal)
    game, seat = np.nonzero(names != NOBODY)
    winner = games["winner"][game]
    seats = {
        "player": names[game, seat],
        "games": 1,
        "finished": winner != NOBODY,
        "wins": winner == seat,
        "fair_share": (winner != NOBODY) / TABLE_SIZES[games["order"][game]],
    }
    totals = pd.DataFrame(seats).groupby("player").sum().reset_index()
    finished = totals["finished"].where(totals["finished"] > 0).to_numpy()
    share = totals.pop("fair_share") / finished
    return totals.assign(**proportion(totals["wins"].to_numpy(), finished), fair_share=share)
