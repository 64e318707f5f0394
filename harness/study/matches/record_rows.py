"""The rows of a match's records. Players are numbered as the bots were given."""

from typing import Any

import numpy as np
import pyarrow as pa

from harness.engine.counts import EVENTS, TALLY, WINNER, events_in
from harness.engine.table import Table, opener_of, order_of
from harness.game import moves, packed
from harness.game.cups import CUP_DICE
from harness.game.notation import CALL_NAME, spell
from harness.support.structs import Ints

_CUP_DIGITS = np.array([int("".join(map(str, dice)) or 0) for dice in CUP_DICE], np.int32)
_MOVE_WORDS = pa.array([spell(move) for move in range(moves.MOVE_CODES)])


def _small(columns: dict[str, Any], dtype: type) -> dict[str, Any]:
    return {name: values.astype(dtype) for name, values in columns.items()}


def game_rows(table: Table, games: range, outcomes: Ints) -> pa.Table:
    game: Any = np.arange(games.start, games.stop)
    tally: Any = outcomes[:, TALLY]
    order = table.orders[order_of(game, table.seats, len(table.orders))]
    players = {
        "winner": outcomes[:, WINNER],
        "opener": order[np.arange(len(game)), opener_of(game, table.seats)],
        **{f"seat_{player}": seat for player, seat in enumerate(np.argsort(order).T)},
    }
    events = {name: events_in(tally, event) for event, name in enumerate(EVENTS)}
    return pa.table({"game": game, **_small(players, np.int8), **_small(events, np.int32)})


def round_rows(table: Table, log: Any) -> pa.Table:
    rows = np.arange(len(log))
    orders = order_of(log["game"], table.seats, len(table.orders))
    player_in, seat_of = table.orders[orders], np.argsort(table.orders)[orders]

    def change_in(seat: Any) -> Any:
        return packed.get(log["held_after"], seat) - packed.get(log["held"], seat)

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
        "change": change_in(log["settled_on"]),
        **{f"dice_{player}": packed.get(log["held"], seat) for player, seat in enumerate(seat_of.T)},
        **{f"change_{player}": change_in(seat) for player, seat in enumerate(seat_of.T)},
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


def move_rows(table: Table, log: Any) -> pa.Table:
    """A log's table. Each round ends with a row, and no move, for whoever had no turn in it."""
    rounds, bid_count = np.arange(len(log)), log["bid_count"]
    turns = np.arange(bid_count.max(initial=0) + 1)
    made, movers = (np.take(log[field], turns, axis=1, mode="clip") for field in ("bids", "bidders"))
    made[rounds, bid_count], movers[rounds, bid_count] = log["call"], log["mover"]
    is_made = turns <= bid_count[:, None]

    has_moved = np.zeros((len(log), table.seats), bool)
    has_moved[np.nonzero(is_made)[0], movers[is_made]] = True
    clockwise = (log["opener"][:, None] + np.arange(table.seats)) % table.seats
    is_silent = (packed.get(log["held"][:, None], clockwise) > 0) & ~has_moved[rounds[:, None], clockwise]

    is_row = np.hstack([is_made, is_silent])
    row, seat = np.nonzero(is_row)[0], np.hstack([movers, clockwise.astype(np.uint8)])[is_row]
    move = np.hstack([made, np.zeros(clockwise.shape, np.uint8)])[is_row].astype(np.int16)
    player = table.orders[order_of(log["game"][row], table.seats, len(table.orders)), seat].astype(np.int8)
    return pa.table(
        {
            "game": log["game"][row],
            "round": (log["number"] + 1).astype(np.int16)[row],
            "player": pa.DictionaryArray.from_arrays(player, _player_names(table)),
            "cup": _CUP_DIGITS[log["cups"][row, seat]],
            "move": _MOVE_WORDS.take(pa.array(move, mask=move == 0)).dictionary_encode(),
        }
    )


def _player_names(table: Table) -> list[str]:
    """A log tells players apart by name alone, so bots that share one get their numbers too."""
    names = [bot.name.casefold() for bot in table.bots]
    return [
        f"{bot.name} #{player}" if names.count(names[player]) > 1 else bot.name
        for player, bot in enumerate(table.bots)
    ]
