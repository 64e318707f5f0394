"""A fit as an experiment: learn the players' moves, and measure how far the result can be trusted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.bots.interface import Bot
from harness.bots.network.policy import expert, network_bot
from harness.bots.network.weights import Weights
from harness.learn.fit_games import Split
from harness.learn.fit_measures import best_threshold, habits_beside, predictions_of
from harness.learn.fit_network import PASSES, fitted_weights
from harness.learn.job import measured
from harness.study.experiment.checkpoints import Checkpoints, Request
from harness.study.experiment.fields import Games, Seed
from harness.study.experiment.loading import Study
from harness.study.experiment.setups import LONE_TUNE, Setup
from harness.study.roster.catalog import Catalog
from harness.study.roster.field import QUICK_MEMBERS
from harness.study.stats.contrasts import contrast
from harness.study.sweep.findings import Findings, Job
from harness.study.sweep.plan import Plan
from harness.support.progress import progress_bar

FITTED = "Fitted"
_GAMES_FOR_COMPANY = 1000


class Fitting(Study):
    """It is stored with the results, so it holds no name of a player or of a log."""

    command = "fit"

    games: Games
    seed: Seed


def prepare_fit(split: Split, settings: Fitting, catalog: Catalog) -> Job:
    setups = [Setup(split.rules, split.players, LONE_TUNE, catalog.read(name)) for name in QUICK_MEMBERS]

    def run(checkpoints: Checkpoints, progress: bool) -> Findings:
        (fitted, of_half), used = _fits(split, [slice(None), slice(None, None, 2)], settings.seed, progress)
        company = _company(split, settings.seed, progress)
        found = measured(fitted, settings.name, setups, settings.games, settings.seed, checkpoints, progress)
        tables = {
            "predictions": predictions_of(split, [fitted, expert, best_threshold(split)]),
            "habits": habits_beside(split, fitted, company, settings.seed),
            "halving": _halving(found.plan, fitted, of_half, settings, checkpoints, progress),
        }
        summary = used | {
            "fitted_players": len(split.names),
            "checked_games": len(split.checked),
            "held_out_games": len(split.held_out),
            "other_seats": len(company),
            "log": split.log.counts,
        }
        return replace(found, tables=found.tables | tables, summary=summary)

    return run


def _fits(
    split: Split, parts: Sequence[slice], seed: int, progress: bool
) -> tuple[list[Bot], dict[str, int]]:
    """A network for each part of the games that are for learning, and how much there was to learn from."""
    start = expert.strategy.data
    assert isinstance(start, Weights)
    with progress_bar("fitting", len(parts) * PASSES, unit=None, shown=progress) as bar:
        examples, game = split.examples(split.learned, start)
        checks, _ = split.examples(split.checked, start)
        games = split.learned[np.isin(split.learned, game)]
        fits = [
            fitted_weights(
                start, examples, np.flatnonzero(np.isin(game, games[part])), checks, seed, bar.update
            )
            for part in parts
        ]
    return [network_bot(each, FITTED) for each in fits], {"learned_games": len(games), "decisions": len(game)}


def _company(split: Split, seed: int, progress: bool) -> list[Bot]:
    """Stand-ins for the others at the players' table, since habits depend on whom one plays."""
    seated = split.log.facts.seated(split.held_out_at_table)
    others: int = split.players - round(np.isin(seated, split.names).sum(axis=1).mean())
    if not others:
        return []
    names = np.setdiff1d(np.arange(len(split.log.facts.names)), split.names)
    theirs = replace(split, names=names, learned=split.learned[:_GAMES_FOR_COMPANY])
    return _fits(theirs, [slice(None)], seed, progress)[0] * others


def _halving(
    plan: Plan, fitted: Bot, of_half: Bot, settings: Fitting, checkpoints: Checkpoints, progress: bool
) -> pd.DataFrame:
    """What the second half of the games did to each win rate. Both fits play on the same dice."""
    requests = [
        Request(setup.table(bot, plan.fingerprints), plan.experiment.seeds[0], range(settings.games))
        for bot in (fitted, of_half)
        for setup in plan.setups
    ]
    with progress_bar("halving", settings.games * len(requests), shown=progress) as bar:
        counts = checkpoints.count(requests, bar.update)
    whole, half = np.split(np.array([each.wins[:, 0] for each in counts]), 2)
    gaps = contrast(whole - half, counts[0].wins.sum(axis=1))
    return pd.DataFrame([setup.columns for setup in plan.setups]).assign(**gaps)
