"""The rule switches and their presets."""

from collections.abc import Mapping
from typing import NamedTuple

from harness.support.errors import InputError
from harness.support.text import check_range, choose, read_settings, read_switch

MIN_SEATS = 2
MAX_SEATS = 6
MAX_DICE = 5
MAX_TOTAL = MAX_SEATS * MAX_DICE
ACES = 1
FACES = 6


class Rules(NamedTuple):
    """The starting dice and the six switches. "Heads up" means that two players are left."""

    dice: int = MAX_DICE
    calza: bool = True
    palifico: bool = True
    open_on_aces: bool = True
    calza_in_palifico: bool = True
    calza_heads_up: bool = True
    palifico_heads_up: bool = True

    @property
    def name(self) -> str:
        """The shortest text from which `read_rules` gives these switches."""
        return min((self._spelled_from(preset) for preset in PRESETS), key=len)

    def _spelled_from(self, preset: str) -> str:
        changes = ",".join(
            f"{switch}={'yes' if getattr(self, switch) else 'no'}"
            for switch in SWITCHES
            if getattr(self, switch) != getattr(PRESETS[preset], switch)
        )
        return f"{preset}:{changes}" if changes else preset


SWITCHES = Rules._fields[1:]
PRESETS = {
    "perudo": Rules(),
    "classic": Rules(calza=False, palifico=False),
    "strict": Rules(
        open_on_aces=False, calza_in_palifico=False, calza_heads_up=False, palifico_heads_up=False
    ),
}

RulesLike = Rules | str | Mapping[str, object]


def read_rules(rules: RulesLike, dice: int | None = None) -> Rules:
    """Rules from `strict`, `strict:calza_heads_up=yes` or `{"preset": "strict", "calza_heads_up": True}`."""
    if isinstance(rules, str):
        preset, _, changes = rules.partition(":")
        rules = {"preset": preset, **read_settings(changes)}
    if isinstance(rules, Mapping):
        settings = {choose(key, ("preset", *SWITCHES), "rule switch"): value for key, value in rules.items()}
        rules = PRESETS[choose(str(settings.pop("preset", "perudo")), PRESETS, "rules")]
        rules = rules._replace(**{key: read_switch(value, key) for key, value in settings.items()})
    if not isinstance(rules, Rules):
        raise InputError(f"rules must be a name such as 'perudo', or a table of switches, not {rules!r}.")
    switches = (bool(switch) for switch in rules[1:])
    return Rules(check_range("dice", rules.dice if dice is None else dice, 1, MAX_DICE), *switches)
