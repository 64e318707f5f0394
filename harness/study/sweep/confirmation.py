"""Measuring what a search or a trainer arrived at, on a seed that it never used."""

from collections.abc import Mapping, Sequence

from harness.bots.interface import Bot
from harness.study.experiment.setups import Setup
from harness.study.roster.catalog import Catalog
from harness.study.sweep.file import Experiment
from harness.study.sweep.plan import Plan, plan_of

_STAGE = "confirm"


def confirmation_plan(
    name: str, setups: Sequence[Setup], levels: Mapping[str, tuple[Bot, Bot]], games: int, seed: int
) -> Plan:
    """A sweep of levels, each given as (base, tune), at setups that share their rules."""
    experiment = {
        "name": name,
        "rules": setups[0].rules,
        "dice": setups[0].rules.dice,
        "players": list(dict.fromkeys(setup.players for setup in setups)),
        "seating": list(dict.fromkeys(setup.seating for setup in setups)),
        "reference": list(
            {(setup.reference.name, setup.reference): setup.reference for setup in setups}.values()
        ),
        "levels": {level: {"bot": base, **tune.settings} for level, (base, tune) in levels.items()},
        "stages": {"name": _STAGE, "games": games, "seed": seed},
        "export": {"stage": _STAGE},
    }
    return plan_of(Experiment.parse(experiment, _STAGE), Catalog())
