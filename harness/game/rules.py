"""The rule switches and their presets."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple, Self

from harness.support.errors import InputError
from harness.support.text import check_range, choose, read_settings, read_switch

MIN_SEATS = 2
MAX_SEATS = 6
MAX_DICE = 5
MAX_TOTAL = MAX_SEATS * MAX_DICE
ACES = 1
FACES = 6


class Choice(IntEnum):
    """A value of a house rule: a number to compiled code, and a word such as `wild-low` to people."""

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    @classmethod
    def read(cls, value: object, switch: str) -> Self:
        spellings = {str(choice): choice for choice in cls}
        return spellings[choose(str(value), spellings, f"value of {switch}")]


class Aces(Choice):
    HALVED, WILD_LOW, WILD_HIGH, PLAIN = range(4)


class Raises(Choice):
    QUANTITY_FIRST, NEVER_LOWER, FACE_FIRST = range(3)


class PalificoFace(Choice):
    LOCKED, ONE_DIE = range(2)


class CalzaBy(Choice):
    MOVER, ANYONE = range(2)


class CalzaReward(Choice):
    REGAIN, BIDDER_PAYS, OTHERS_PAY = range(3)


class Loss(Choice):
    ONE, DIFFERENCE, BLUFF = range(3)


class Rules(NamedTuple):
    """The starting dice and the switches. "Heads up" means that two players are left."""

    dice: int = MAX_DICE
    calza: bool = True
    palifico: bool = True
    open_on_aces: bool = True
    calza_in_palifico: bool = True
    calza_heads_up: bool = True
    palifico_heads_up: bool = True
    aces: Aces = Aces.HALVED
    raises: Raises = Raises.QUANTITY_FIRST
    palifico_face: PalificoFace = PalificoFace.LOCKED
    calza_by: CalzaBy = CalzaBy.MOVER
    calza_reward: CalzaReward = CalzaReward.REGAIN
    loss: Loss = Loss.ONE

    @property
    def name(self) -> str:
        """The shortest text from which `read_rules` gives these switches."""
        return min((self._spelled_from(preset) for preset in PRESETS), key=len)

    @property
    def house_rules(self) -> dict[str, str]:
        """The house rules that are not at their defaults, in words."""
        return {
            switch: str(value)
            for switch in HOUSE_RULES
            if (value := getattr(self, switch)) != self._field_defaults[switch]
        }

    def to_dict(self) -> dict[str, Any]:
        """`name`, `dice` and every switch, as files hold them."""
        values = {key: str(value) if key in HOUSE_RULES else value for key, value in self._asdict().items()}
        return {"name": self.name, **values}

    def _spelled_from(self, preset: str) -> str:
        changes = ",".join(
            f"{switch}={value if switch in HOUSE_RULES else 'yes' if value else 'no'}"
            for switch in SWITCHES
            if (value := getattr(self, switch)) != getattr(PRESETS[preset], switch)
        )
        return f"{preset}:{changes}" if changes else preset


SWITCHES = Rules._fields[1:]
HOUSE_RULES: dict[str, type[Choice]] = {
    switch: type(default) for switch, default in Rules._field_defaults.items() if isinstance(default, Choice)
}
PRESETS = {
    "perudo": Rules(),
    "classic": Rules(calza=False, palifico=False),
    "strict": Rules(
        open_on_aces=False, calza_in_palifico=False, calza_heads_up=False, palifico_heads_up=False
    ),
}

RulesLike = Rules | str | Mapping[str, object]


def read_rules(rules: RulesLike, dice: int | None = None) -> Rules:
    """Rules from `strict`, `classic:aces=plain` or `{"preset": "strict", "calza_heads_up": True}`."""
    if isinstance(rules, str):
        preset, _, changes = rules.partition(":")
        rules = {"preset": preset, **read_settings(changes)}
    if isinstance(rules, Mapping):
        settings: dict[str, Any] = {
            choose(key, ("preset", *SWITCHES), "rule switch"): value for key, value in rules.items()
        }
        rules = PRESETS[choose(str(settings.pop("preset", "perudo")), PRESETS, "rules")]._replace(**settings)
    if not isinstance(rules, Rules):
        raise InputError(f"rules must be a name such as 'perudo', or a table of switches, not {rules!r}.")
    switches: list[Any] = [_read_value(getattr(rules, switch), switch) for switch in SWITCHES]
    rules = Rules(check_range("dice", rules.dice if dice is None else dice, 1, MAX_DICE), *switches)
    if rules.aces == Aces.HALVED and rules.raises == Raises.FACE_FIRST:
        raise InputError(
            "with raises=face-first and halved aces, the bidding could go round for ever. "
            "Add aces=plain, aces=wild-low or aces=wild-high."
        )
    return rules


def _read_value(value: Any, switch: str) -> bool | Choice:
    if switch in HOUSE_RULES:
        return HOUSE_RULES[switch].read(value, switch)
    return bool(value) if value in (0, 1) else read_switch(value, switch)
