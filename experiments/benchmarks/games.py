"""How fast games are played on one core, by table and by kind of bot."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import own_bots
import pyspiel
from measuring import Row, rounded, seconds

import harness
from harness.study.roster.catalog import BotLike

NODE_BOT = Path(__file__).resolve().with_name("bot.js")
_HOUSE_RULES = (
    "perudo:aces=plain",
    "perudo:aces=wild-high,raises=never-lower,palifico_face=one-die",
    "perudo:aces=wild-low,raises=face-first",
    "perudo:loss=bluff,calza_reward=others-pay",
    "perudo:calza_by=anyone",
)
_SECONDS_A_TRY = 0.7
_TIMED_ROLLOUTS, _COUNTED_ROLLOUTS = 200_000, 20_000
_MIXED = [
    f"threshold:challenge={challenge},confidence={confidence},calza={calza}"
    for challenge, confidence, calza in [
        (0.29, 0.74, 0.41), (0.15, 0.87, 0.31), (0.37, 0.66, 0.55),
        (0.21, 0.93, 0.27), (0.11, 0.71, 0.62), (0.42, 0.83, 0.38),
    ]
]  # fmt: skip


class Rate(NamedTuple):
    games: float
    decisions: float

    def beside(self, yardstick: "Rate") -> Row:
        return {
            "Games/s": rounded(self.games),
            "Million decisions/s": rounded(self.decisions / 1e6),
            "Ratio": f"{self.decisions / yardstick.decisions:.2g}",
        }


def rate_of(bots: Sequence[BotLike], **options: Any) -> Rate:
    play = partial(harness.match, bots, seed=4242, jobs=1, progress=False, **options)
    games = 4096  # Enough to dwarf the start of a program.
    play(games=8)  # Compiles.
    while seconds(partial(play, games=games)) < _SECONDS_A_TRY / 2:
        games *= 2
    pace = play(games=games).pace
    games_a_second = games / seconds(partial(play, games=games), repeats=3)
    return Rate(games_a_second, games_a_second * pace["rounds_per_game"] * (pace["bids_per_round"] + 1))


def by_table() -> Iterator[Row]:
    """Every seat holds a different tune. The ratio is of decisions, to four players under `perudo`."""
    usual = rate_of(_MIXED[:4])
    for players in range(2, 7):
        rates = {rules: rate_of(_MIXED[:players], rules=rules) for rules in ("perudo", "classic", "strict")}
        yield {"Players": str(players)} | {
            f"`{rules}`: games/s (ratio)": f"{rounded(rate.games)} ({rate.decisions / usual.decisions:.2f})"
            for rules, rate in rates.items()
        }


def by_house_rule() -> Iterator[Row]:
    usual = rate_of(_MIXED[:4])
    for rules in _HOUSE_RULES:
        yield {"Rules": f"`{rules}`"} | rate_of(_MIXED[:4], rules=rules).beside(usual)


def by_bot() -> Iterator[Row]:
    study = rate_of(["steady", *["jumpy"] * 3])
    yield {"Table": "Steady and three Jumpys"} | study.beside(study)
    tables: dict[str, list[BotLike]] = {
        "Four of a user's narrow bot": [own_bots.narrow] * 4,
        "Four Steadys that bluff": ["steady:bluff=0.2"] * 4,
        "Four Steadys that blunder": ["steady:blunder=0.1"] * 4,
        "A user's full-view bot and three Steadys": [own_bots.full, *["steady"] * 3],
        "Four of a user's full-view bot": [own_bots.full] * 4,
        "The reader and three Steadys": ["reader", *["steady"] * 3],
        "Four experts": ["expert"] * 4,
        "Four of a node program": [str(NODE_BOT)] * 4,
        "Four of a user's full-view bot, as plain Python": [own_bots.full.in_python()] * 4,
    }
    for name, bots in tables.items():
        yield {"Table": name} | rate_of(bots).beside(study)
    name = "OpenSpiel `liars_dice`, a simpler game: two random players, one round, no deal"
    yield {"Table": name} | _open_spiel().beside(study)


def _open_spiel() -> Rate:
    """Its C++ rollouts from dealt cups are timed. They report no length, so that is counted from Python."""
    game, chance, decisions = pyspiel.load_game("liars_dice(numdice=5)"), random.Random(0), 0
    dealt = game.new_initial_state()
    while dealt.is_chance_node():
        dealt.apply_action(chance.choice(dealt.legal_actions()))
    for _ in range(_COUNTED_ROLLOUTS):
        state = dealt.clone()
        while not state.is_terminal():
            state.apply_action(chance.choice(state.legal_actions()))
            decisions += 1
    # A search of one simulation does nothing but evaluate its root.
    evaluator = pyspiel.RandomRolloutEvaluator(_TIMED_ROLLOUTS, 0)
    search = pyspiel.MCTSBot(
        game, evaluator, 1, max_simulations=1, max_memory_mb=100, solve=False, seed=0, verbose=False
    )
    games_a_second = _TIMED_ROLLOUTS / seconds(lambda: search.mcts_search(dealt), repeats=3)
    return Rate(games_a_second, games_a_second * decisions / _COUNTED_ROLLOUTS)
