"""Playing games through a store of counts, so that no game is played twice and a stopped run resumes."""

import functools
import hashlib
import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.bots.identity import lasting_part
from harness.bots.reads import reads_in_play
from harness.engine.batches import Batch, play_batches
from harness.engine.counts import Counts
from harness.engine.exact.solve import solve
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.engine.workers import Workers
from harness.support.compile_cache import SOURCES_HASH
from harness.support.errors import PerudoError
from harness.support.structs import Floats

_SAVE_EVERY_SECONDS = 1
_TELLING_GAMES = 32
_MOST_WITHIN = "SELECT done, counts FROM counts WHERE key = ? AND low >= ? AND high <= ? ORDER BY games DESC"
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS counts (
        key BLOB, low INTEGER, high INTEGER, games INTEGER, done TEXT, counts BLOB,
        PRIMARY KEY (key, low, high)
    );
    CREATE TABLE IF NOT EXISTS solutions (key BLOB PRIMARY KEY, expected BLOB);
"""


class Request(NamedTuple):
    table: Table
    seed: int
    games: range


class _Progress(NamedTuple):
    """Replaced whole, so that an interrupt cannot leave the two at odds."""

    done: list[tuple[int, int]]  # Sorted ranges of games, as (start, stop), that do not touch.
    counts: Counts

    def plus(self, games: range, counts: Counts) -> "_Progress":
        edges = {edge for piece in self.done for edge in piece} ^ {games.start, games.stop}
        return _Progress(_pairs(edges), self.counts + counts)

    def missing(self, games: range) -> list[range]:
        edges = {edge for piece in self.done for edge in piece} ^ {games.start, games.stop}
        return [range(*pair) for pair in _pairs(edges)]


def _pairs(edges: set[int]) -> list[tuple[int, int]]:
    ordered = sorted(edges)
    return list(zip(ordered[::2], ordered[1::2], strict=True))


def _key(table: Table, seed: int | None) -> bytes:
    """Everything that counts depend on.

    A user's bot may depend on more than can be seen, so the key also holds how its first games go.
    """
    identities = (table.identity(entrant) for entrant in range(table.seats))
    bots = [(lasting_part(str(code)), *settings) for code, *settings in identities]
    first_games = None
    if not all(bot.strategy.is_builtin for bot in table.bots):
        played = play_games(table, seed or 0, range(_TELLING_GAMES))
        first_games = str(played.fault) if played.fault else played.outcomes.tolist()
    key = SOURCES_HASH, bots, first_games, table.rules, table.seating, seed
    return hashlib.sha256(repr(key).encode()).digest()[:16]


def _can_be_kept(table: Table) -> bool:
    return not any(bot.strategy.python and reads_in_play(bot.strategy.function) for bot in table.bots)


class Checkpoints:
    def __init__(self, database: sqlite3.Connection, workers: Workers, folder: Path) -> None:
        self._database, self.workers, self.folder = database, workers, folder
        self.engine_version = 1  # The oldest that gives every table so far these counts.
        self.key = functools.cache(_key)
        database.executescript(_SCHEMA)

    def count(self, requests: Sequence[Request], advance: Callable[[int], object]) -> list[Counts]:
        """The counts for each request. `advance` is told of games as they are found or played."""
        self._note_engine(request.table for request in requests)
        progress = [self._load(request) for request in requests]
        advance(sum(each.counts.games for each in progress))
        batches = [
            Batch(owner, table, seed, gap)
            for owner, (table, seed, games) in enumerate(requests)
            for gap in progress[owner].missing(games)
        ]
        unsaved: set[int] = set()
        saved_at = time.monotonic()
        try:
            for owner, games, counts in play_batches(batches, self.workers):
                progress[owner] = progress[owner].plus(games, counts)
                unsaved.add(owner)
                advance(len(games))
                if time.monotonic() > saved_at + _SAVE_EVERY_SECONDS:
                    self._save([(requests[each], progress[each]) for each in unsaved])
                    unsaved, saved_at = set(), time.monotonic()
        finally:
            self._save([(requests[each], progress[each]) for each in unsaved])
        return [each.counts for each in progress]

    def solve(self, table: Table) -> Floats:
        """Each entrant's exact chance to win, then the expected `EVENTS`."""
        self._note_engine([table])
        key = self.key(table, None)
        if found := self._database.execute("SELECT expected FROM solutions WHERE key = ?", (key,)).fetchone():
            return np.frombuffer(zlib.decompress(found[0]))
        expected = solve(table, self.workers, progress=False).expected
        if _can_be_kept(table):
            with self._database:
                row = key, zlib.compress(expected.tobytes())
                self._database.execute("INSERT INTO solutions VALUES (?, ?)", row)
        return expected

    def _note_engine(self, tables: Iterable[Table]) -> None:
        self.engine_version = max([self.engine_version, *(table.engine_version for table in tables)])

    def _load(self, request: Request) -> _Progress:
        """The most that any earlier request played within this one's games."""
        table, seed, games = request
        within = self.key(table, seed), games.start, games.stop
        found = self._database.execute(_MOST_WITHIN, within).fetchone()
        if found is None:
            return _Progress([], Counts.empty(table.seats, len(table.orders)))
        return _Progress(json.loads(found[0]), Counts.from_bytes(zlib.decompress(found[1]), table.seats))

    def _save(self, updates: list[tuple[Request, _Progress]]) -> None:
        rows = (
            (
                self.key(table, seed),
                games.start,
                games.stop,
                counts.games,
                json.dumps(done),
                zlib.compress(counts.to_bytes(), 1),
            )
            for (table, seed, games), (done, counts) in updates
            if _can_be_kept(table)
        )
        with self._database:
            self._database.executemany("REPLACE INTO counts VALUES (?, ?, ?, ?, ?, ?)", rows)


@contextmanager
def open_checkpoints(folder: Path, workers: Workers, *, fresh: bool) -> Iterator[Checkpoints]:
    path = folder / "counts.sqlite"
    for file in [*folder.glob(f"{path.name}*"), *folder.glob("training-*.npz")] if fresh else ():
        file.unlink()
    try:
        with closing(sqlite3.connect(path)) as database:
            yield Checkpoints(database, workers, folder)
    except sqlite3.OperationalError as error:
        raise PerudoError(
            f"cannot save to {folder} ({error}). Make room, and run the same command to resume."
        ) from None
    except (sqlite3.DatabaseError, zlib.error):
        raise PerudoError(f"{path} is damaged. Run again with --fresh.") from None
