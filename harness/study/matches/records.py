"""Streaming a match's games and rounds to parquet."""

import itertools
import operator
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from harness.engine.counts import EVENTS, TALLY, WINNER, Counts, events_in
from harness.engine.simulate import Played, play_games
from harness.engine.table import ENGINE_VERSION, Table, opener_of, order_of
from harness.engine.workers import Workers
from harness.game import moves, packed
from harness.game.cups import CUP_DICE
from harness.game.notation import CALL_NAME
from harness.study.formats.parquet import read_label, with_label
from harness.support.errors import InputError
from harness.support.files import replacing

RECORDS_FORMAT = 1
_NAMES = ("games", "rounds")
_GAMES_A_BATCH = 512
_BATCHES_A_ROW_GROUP = 24
_CUP_DIGITS = np.array([int("".join(map(str, dice)) or 0) for dice in CUP_DICE], np.int32)


class _Piece(NamedTuple):
    start: int
    counts: Counts
    tables: tuple[pa.Table, pa.Table]


def play_recorded(table: Table, seed: int, games: int, folder: Path, workers: Workers) -> Iterator[Counts]:
    """Play the games, and yield their counts in pieces. The files appear once all have been played."""
    label = {
        "format": RECORDS_FORMAT,
        "kind": "records",
        "engine_version": ENGINE_VERSION,
        "bots": [bot.spec for bot in table.bots],
        "rules": table.rules.name,
        "dice": table.rules.dice,
        "seating": table.seating,
        "seed": seed,
    }
    paths = [folder / f"{name}.parquet" for name in _NAMES]
    for path in filter(Path.exists, paths):
        if read_label(path, RECORDS_FORMAT) != label:
            raise InputError(f"{path} holds another match's records. Choose another folder, or remove it.")
    batches = (range(start, min(start + _GAMES_A_BATCH, games)) for start in range(0, games, _GAMES_A_BATCH))
    with ExitStack() as files:
        drafts = [files.enter_context(replacing(path)) for path in paths]
        writers = [
            files.enter_context(
                pq.ParquetWriter(draft, with_label(rows, label).schema, write_statistics=["game"])
            )
            for draft, rows in zip(drafts, _record(table, seed, range(1)).tables, strict=True)
        ]
        # One row group is played while the last is written, so a slow disk cannot make games pile up.
        unwritten: list[_Piece] = []
        while (group := list(itertools.islice(batches, _BATCHES_A_ROW_GROUP))) or unwritten:
            tasks = [(_write, writers, unwritten), *((_record, table, seed, batch) for batch in group)]
            unwritten = sorted(filter(None, workers.map(operator.call, tasks)), key=lambda piece: piece.start)
            yield from (piece.counts for piece in unwritten)


def _write(writers: list[pq.ParquetWriter], pieces: list[_Piece]) -> None:
    for file, writer in enumerate(writers if pieces else ()):
        writer.write_table(pa.concat_tables(piece.tables[file] for piece in pieces))


def _record(table: Table, seed: int, games: range) -> _Piece:
    played = play_games(table, seed, games, logged=True)
    if played.fault:
        raise played.fault
    counts = Counts.of_outcomes(played.outcomes, games.start, table.seats, len(table.orders))
    return _Piece(games.start, counts, (_games(table, games, played), _rounds(table, played)))


def _small(columns: dict[str, Any], dtype: type) -> dict[str, Any]:
    return {name: values.astype(dtype) for name, values in columns.items()}


def _games(table: Table, games: range, played: Played) -> pa.Table:
    """Players are numbered as the bots were given, in both files."""
    game: Any = np.arange(games.start, games.stop)
    tally: Any = played.outcomes[:, TALLY]
    order = table.orders[order_of(game, table.seats, len(table.orders))]
    players = {
        "winner": played.outcomes[:, WINNER],
        "opener": order[np.arange(len(game)), opener_of(game, table.seats)],
        **{f"seat_{player}": seat for player, seat in enumerate(np.argsort(order).T)},
    }
    events = {name: events_in(tally, event) for event, name in enumerate(EVENTS)}
    return pa.table({"game": game, **_small(players, np.int8), **_small(events, np.int32)})


def _rounds(table: Table, played: Played) -> pa.Table:
    log: Any = played.log
    rows = np.arange(len(log))
    orders = order_of(log["game"], table.seats, len(table.orders))
    player_in, seat_of = table.orders[orders], np.argsort(table.orders)[orders]
    seats = {
        "opener": log["opener"],
        "bidder": log["bidders"][rows, log["bid_count"] - 1],
        "caller": log["mover"],
        "settled_on": log["settled_on"],
    }
    figures = {
        "quantity": moves.quantity_of(log["standing"]),
        "face": moves.face_of(log["standing"]),
        "count": log["count"],
        "change": log["change"],
        **{f"dice_{player}": packed.get(log["held"], seat) for player, seat in enumerate(seat_of.T)},
    }
    calls = pa.DictionaryArray.from_arrays(
        (log["call"] - moves.DUDO).astype(np.int8), list(CALL_NAME.values())
    )
    return pa.table(
        {
            "game": log["game"].copy(),
            **_small({"round": log["number"] + 1, "bids": log["bid_count"]}, np.int16),
            "palifico": log["palifico"].copy(),
            "call": calls,
            **_small({name: player_in[rows, seat] for name, seat in seats.items()} | figures, np.int8),
            **{
                f"cup_{player}": _CUP_DIGITS[log["cups"][rows, seat]] for player, seat in enumerate(seat_of.T)
            },
        }
    )
