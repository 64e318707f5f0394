"""The experiment file: what to sweep, against whom, and in which stages."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from harness.engine.simulate import MAX_GAMES
from harness.game.rules import MAX_DICE, Rules
from harness.study.experiment.fields import (
    DEFAULT_MARGIN,
    MAX_LEVELS,
    Choices,
    Dice,
    Games,
    Matchup,
    Players,
    RuleSet,
    Seed,
    distinct,
    games_for,
)
from harness.study.experiment.loading import Study
from harness.study.experiment.setups import LONE_REFERENCE
from harness.support.documents import (
    Name,
    Named,
    Number,
    OneOrMore,
    Section,
    Share,
    between,
    one_of,
)
from harness.support.errors import InputError
from harness.support.text import choose, fold, read_number, without_noise

MAX_CELLS = 100_000  # In one stage.
MAX_SETUPS = 1_000
MAX_STAGES = 20


class Span(Section):
    """Evenly spaced values, which are counted before they are listed."""

    start: Number = Field(alias="from")
    to: Number
    step: Number

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.step <= 0 or self.to < self.start:
            raise InputError("a range needs `from` at most `to`, and a `step` above 0.")
        return self

    @property
    def size(self) -> int:
        return int((Decimal(str(self.to)) - Decimal(str(self.start))) / Decimal(str(self.step))) + 1

    def values(self) -> list[float]:
        """Decimal sums, so that 0.1 + 0.2 is the 0.3 that a level or a claim names."""
        return [
            float(Decimal(str(self.start)) + index * Decimal(str(self.step))) for index in range(self.size)
        ]


def _read_axis(axis: Any) -> Span | list[float]:
    if isinstance(axis, Mapping):
        return Span.model_validate(axis)
    values = axis if hasattr(axis, "__iter__") and not isinstance(axis, str) else [axis]
    return distinct([without_noise(read_number(value, "each value")) for value in values])


class Stage(Section):
    name: Name
    cells: Annotated[str, one_of("all", "grid", "levels")] = "all"
    games: Games | None = None
    se: Annotated[Number, between(0.5 / math.sqrt(MAX_GAMES), 0.5)] | None = None
    exact: bool = False
    seed: Seed | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.games is not None) + (self.se is not None) + self.exact != 1:
            raise InputError("give exactly one of `games`, `se` and `exact = true`.")
        return self

    @property
    def games_a_cell(self) -> int:
        """A target error fixes the games in advance, at their worst case: stopping on the data is biased."""
        return games_for(self.se) if self.se else self.games or 0


class ExportChoice(Section):
    stage: Name


class Original(Section):
    """Figures from elsewhere, to set beside the measured ones."""

    games: Games
    win_rate: Named[Share] = {}
    bids_per_round: Named[Number] = {}
    note: str = ""

    def spelled_as(self, levels: Iterable[str]) -> Self:
        def spell(figures: dict[str, float]) -> dict[str, float]:
            return {choose(name, levels, "level"): figure for name, figure in figures.items()}

        return self.model_copy(
            update={"win_rate": spell(self.win_rate), "bids_per_round": spell(self.bids_per_round)}
        )


class Claim(Section):
    text: Annotated[str, Field(max_length=200)]
    tunes: Annotated[Named[Any], Field(min_length=1)]
    are: Annotated[str, one_of("weaker", "no-weaker")]
    than: Annotated[Named[Any], Field(min_length=1)]
    margin: Share = DEFAULT_MARGIN


class Experiment(Study):
    command = "sweep"

    rules: Choices[RuleSet] = [Rules()]
    dice: Choices[Dice] = [MAX_DICE]
    players: Choices[Players] = [4]
    seating: Choices[Matchup] = [LONE_REFERENCE]
    reference: Choices[Any] = ["steady"]
    bot: Choices[Any] = ["threshold"]
    grid: Named[Annotated[Any, BeforeValidator(_read_axis)]] = {}
    levels: Annotated[Named[Named[Any]], Field(max_length=MAX_LEVELS)] = {}
    stages: Annotated[list[Stage], OneOrMore, Field(min_length=1, max_length=MAX_STAGES)]
    export: ExportChoice | None = None
    original: Original | None = None
    claims: Annotated[list[Claim], Field(max_length=MAX_LEVELS)] = []

    @field_validator("original")
    @classmethod
    def _spell_levels(cls, original: Original | None, others: ValidationInfo) -> Original | None:
        return original and original.spelled_as(others.data.get("levels", ()))

    @property
    def seeds(self) -> list[int]:
        """Each stage's seed, which is its place in the file unless it gives one."""
        return [place if stage.seed is None else stage.seed for place, stage in enumerate(self.stages, 1)]

    @property
    def evidence_stage(self) -> Stage | None:
        stages = {stage.name: stage for stage in self.stages}
        return stages[choose(self.export.stage, stages, "stage to export")] if self.export else None

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if "grid" in self.model_fields_set and not self.grid:
            raise InputError(
                "the grid is empty. Add a line such as challenge = [0.2, 0.3], or remove [grid]."
            )
        setups = math.prod(map(len, (self.rules, self.dice, self.players, self.seating, self.reference)))
        if setups > MAX_SETUPS:
            raise InputError(
                f"{setups:,} kinds of table are over the limit of {MAX_SETUPS:,}. Shorten the lists."
            )
        points = math.prod(axis.size if isinstance(axis, Span) else len(axis) for axis in self.grid.values())
        if (cells := setups * len(self.bot) * points) > MAX_CELLS:
            raise InputError(
                f"{Decimal(cells):,.12g} cells are over the limit of {MAX_CELLS:,}. Use a coarser grid."
            )
        return self

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        if len({fold(stage.name) for stage in self.stages}) < len(self.stages):
            raise InputError("two stages have the same name. Rename one.")
        seeds = [seed for seed, stage in zip(self.seeds, self.stages, strict=True) if not stage.exact]
        if len(set(seeds)) < len(seeds):
            raise InputError("two stages have the same seed, so they would repeat each other. Change one.")
        for stage in self.stages:
            if stage.cells != "all" and not getattr(self, stage.cells):
                raise InputError(
                    f"stage {stage.name!r} plays the {stage.cells}. Add [{stage.cells}] to the file."
                )
        if evidence := self.evidence_stage:
            if not self.levels or evidence.cells == "grid":
                raise InputError("[export] needs [levels], and a stage that plays them.")
            if len(self.rules) * len(self.dice) > 1:
                raise InputError(
                    "an export holds for one set of rules and dice. Give one, or remove [export]."
                )
        return self


def default_experiment() -> Path:
    """The threshold study: the working folder's copy, or else the one that came with the package."""
    here, name = Path(__file__), "threshold-study.toml"
    places = (Path("experiments", name), here.with_name(name), here.parents[3] / "experiments" / name)
    return next(filter(Path.is_file, places), places[0])
