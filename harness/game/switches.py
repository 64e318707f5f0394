"""The rules in the form that compiled code and bots read."""

from collections import namedtuple
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from harness.game.rules import HOUSE_RULES, SWITCHES, Rules
from harness.support.structs import Bytes, Struct, compile_members

_FLAGS = {
    f"{switch}_{value}".replace("-", "_"): (switch, value)
    for switch, values in HOUSE_RULES.items()
    for value in values
}


class Switches(Struct):
    """Every field of `Rules`, and a flag for each value of a house rule, such as `aces_wild_low`."""

    __annotations__ = {
        "dice": int,
        **{name: bool for name in (*SWITCHES, *_FLAGS) if name not in HOUSE_RULES},
        "_choices": Annotated[Bytes, len(HOUSE_RULES)],
    }

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _in_words(index: int, words: tuple[str, ...]) -> property:
    return property(lambda self: words[self._choices[index]])


for _index, (_switch, _words) in enumerate(HOUSE_RULES.items()):
    setattr(Switches, _switch, _in_words(_index, _words))
compile_members(Switches)


@cache
def switches_of(rules: Rules) -> Switches:
    switches = Switches.new()
    for name in Rules._fields:
        if name not in HOUSE_RULES:
            setattr(switches, name, getattr(rules, name))
    for flag, (switch, value) in _FLAGS.items():
        setattr(switches, flag, getattr(rules, switch) == value)
    switches._choices[:] = [words.index(getattr(rules, switch)) for switch, words in HOUSE_RULES.items()]
    return switches


_PUBLIC_FIELDS: tuple[str, ...] = (Switches.layout.names or ())[:-1]
SwitchValues = namedtuple("SwitchValues", _PUBLIC_FIELDS)  # type: ignore[misc]


@cache
def switch_values(rules: Rules) -> Any:
    """The same by value, which stays in registers, so that loops over many games can be vectorised."""
    return SwitchValues(*(getattr(switches_of(rules), name) for name in _PUBLIC_FIELDS))
