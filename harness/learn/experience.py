"""Playing games with a learner, and turning its decisions into examples."""

from typing import Any, NamedTuple

import numpy as np

from harness.bots.interface import Bot
from harness.bots.network.learner import NOTES, Notebook, learner_bot
from harness.bots.network.weights import Weights
from harness.engine.simulate import play_games
from harness.engine.table import Table
from harness.game.rules import Rules
from harness.learn.rewards import GUESSES, KINDS, credit_decisions, reward_rounds
from harness.support.structs import Floats

_GAMES_A_LESSON = NOTES  # Room for a lesson's games: even the shortest have a decision or so each.


class Examples(NamedTuple):
    """Decisions to learn from, along the first axis of each array."""

    inputs: Any
    moves: Any  # Each action's move, or 0 where it was not offered.
    action: Any
    log_chance: Any = None  # These three are for reinforcement. Imitation reads the sign of the last.
    value: Any = None
    advantage: Any = None


class Lesson(NamedTuple):
    """A kind of table to learn at: one learner against copies of `opponent`, or else all learners."""

    rules: Rules
    players: int
    opponent: Bot | None
    fingerprint: str = ""  # The opponent's.


def experience(
    lesson: Lesson, weights: Weights, chances: Floats, seed: int, number: int
) -> tuple[int, Examples, Floats]:
    """The lesson's `number`, `NOTES` examples from its games, and their evidence on positions' chances."""
    notebook = Notebook.new()
    notebook.weights, learner = weights, learner_bot(notebook)
    known = {lesson.opponent.strategy: lesson.fingerprint} if lesson.opponent else {}
    table = Table.of(
        [learner, *[lesson.opponent or learner] * (lesson.players - 1)], lesson.rules, known=known
    )
    learners = 1 if lesson.opponent else lesson.players

    first = played = 4 * number * _GAMES_A_LESSON
    logs, games = [], NOTES // (4 * learners * lesson.players * lesson.rules.dice) + 1
    while notebook.count < NOTES:
        result = play_games(table, seed, range(played, played + games), logged=True)
        if result.fault:
            raise result.fault
        logs.append(result.log)
        played += games
        games = int(1.1 * (played - first) * (NOTES / max(notebook.count, NOTES // 64) - 1)) + 1

    log: Any = np.concatenate(logs, dtype=np.asarray(logs[0]).dtype)
    returns, evidence, advantages = np.zeros((len(log), learners)), np.zeros((2, KINDS)), np.empty(NOTES)
    reward_rounds(log, lesson.rules.dice, learners, chances, GUESSES, returns, evidence)
    credit_decisions(
        notebook, np.searchsorted(log["game"], notebook.game) + notebook.round_number, returns, advantages
    )
    notes = notebook.inputs, notebook.moves, notebook.action, notebook.log_chance, notebook.value
    return number, Examples(*notes, advantages.astype(np.float32)), evidence
