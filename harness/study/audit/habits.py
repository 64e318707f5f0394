"""The habits that a player would notice, read from the rounds of any games."""

from typing import Any

import numpy as np
import pandas as pd

from harness.game import moves, packed
from harness.game.cups import SHOWING
from harness.game.rules import ACES, FACES, Rules
from harness.game.state import Round
from harness.game.switches import switches_of
from harness.support.structs import Ints

# Each habit is one count over another.
HABITS = {
    "lost_share_of_calls": ("lost_calls", "calls"),
    "bluff_share_of_bids": ("bluffs", "free_bids"),
    "calza_share_of_calls": ("calzas", "calls"),
    "one_bid_share_of_rounds": ("one_bid_rounds", "rounds"),
    "rounds_per_game": ("game_rounds", "games"),
}


def count_habits(log: list[Round], rules: Rules, players: Ints) -> pd.DataFrame:
    """The counts behind `HABITS`, with a row for each `game` and `player`. A log holds whole games.

    `players[round, seat]` numbers whoever sat there, and one row serves for all rounds. Copies of a bot can
    share a number. A round that was abandoned before its call counts only for its bids.
    """
    rounds: Any = log
    players = np.broadcast_to(players, (len(rounds), np.shape(players)[-1]))
    seats: Any = np.arange(players.shape[1])
    matches, is_called = _matches(rules), rounds["call"] != 0
    palifico = rounds["palifico"].astype(int)
    held: Any = packed.get(rounds["held"][:, None], seats)

    calls = is_called[:, None] & (rounds["mover"][:, None] == seats)
    is_calza = (rounds["call"] == moves.CALZA)[:, None]
    face: Any = moves.face_of(rounds["standing"])
    quantity: Any = moves.quantity_of(rounds["standing"])
    needed = quantity[:, None] - matches[palifico[:, None], rounds["cups"][:, seats], face[:, None]]
    unseen = held.sum(axis=1, keepdims=True) - held
    is_lost = np.where(is_calza, (needed < 0) | (needed > unseen), needed <= 0)

    # In palifico the face is rarely the bidder's choice, so those bids are left out.
    free_bids = rounds["bid_count"] * (1 - palifico)
    row, turn = np.nonzero(np.arange(free_bids.max(initial=0)) < free_bids[:, None])
    bidder = rounds["bidders"][row, turn]
    is_bluff = matches[0, rounds["cups"][row, bidder], moves.face_of(rounds["bids"][row, turn])] == 0
    place, sat = row * len(seats) + bidder, (held > 0) & is_called[:, None]

    counts = {
        "game": np.repeat(rounds["game"], len(seats)),
        "player": players,
        "calls": calls,
        "lost_calls": calls & is_lost,
        "calzas": calls & is_calza,
        "free_bids": np.bincount(place, minlength=players.size),
        "bluffs": np.bincount(place[is_bluff], minlength=players.size),
        "rounds": sat,
        "one_bid_rounds": sat & (rounds["bid_count"] == 1)[:, None],
    }
    by_seat = pd.DataFrame({name: values.ravel() for name, values in counts.items()})[held.ravel() > 0]
    by_game: pd.DataFrame = by_seat.groupby(["game", "player"], as_index=False).sum()
    lengths = pd.Series(is_called).groupby(rounds["game"]).sum()
    return by_game.assign(game_rounds=by_game["game"].map(lengths), games=1)


def habits_of(counts: pd.DataFrame) -> pd.DataFrame:
    """A row for each `player`: its `games`, each of `HABITS`, and its error under that name and `_se`.

    Rows that share a `game` are taken to share their luck.
    """
    games = counts.groupby(["player", "game"]).sum()
    totals = games.groupby("player").sum()
    columns = {"games": totals["games"]}
    for name, (above, below) in HABITS.items():
        # As `measures.ratio`, for every player at once: a log can have very many.
        value = totals[above] / totals[below]
        misses = games[above] - games[below].mul(value, level="player")
        scatter, blocks = (misses**2).groupby("player").sum(), (games[below] > 0).groupby("player").sum()
        # One more event's worth of scatter, so that a habit that was never seen does not pass for exact.
        se = (scatter * blocks / (blocks - 1).where(blocks > 1) + 1) ** 0.5 / totals[below]
        columns |= {name: value, f"{name}_se": se}
    return pd.DataFrame(columns).reset_index()


def _matches(rules: Rules) -> Ints:
    """[palifico, cup, face]: the dice that count for a bid on the face."""
    is_wild = [
        [moves.aces_count_for(switches_of(rules), face, palifico) for face in range(FACES + 1)]
        for palifico in (False, True)
    ]
    return np.asarray(SHOWING + np.array(is_wild)[:, None, :] * SHOWING[:, [ACES]])
