"""The record of a game played by hand."""

from typing import Any

from harness.logs.json_games import GAME_FORMAT
from harness.play.fair_dice import sha256
from harness.play.game import FairGame
from harness.play.replay import Replay


def replay_of(game: FairGame, players: list[str]) -> Replay:
    return Replay(game.rules, players, game.stories, game.winner)


def record_of(game: FairGame, players: list[str]) -> dict[str, Any]:
    return {
        "format": GAME_FORMAT,
        "commitment": sha256(game.dice.server_seed),
        "server_seed": game.dice.server_seed,
        "client_seed": game.dice.client_seed,
        "opening_rolls": game.opening_rolls,
        **replay_of(game, players).to_dict(),
    }
