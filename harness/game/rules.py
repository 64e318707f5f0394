"""The rule switches and their presets."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from harness.support.errors import InputError
from harness.support.text import check_range, choose, read_settings, read_switch

MIN_SEATS = 2
MAX_SEATS = 6
MAX_DICE = 5
MAX_TOTAL = MAX_SEATS * MAX_DICE
ACES = 1
FACES = 6


# Each house rule's values, with its default first.
HOUSE_RULES = {
    "aces": ("halved", "wild-low", "wild-high", "plain"),
    "raises": ("quantity-first", "never-lower", "face-first"),
    "palifico_face": ("locked", "one-die"),
    "calza_by": ("mover", "anyone"),
    "calza_reward": ("regain", "bidder-pays", "others-pay"),
    "loss": ("one", "difference", "bluff"),
}


class Rules(NamedTuple):
    """The starting dice and the switches. "Heads up" means that two players are left."""

    dice: int = MAX_DICE
    calza: bool = True
    palifico: bool = True
    open_on_aces: bool = True
    calza_in_palifico: bool = True
    calza_heads_up: bool = True
    palifico_heads_up: bool = True
    aces: str = HOUSE_RULES["aces"][0]
    raises: str = HOUSE_RULES["raises"][0]
    palifico_face: str = HOUSE_RULES["palifico_face"][0]
    calza_by: str = HOUSE_RULES["calza_by"][0]
    calza_reward: str = HOUSE_RULES["calza_reward"][0]
    loss: str = HOUSE_RULES["loss"][0]

    @property
    def name(self) -> str:
        """The shortest text from which `read_rules` gives these switches."""
        return min((self._spelled_from(preset) for preset in PRESETS), key=len)

    @property
    def house_rules(self) -> dict[str, str]:
        """The house rules that are not at their defaults."""
        chosen = {switch: getattr(self, switch) for switch in HOUSE_RULES}
        return {switch: value for switch, value in chosen.items() if value != HOUSE_RULES[switch][0]}

    def to_dict(self) -> dict[str, Any]:
        """`name`, `dice` and every switch, as files hold them."""
        return {"name": self.name, **self._asdict()}

    def _spelled_from(self, preset: str) -> str:
        changes = ",".join(
            f"{switch}={value if switch in HOUSE_RULES else 'yes' if value else 'no'}"
            for switch in SWITCHES
            if (value := getattr(self, switch)) != getattr(PRESETS[preset], switch)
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
    if rules.aces == "halved" and rules.raises == "face-first":
        raise InputError(
            "with raises=face-first and halved aces, the bidding could go round for ever. "
            "Add aces=plain, aces=wild-low or aces=wild-high."
        )
    return rules


def _read_value(value: Any, switch: str) -> bool | str:
    if switch in HOUSE_RULES:
        return choose(str(value), HOUSE_RULES[switch], f"value of {switch}")
    return bool(value) if value in (0, 1) else read_switch(value, switch)
