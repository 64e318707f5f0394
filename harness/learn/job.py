"""A training run as an experiment: train, draw the curve, and measure the network on a fresh seed."""

import hashlib
from dataclasses import replace
from typing import Any

import pandas as pd

from harness.bots.interface import Bot, Strategy
from harness.bots.network.policy import network_bot
from harness.bots.network.weights import (
    UNSHARPENED,
    Layers,
    Weights,
    digest_of,
    fractions,
    rounded,
    sharpened,
)
from harness.engine.table import Table
from harness.learn.descent import fresh_layers
from harness.learn.files import FRESH, Training
from harness.learn.trainer import DivergedError, Recipe, run_training
from harness.study.experiment.checkpoints import Checkpoints, Request
from harness.study.experiment.fields import seed_after
from harness.study.experiment.setups import LONE_TUNE, Setup
from harness.study.roster.catalog import Catalog
from harness.study.roster.field import read_references
from harness.study.stats.measures import proportion
from harness.study.sweep.confirmation import confirmation_plan
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.stages import run_sweep
from harness.support.compile_cache import SOURCES_HASH
from harness.support.errors import InputError, reading
from harness.support.progress import progress_bar
from harness.support.text import fold

_YARDSTICKS = ("reader", "steady")
_CURVE_SHARE = 5  # Each point of the curve gets this many times fewer games than the confirmation.


def prepare_training(file: Training, catalog: Catalog) -> Job:
    with reading("opponents"):
        opponents = read_references(file.opponents or (), catalog)
    with reading("start"):
        start, sharpness = _starting_weights(file, catalog)
    recipe = Recipe(
        *file.lessons(opponents),
        start,
        file.decisions,
        file.seed,
        file.learning_rate,
        file.entropy,
        file.magnet,
    )
    yardsticks = [catalog.read(name) for name in _YARDSTICKS * file.meets_strangers]
    references = opponents + [bot for bot in yardsticks if bot not in opponents]
    rules = recipe.lessons[0].rules
    setups = [Setup(rules, players, LONE_TUNE, bot) for players in file.players for bot in references]

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        path = checkpoints.folder / f"training-{_key(recipe, setups[: len(opponents)], checkpoints)}.npz"
        with progress_bar("training", recipe.planned_decisions, unit="decisions", shown=progress) as bar:
            try:
                snapshots, has_diverged = run_training(recipe, path, checkpoints.workers, bar.update), False
            except DivergedError as error:
                snapshots, has_diverged = error.snapshots, True
        snapshots = [
            (decisions, sharpened(weights, file.sharpness or sharpness)) for decisions, weights in snapshots
        ]
        curve = _curve(
            snapshots,
            setups[0],
            seed_after(file.seed, 2),
            -(-file.games // _CURVE_SHARE),
            checkpoints,
            progress,
        )
        decisions, weights = snapshots[-1]
        network, seed = network_bot(weights, file.level), seed_after(file.seed, 1)
        found = measured(network, file.name, setups, file.games, seed, checkpoints, progress)
        first = found.tables["cells"].iloc[0]
        summary: dict[str, Any] = {key: float(first[key]) for key in ("win_rate", "se", "ci_low", "ci_high")}
        summary |= {"games": file.games, "decisions": decisions, "diverged": has_diverged}
        return replace(found, tables=found.tables | {"curve": curve}, summary=summary)

    return run


def measured(
    network: Bot,
    name: str,
    setups: list[Setup],
    games: int,
    seed: int,
    checkpoints: Checkpoints,
    progress: bool,
) -> Findings:
    """A sweep of a network, as a level of its own name."""
    plan = confirmation_plan(name, setups, {network.name: (network, network)}, games, seed)
    return Findings(plan, run_sweep(plan, checkpoints, progress=progress))


def _starting_weights(file: Training, catalog: Catalog) -> tuple[Layers, Any]:
    """The layers and their sharpness. Training plays without that, since it would skew the chances."""
    if isinstance(file.start, str) and fold(file.start) == FRESH:
        return fresh_layers(file.seed), UNSHARPENED
    weights = (bot := catalog.read(file.start)).strategy.data
    if not isinstance(weights, Weights):
        raise InputError(f'{bot.name} is not a network. Give "expert", "{FRESH}", or a trained level.')
    return fractions(weights), weights.sharpness


def _key(recipe: Recipe, setups: list[Setup], checkpoints: Checkpoints) -> str:
    """All that the weights depend on. Opponents are recognised just as they are for counts."""
    opponents = [checkpoints.key(setup.table(setup.reference, {}), recipe.seed) for setup in setups]
    lessons = [(lesson.rules, lesson.players) for lesson in recipe.lessons]
    settings = replace(recipe, lessons=(), start=()), lessons, digest_of(rounded(recipe.start)), opponents
    return hashlib.sha256(repr((SOURCES_HASH, settings)).encode()).hexdigest()[:16]


def _curve(
    snapshots: list[tuple[int, Weights]],
    setup: Setup,
    seed: int,
    games: int,
    checkpoints: Checkpoints,
    progress: bool,
) -> pd.DataFrame:
    others = [setup.reference] * (setup.players - 1)
    known: dict[Strategy, str] = {}
    requests = [
        Request(
            Table.of([network_bot(weights, "network"), *others], setup.rules, known=known), seed, range(games)
        )
        for _, weights in snapshots
    ]
    with progress_bar("curve", games * len(requests), shown=progress) as bar:
        wins = pd.Series([counts.wins[:, 0].sum() for counts in checkpoints.count(requests, bar.update)])
    decisions = [decisions for decisions, _ in snapshots]
    return pd.DataFrame({"decisions": decisions, **setup.columns, "games": games, **proportion(wins, games)})
