"""Reading names, numbers and settings as people type them."""

import difflib
import math
import re
import shlex
import sys
from collections.abc import Iterable
from typing import Any

from harness.support.errors import InputError

_SWITCH_WORDS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_LISTED_AT_MOST = 12


def fold(name: str) -> str:
    """The form in which names are compared: letter case, outer spaces and `-` or `_` don't count."""
    return name.strip().casefold().replace("-", "_")


def choose(name: str, choices: Iterable[str], what: str) -> str:
    """The choice that `name` spells. Otherwise an error that offers the nearest one."""
    spellings = {fold(choice): choice for choice in choices}
    if fold(name) in spellings:
        return spellings[fold(name)]
    nearest = difflib.get_close_matches(fold(name), spellings, n=1)
    hint = f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
    if not spellings:
        hint = " There are none."
    elif len(spellings) <= _LISTED_AT_MOST:
        hint += f" Choose from: {', '.join(spellings.values())}."
    raise InputError(f"unknown {what} {name.strip()!r}.{hint}")


def read_number(value: object, what: str) -> float:
    """A finite number, from a number or from text such as `0.25` or `25%`."""
    text = str(value).strip()
    try:
        # Shifting the exponent keeps 35% equal to 0.35 to the last bit, which dividing would not.
        number = float(text[:-1].strip() + "e-2" if text.endswith("%") else text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} must be a number such as 0.25 or 25%, not {text!r}.")
    return number + 0.0


def without_noise(number: float) -> float:
    """The short number that arithmetic just missed: 0.3 for 0.30000000000000004. A sixth stays a sixth."""
    short = float(f"{number:.12g}")
    return short if math.isclose(short, number, rel_tol=1e-15) else number


def read_switch(value: object, what: str) -> bool:
    word = fold(str(value))
    if word not in _SWITCH_WORDS:
        raise InputError(f"{what} must be yes or no, not {value!r}.")
    return _SWITCH_WORDS[word]


def read_settings(text: str) -> dict[str, str]:
    """The pairs in `key=value,key=value`."""
    settings: dict[str, str] = {}
    for pair in filter(str.strip, text.split(",")):
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"{pair.strip()!r} is not a setting. Write name=value, as in challenge=0.2.")
        if fold(key) in settings:
            raise InputError(f"{key.strip()!r} is set twice. Keep one.")
        settings[fold(key)] = value.strip()
    return settings


def check_range(what: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(f"{what} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def plural(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def with_error(value: float, se: float, decimals: int = 4) -> str:
    """An estimate and its standard error. An exact value stands alone, and NaN is unknown."""
    if math.isnan(value):
        return "-"
    error = "" if se == 0 else " ± ?" if math.isnan(se) else f" ± {max(se, 10**-decimals):.{decimals}f}"
    return f"{value:.{decimals}f}{error}"


def command_line(words: Iterable[object]) -> str:
    """A command to suggest, quoted for this platform's shells."""
    texts = [str(word) for word in words]
    if sys.platform != "win32":
        return shlex.join(texts)
    # cmd and PowerShell share only double quotes, and both split a bare word at a comma.
    return " ".join(text if re.fullmatch(r"[\w./\\:-]+", text) else f'"{text}"' for text in texts)
