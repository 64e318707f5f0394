"""Whose games a fit uses: which to learn from, which to stop by, and which to be measured on."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from harness.bots.network.weights import Weights
from harness.game.rules import Rules
from harness.game.state import PASS
from harness.learn.experience import Examples
from harness.learn.fit_decisions import decisions_in
from harness.logs.log import Log
from harness.logs.stepping import MOVE, TABLE_SIZES
from harness.support.errors import InputError
from harness.support.structs import Ints

FEWEST_GAMES = 10
MOST_DECISIONS = 1_000_000  # Past these, a random sample of the games is learned from.
_ONE_IN = 8  # Of the games are held out, and as many stop the learning.
_MOST_HELD_OUT, _MOST_CHECKED = 2000, 400
_GAMES_AT_ONCE = 500


@dataclass(frozen=True)
class Split:
    """Games by number, in which the `names` move. `rules` and `players` are the commonest table."""

    log: Log
    names: Ints
    learned: Ints
    checked: Ints
    held_out: Ints
    held_out_at_table: Ints
    rules: Rules
    players: int

    @classmethod
    def of(cls, log: Log, players: str | Iterable[str] | None, seed: int) -> Self:
        given = [players] if isinstance(players, str) else list(players or ())
        names = np.unique([log.find_player(name) for name in given] or np.arange(len(log.facts.names)))
        games = np.random.default_rng(seed).permutation(_games_of(log, names))
        if len(games) < FEWEST_GAMES:
            raise InputError(
                f"a fit needs {FEWEST_GAMES} games or more, and these players move in {len(games)}. "
                "Give more logs, or more players."
            )
        logged = log.facts.games[games]
        tables = np.column_stack([logged["rules"], TABLE_SIZES[logged["order"]]])
        kinds, kind, counts = np.unique(tables, axis=0, return_inverse=True, return_counts=True)
        rules, size = kinds[counts.argmax()].tolist()
        at_table = games[kind == counts.argmax()]
        games = np.roll(games, -np.argmax(kind == counts.argmax()))  # So that one at that table is held out.
        share = -(-len(games) // _ONE_IN)
        held_out, checked, learned = np.split(
            games, np.cumsum([min(share, _MOST_HELD_OUT), min(share, _MOST_CHECKED)])
        )
        at_table = np.intersect1d(held_out, at_table)
        return cls(log, names, learned, checked, held_out, at_table, log.facts.rule_sets[rules], size)

    @property
    def digest(self) -> str:
        """Tells one fit from another, and says nothing of the players' names."""
        parts = self.log.facts.facts["value"], self.names, self.learned
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:6]

    def decisions(self, games: Ints, predictor: Any) -> Any:
        return np.concatenate(list(decisions_in(self.log, games, self.names, predictor)))

    def examples(self, games: Ints, weights: Weights) -> tuple[Examples, Ints]:
        """With the game of each."""
        none = self.decisions(games[:1], weights)[:0]
        # Memory is taken only as these fill.
        columns = {
            name: np.empty((MOST_DECISIONS, *none[name].shape[1:]), none[name].dtype)
            for name in ("inputs", "moves", "action", "made", "game")
        }
        count = 0
        for first in range(0, len(games), _GAMES_AT_ONCE):
            some = self.decisions(games[first : first + _GAMES_AT_ONCE], weights)[: MOST_DECISIONS - count]
            for name, column in columns.items():
                column[count : count + len(some)] = some[name]
            if (count := count + len(some)) == MOST_DECISIONS:
                break
        inputs, offered, action, made, game = (column[:count] for column in columns.values())
        return Examples(inputs, offered, action, advantage=np.where(made == PASS, -1, 1)), game


def _games_of(log: Log, names: Ints) -> Ints:
    games, facts = log.facts.games, log.facts.facts
    moves = np.flatnonzero(facts["kind"] == MOVE)
    game = np.searchsorted(games["stop"], moves, "right")
    is_chosen = np.isin(games["names"], names)[game, facts["player"][moves]]
    return np.intersect1d(game[is_chosen], log.legal)
