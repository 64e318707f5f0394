"""The trainer: play lessons, step the network on them, and repeat. It can stop and resume anywhere."""

import time
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harness.bots.network.learner import NOTES
from harness.bots.network.weights import Layers, Weights, rounded
from harness.engine.workers import Workers
from harness.learn.descent import Descent, Pace, descend, reinforcement
from harness.learn.experience import Examples, Lesson, experience
from harness.learn.rewards import GUESSES, improved
from harness.support.errors import PerudoError
from harness.support.files import replacing
from harness.support.structs import Floats

_BATCH = 2048  # Doubled for large budgets.
_FEWEST_LESSONS, _MOST_LESSONS = 2, 16  # In an iteration.
_ITERATIONS_WANTED = 1000  # A small budget takes fewer lessons at a time, so as to have about this many.
_FORGETTING = 0.02  # So the magnet is an average of about the last 50 iterations.
_CURVE_POINTS = 20
_SAVE_EVERY_SECONDS = 5
_DIVERGED_LOSS = 1e3


@dataclass(frozen=True)
class Recipe:
    lessons: Sequence[Lesson]
    shares: Sequence[float]  # Of the decisions, by lesson.
    start: Layers
    decisions: int
    seed: int
    learning_rate: float  # At the start. It falls evenly to 0.
    entropy: tuple[float, float]  # The weight of mixing one's moves, at the start and at the end.
    magnet: float  # The weight of playing as the recent average does.

    def pace(self, iteration: int) -> Pace:
        done = iteration / self.iterations
        entropy = self.entropy[0] ** (1 - done) * self.entropy[1] ** done
        return Pace(self.learning_rate * (1 - done), _FORGETTING, entropy, self.magnet)

    @property
    def lessons_at_once(self) -> int:
        return min(max(self.decisions // NOTES // _ITERATIONS_WANTED, _FEWEST_LESSONS), _MOST_LESSONS)

    @property
    def iterations(self) -> int:
        return -(-self.decisions // (self.lessons_at_once * NOTES))

    @property
    def planned_decisions(self) -> int:
        return self.iterations * self.lessons_at_once * NOTES


@dataclass(frozen=True)
class Progress:
    """All that the rest of a run depends on."""

    iteration: int
    descent: Descent
    playing: Weights  # One iteration behind `descent`, so that games are played while it steps.
    chances: Floats  # Of winning, by kind of position.
    snapshots: list[tuple[int, Weights]] = field(default_factory=list)  # By iteration, for the curve.

    def save(self, path: Path) -> None:
        weights = [self.playing, *(weights for _, weights in self.snapshots)]
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(
                file,
                *self.descent.to_arrays(),
                iterations=[self.iteration, *(iteration for iteration, _ in self.snapshots)],
                weights=np.array([np.frombuffer(each.tobytes(), np.uint8) for each in weights]),
                chances=self.chances,
            )

    def loaded(self, path: Path) -> "Progress":
        with np.load(path) as saved:
            descent = self.descent.with_arrays([saved[name] for name in saved if name.startswith("arr_")])
            weights = [row.copy().view(Weights.layout)[0] for row in saved["weights"]]
            (iteration, playing), *snapshots = zip(saved["iterations"].tolist(), weights, strict=True)
            return Progress(iteration, descent, playing, saved["chances"], snapshots)


class DivergedError(PerudoError):
    def __init__(self, snapshots: list[tuple[int, Weights]]) -> None:
        super().__init__("training diverged")
        self.snapshots = snapshots


def run_training(
    recipe: Recipe, checkpoint: Path, workers: Workers, advance: Callable[[int], object]
) -> list[tuple[int, Weights]]:
    """Snapshots of the weights by the decisions learned from, ending with the finished ones."""
    progress = Progress(0, Descent.start(recipe.start), rounded(recipe.start), GUESSES)
    try:
        progress = progress.loaded(checkpoint) if checkpoint.exists() else progress
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise PerudoError(f"{checkpoint} is damaged. Run again with --fresh.") from None
    size, saved_at, loss = recipe.lessons_at_once * NOTES, time.monotonic(), 0.0
    advance(progress.iteration * size)

    def snapshots(steps: int, last: Weights) -> list[tuple[int, Weights]]:
        return [
            (each * size, weights) for each, weights in (dict(progress.snapshots) | {steps: last}).items()
        ]

    for number in range(progress.iteration, recipe.iterations + 1):
        chance, is_last = np.random.default_rng([recipe.seed, number]), number == recipe.iterations
        if not is_last:
            examples, evidence = _play_lessons(recipe, progress, chance, workers)
        if not abs(float(loss)) < _DIVERGED_LOSS or not all(
            np.isfinite(each).all() for each in progress.descent.to_arrays()
        ):
            raise DivergedError(snapshots(number - 1, progress.playing))
        weights = rounded(progress.descent.layers)
        if is_last or time.monotonic() > saved_at + _SAVE_EVERY_SECONDS:
            progress.save(checkpoint)
            saved_at = time.monotonic()
        if is_last:
            break
        is_large = recipe.lessons_at_once == _MOST_LESSONS
        batches = chance.permutation(size).astype(np.int32).reshape(-1, _BATCH * (1 + is_large))
        descent, loss = descend(reinforcement, progress.descent, examples, batches, recipe.pace(number))
        is_point = number * _CURVE_POINTS % recipe.iterations < _CURVE_POINTS
        points = [*progress.snapshots, *[(number, weights)] * is_point]
        progress = Progress(number + 1, descent, weights, improved(progress.chances, evidence), points)
        advance(size)
    return snapshots(number, weights)


def _play_lessons(
    recipe: Recipe, progress: Progress, chance: np.random.Generator, workers: Workers
) -> tuple[Examples, Floats]:
    shares = np.divide(recipe.shares, sum(recipe.shares))
    lessons = [recipe.lessons[pick] for pick in chance.choice(len(shares), recipe.lessons_at_once, p=shares)]
    tasks = [
        (lesson, progress.playing, progress.chances, recipe.seed, number)
        for number, lesson in enumerate(lessons, progress.iteration * recipe.lessons_at_once)
    ]
    holds_gil = any(lesson.opponent and lesson.opponent.strategy.holds_gil for lesson in lessons)
    _, examples, evidence = zip(*sorted(workers.map(experience, tasks, holds_gil=holds_gil)), strict=True)
    return Examples(*map(np.concatenate, zip(*examples, strict=True))), np.sum(evidence, axis=0)
