"""The export file: named levels that a game can ship, with the evidence for each."""

from pathlib import Path
from typing import Annotated, Any, Literal

import tomli_w
from pydantic import Field

from harness.game.rules import HOUSE_RULES, Rules
from harness.support.documents import Document, Named, Number, Section
from harness.support.files import to_json

EXPORT_FORMAT = 2
EXPORT_FILES = ("bots.json", "bots.toml")


def _house_rule(switch: str) -> Any:
    """A word. It is left out at its default, so that a file without house rules reads as format 1 did."""
    default = str(Rules._field_defaults[switch])
    words: list[Any] = [str(choice) for choice in HOUSE_RULES[switch]]
    return Field(default, json_schema_extra={"enum": words}, exclude_if=lambda word: word == default)


class ExportedRules(Section):
    """The rules under which the levels were measured."""

    name: str = Field(description="The preset, with any changed switches, as `--rules` takes it.")
    dice: int = Field(description="The dice that each player starts with.")
    calza: bool
    palifico: bool
    open_on_aces: bool
    calza_in_palifico: bool
    calza_heads_up: bool
    palifico_heads_up: bool
    aces: str = _house_rule("aces")
    raises: str = _house_rule("raises")
    palifico_face: str = _house_rule("palifico_face")
    calza_by: str = _house_rule("calza_by")
    calza_reward: str = _house_rule("calza_reward")
    loss: str = _house_rule("loss")


class Evidence(Section):
    """One measurement. An exact one has no games, wins or seed."""

    stage: str
    reference: str = Field(description="The bot that the level played against.")
    seating: Literal["reference-vs-tunes", "tune-vs-references"] = Field(
        description="Who sat alone. The wins are the lone player's."
    )
    players: int
    games: int | None = None
    wins: int | None = None
    seed: int | None = None
    win_rate: float
    se: float
    ci_low: float = Field(description="Of a 95% Wilson interval.")
    ci_high: float
    bids_per_round: float
    bids_per_round_se: float | None = None


class Level(Section):
    bot: str = Field(description="A built-in bot, or `file.py:name` with the path relative to this file.")
    network: str | None = Field(default=None, description="If `bot` is `network`: its key in `networks`.")
    params: Named[Number]
    portable: bool = Field(default=False, description="Whether the docs define its bot well enough to port.")
    files: dict[str, str] = Field(
        default={},
        description="Of your own bot: each file's digest when measured, by its path from the bot's.",
    )
    evidence: list[Evidence] = []


class Layer(Section):
    inputs: int
    outputs: int
    weights: str = Field(description="Base64 of little-endian int16, input by input.")
    biases: str = Field(description="Base64 of little-endian int32.")


class Network(Section):
    format: int
    sharpness: tuple[float, float] = Field(default=(1, 1), description="At two seats, and at more.")
    layers: list[Layer]


class Export(Document):
    """Perudo bot settings from perudo-harness."""

    newest_format = EXPORT_FORMAT

    format: Literal[1, 2] = Field(description="2 if it has house rules, `files` or `networks`.")
    experiment: str = ""
    engine_version: int | None = None
    rules: ExportedRules
    levels: Annotated[Named[Level], Field(min_length=1, description="From weakest to strongest.")]
    networks: dict[str, Network] = {}


def export_text(content: dict[str, Any], path: Path) -> str:
    return to_json(content) if path.suffix.lower() == ".json" else tomli_w.dumps(content)


def export_schema() -> dict[str, Any]:
    """What docs/export.schema.json publishes."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Export.model_json_schema()}
