"""Streaming a match's games, rounds and moves to parquet."""

import itertools
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from harness.engine.counts import Counts
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.engine.workers import Workers
from harness.study.formats.parquet import read_label, with_label
from harness.study.matches.record_rows import game_rows, move_rows, round_rows
from harness.support.errors import BotError, InputError
from harness.support.files import replacing

RECORDS_FORMAT = 2
_NAMES = ("games", "rounds", "moves")
_GAMES_A_BATCH = 512
_BATCHES_A_ROW_GROUP = 24


class _Piece(NamedTuple):
    """Finished games, and the fault that stopped the next, if any."""

    games: range
    counts: Counts
    rows: dict[str, pa.Table]  # By file.
    fault: BotError | None


def play_recorded(
    table: Table, seed: int, games: int, folder: Path, workers: Workers, *, force: bool
) -> Generator[Counts]:
    """Play the games, and yield their counts in pieces. If they are stopped, the finished ones are kept."""
    label = _label(table, seed)
    recorded_before = 0 if force else _games_recorded(folder, label, games)
    batches = (range(start, min(start + _GAMES_A_BATCH, games)) for start in range(0, games, _GAMES_A_BATCH))
    early: dict[int, _Piece] = {}
    recorder, fault = _Recorder(folder, label), None
    tasks = ((table, seed, batch) for batch in itertools.takewhile(lambda _: not fault, batches))
    try:
        for piece in workers.map(_record, tasks):
            early[piece.games.start] = piece
            while recorder.games in early and not fault:
                recorder.add(piece := early.pop(recorder.games))
                fault = piece.fault
                yield piece.counts
        if fault:
            raise fault
    finally:
        recorder.close(keep=recorder.games >= max(recorded_before, 1))


def _label(table: Table, seed: int) -> dict[str, Any]:
    own = [
        mark for bot, mark in zip(table.bots, table.fingerprints, strict=True) if mark != bot.strategy.name
    ]
    return {
        "format": RECORDS_FORMAT,
        "kind": "records",
        "engine_version": table.engine_version,
        "bots": [bot.spec for bot in table.bots],
        "rules": table.rules.name,
        "dice": table.rules.dice,
        "seating": table.seating,
        "seed": seed,
    } | ({"code": own} if own else {})


def _games_recorded(folder: Path, label: dict[str, Any], games: int) -> int:
    """Records may be replaced only by the same games, and perhaps more."""
    advice = "Choose another folder, or give --force."
    for path in filter(Path.exists, (folder / f"{name}.parquet" for name in _NAMES)):
        try:
            is_same = read_label(path, RECORDS_FORMAT) | {"format": RECORDS_FORMAT} == label
        except InputError:
            is_same = False
        if not is_same:
            raise InputError(f"{path} holds another match's records, or something else. {advice}")
    path = folder / "games.parquet"
    if (recorded := pq.read_metadata(path).num_rows if path.exists() else 0) > games:
        raise InputError(f"{folder} holds {recorded:,} games of this match, and some would be lost. {advice}")
    return int(recorded)


class _DiscardedError(Exception):
    """Leaves the drafts unused."""


class _Recorder:
    """Writes on a thread of its own, which overlaps with play, and which Ctrl-C cannot stop half-way."""

    def __init__(self, folder: Path, label: dict[str, Any]) -> None:
        self.games = 0
        self._files, self._label = ExitStack(), label
        self._drafts = {
            name: self._files.enter_context(replacing(folder / f"{name}.parquet")) for name in _NAMES
        }
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._unwritten: list[_Piece] = []
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] = self._thread.submit(self._write, [])

    def add(self, piece: _Piece) -> None:
        self._unwritten.append(piece)
        self.games = piece.games.stop
        if len(self._unwritten) == _BATCHES_A_ROW_GROUP:
            self._flush()

    def close(self, *, keep: bool) -> None:
        with suppress(_DiscardedError), self._files, self._thread:
            if not keep:
                raise _DiscardedError
            self._flush()
            self._writing.result()

    def _flush(self) -> None:
        self._writing.result()  # So that a slow disk cannot make games pile up.
        pieces, self._unwritten = self._unwritten, []
        self._writing = self._thread.submit(self._write, pieces)

    def _write(self, pieces: list[_Piece]) -> None:
        for name, draft in self._drafts.items() if pieces else ():
            rows = with_label(pa.concat_tables(piece.rows[name] for piece in pieces), self._label)
            if name not in self._writers:
                writer = pq.ParquetWriter(draft, rows.schema, write_statistics=["game"])
                self._writers[name] = self._files.enter_context(writer)
            self._writers[name].write_table(rows)


def _record(table: Table, seed: int, games: range) -> _Piece:
    played = play_games(table, seed, games, logged=True)
    games, outcomes = games[: played.finished], played.outcomes[: played.finished]
    counts = Counts.of_outcomes(outcomes, games.start, table.seats, len(table.orders))
    log: Any = played.log
    log = log[: np.searchsorted(log["game"], games.stop)]
    rows = {
        "games": game_rows(table, games, outcomes),
        "rounds": round_rows(table, log),
        "moves": move_rows(table, log),
    }
    return _Piece(games, counts, rows, played.fault)
