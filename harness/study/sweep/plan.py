"""An experiment with its bots found and its cells laid out, all checked before any game is played."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harness.bots.interface import Bot, Strategy
from harness.engine.exact.solve import check_solvable
from harness.engine.table import Table
from harness.study.audit.habits import HABITS
from harness.study.experiment.setups import SETUP_COLUMNS, Setup
from harness.study.roster.catalog import Catalog
from harness.study.roster.field import read_references
from harness.study.stats.measures import PACE
from harness.study.sweep.file import Claim, Experiment, Span, Stage
from harness.support.errors import InputError, reading
from harness.support.text import choose, fold, read_number

# A parameter is a column too, and `Results.where` finds a column in any table, whatever its letter case.
_COLUMNS = {
    *("stage", "cell", "level", "in_grid", "bot", "games", "wins", "seed", "seat", "role", "trial", "spent"),
    *("win_rate", "se", "ci_low", "ci_high", "p_chance_holm", "p_value", "p_holm", "win_rate_se"),
    *("parameter", "value", "effect", "versus", "difference", "neighbours", "claim", "weaker_by", "verdict"),
    *("best", "low", "high", "margin", "target", "tolerance", "on_target"),
    *("beats_level", "easier_than", "easier_by", "easier_by_se", "field_version", "worst_reference"),
    *(f"worst_{column}" for column in ("win_rate", "se", "ci_low", "ci_high")),
    *SETUP_COLUMNS,
    *(f"{measure}{suffix}" for measure in (*PACE, *HABITS) for suffix in ("", "_se")),
}


@dataclass(frozen=True)
class Tune:
    base: Bot  # As the experiment names it.
    bot: Bot
    in_grid: bool
    level: str | None = None


@dataclass(frozen=True)
class Plan:
    """A cell is a tune at a setup. Cells are numbered setup by setup, the same in every stage."""

    experiment: Experiment
    setups: list[Setup]
    tunes: list[Tune]
    swept: list[str]
    claims: list[Claim]
    fingerprints: dict[Strategy, str] = field(default_factory=dict)

    @property
    def levels(self) -> dict[str, Bot]:
        bots = {tune.level: tune.bot for tune in self.tunes if tune.level}
        return {name: bots[name] for name in self.experiment.levels}

    @property
    def named_bots(self) -> list[Bot]:
        """Every bot that the `reference` and `bot` columns name."""
        bots = [setup.reference for setup in self.setups] + [tune.base for tune in self.tunes]
        return list({id(bot): bot for bot in bots}.values())

    def tunes_in(self, stage: Stage) -> list[int]:
        wanted = {"all": lambda _: True, "grid": lambda tune: tune.in_grid, "levels": lambda tune: tune.level}
        return [number for number, tune in enumerate(self.tunes) if wanted[stage.cells](tune)]

    def tables_in(self, stage: Stage) -> list[Table]:
        tunes = [self.tunes[number].bot for number in self.tunes_in(stage)]
        return [setup.table(tune, self.fingerprints) for setup in self.setups for tune in tunes]


def plan_of(experiment: Experiment, catalog: Catalog) -> Plan:
    with reading("reference"):
        references = read_references(experiment.reference, catalog)
    with reading("bot"):
        bases = [catalog.read(spec) for spec in experiment.bot]
    setups = [
        Setup(rules._replace(dice=dice), players, seating, reference)
        for rules, dice, players, seating, reference in itertools.product(
            experiment.rules, experiment.dice, experiment.players, experiment.seating, references
        )
    ]
    with reading("grid"):
        swept, tunes = _grid(experiment, bases)
    for name, settings in experiment.levels.items():
        with reading(f"levels > {name}"):
            _add_level(tunes, name, settings, bases, catalog)
    with reading("claims"):
        claims = [_spelled_claim(claim, tunes) for claim in experiment.claims]
    plan = Plan(experiment, setups, tunes, swept, claims)
    _check(plan)
    return plan


def _grid(experiment: Experiment, bases: list[Bot]) -> tuple[list[str], list[Tune]]:
    if experiment.levels and not experiment.grid and len(bases) == 1:
        return [], []
    for key in experiment.grid:
        if fold(key) in SETUP_COLUMNS:
            raise InputError(f"{key} is not a bot's parameter. Move it above [grid], where it can be a list.")
    axes = [axis.values() if isinstance(axis, Span) else axis for axis in experiment.grid.values()]
    swept = [bases[0].parameter(key) for key in experiment.grid]
    return swept, [
        Tune(base, base(**dict(zip(swept, point, strict=True))), in_grid=True)
        for base in bases
        for point in itertools.product(*axes)
    ]


def _add_level(
    tunes: list[Tune], name: str, settings: Mapping[str, Any], bases: list[Bot], catalog: Catalog
) -> None:
    own = [catalog.read(value) for key, value in settings.items() if fold(key) == "bot"]
    if not own and len(bases) > 1:
        raise InputError('the experiment has several bots. Say which, as in bot = "steady".')
    base = (own or bases)[0]
    bot = base(**{key: value for key, value in settings.items() if fold(key) != "bot"})
    same = next((number for number, tune in enumerate(tunes) if tune.bot == bot), None)
    if same is None:
        tunes.append(Tune(base, bot, in_grid=False, level=name))
    elif tunes[same].level:
        raise InputError(f"it has the same settings as {tunes[same].level}. Change or remove one.")
    else:
        tunes[same] = replace(tunes[same], level=name)


def _spelled_claim(claim: Claim, tunes: list[Tune]) -> Claim:
    """The claim with its keys and names spelled as in the tables."""
    rows = [{"level": tune.level, "bot": tune.base.name, **tune.bot.settings} for tune in tunes]
    columns = list(dict.fromkeys(column for row in rows for column in row))

    def spell(selection: Mapping[str, Any]) -> dict[str, Any]:
        spelled: dict[str, Any] = {}
        for key, value in selection.items():
            column = choose(key, columns, "key")
            names = (
                {str(row[column]) for row in rows if row.get(column)} if column in ("level", "bot") else None
            )
            spelled[column] = (
                read_number(value, column) if names is None else choose(str(value), sorted(names), column)
            )
        if not any(spelled.items() <= row.items() for row in rows):
            raise InputError(f"no cell has {spelled}. Use values from the grid or the levels.")
        return spelled

    return claim.model_copy(update={"tunes": spell(claim.tunes), "than": spell(claim.than)})


def check_column_names(bot: Bot) -> None:
    taken = dict.fromkeys(_COLUMNS, "a column of the results")
    for name in reversed(bot.declared):
        if fold(name) in taken:
            raise InputError(f"{bot.name}'s parameter {name!r} is also {taken[fold(name)]}. Rename it.")
        taken[fold(name)] = f"spelled {name!r}"


def _check(plan: Plan) -> None:
    by_name: dict[str, Bot] = {}
    for bot in plan.named_bots:
        if by_name.setdefault(bot.name, bot) != bot:
            raise InputError(f"two different bots are called {bot.name}. Tell them apart with .named().")
    for base in {tune.base for tune in plan.tunes}:
        check_column_names(base)
    for stage in plan.experiment.stages:
        for table in plan.tables_in(stage) if stage.exact else ():
            with reading(f"stage {stage.name!r}"):
                check_solvable(table)
