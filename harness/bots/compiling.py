"""Compiling a user's bot, and saying in one line why numba cannot."""

import re
from typing import Any

import numba
from numba import types
from numba.core.errors import NumbaError

from harness.bots.closure import Closure
from harness.bots.interface import Strategy
from harness.support.errors import BotError

_COMMON_CAUSES = {
    "Cannot capture the non-constant": "a lambda cannot use the bot's variables, so write a loop",
    "use of yield in a closure": "a generator needs square brackets round it, to make it a list",
    "reflected list": "so long a list, outside the function, must be a numpy array",
    "type of <class 'dict'>": "a dict must be made inside the function that uses it",
    "_lru_cache_wrapper": "a compiled function cannot be cached, so remove @cache or @lru_cache",
    "attribute 'factorial'": "factorials overflow when compiled, so use math.comb or math.gamma(n + 1)",
    "cannot type infer runaway recursion": "a recursive function needs a case that returns without recursing",
    "Unsupported use of cell variable": "a function that calls itself must be defined outside the bot",
    "type of <class 'type'>": "classes do not compile, so use tuples or a namedtuple",
    "IMPORT_NAME": "imports belong at the top of the file",
    "STORE_GLOBAL": "a bot cannot change a global, so keep its state in view.memory",
    "readonly array": "a bot cannot change a global, so keep its state in view.memory",
    "Invalid use of bool with": "can_dudo, can_calza and palifico are values, so leave out the ()",
}


def compile_users(strategy: Strategy, argument_types: tuple[Any, ...]) -> Any:
    decide: Any = Closure(strategy).jitted
    try:
        decide.compile(argument_types)
    except Exception as error:  # Unsupported Python surfaces from numba as many kinds of exception.
        raise _compile_error(strategy, _cause(error), str(error)) from None
    returned = decide.nopython_signatures[0].return_type
    if not isinstance(returned, types.Integer):
        is_fraction = isinstance(returned, types.Float)
        cause = "bid() takes whole numbers, so use // or int()" if is_fraction else f"it returns {returned}"
        raise _compile_error(strategy, f"{cause}. Every path must give DUDO, CALZA or bid(quantity, face)")
    return decide


def _cause(error: Exception) -> str:
    """The one line of numba's long report that says what is wrong."""
    lines = [line.strip(" >") for line in re.sub(r"\x1b\[[\d;]*m", "", str(error)).splitlines()]
    lines = [line for line in lines if line and not line.startswith(("Failed in ", "- Resolution failure"))]
    if not lines or not isinstance(error, NumbaError | numba.core.errors.UnsupportedBytecodeError):
        return f"numba raised {type(error).__name__} ({(lines or [''])[0]:.120})"
    for sign, advice in _COMMON_CAUSES.items():
        if sign in str(error):
            return advice
    if missing := re.search(r"\w+ has no attribute '\w+'", str(error)):
        return missing[0]
    if re.match(r"Unknown attribute '(append|extend|pop|sort)' of type \w*Tuple", lines[0]):
        return "a tuple, or a list outside the function, cannot change. Copy it, or use view.memory"
    if lines[0].startswith("No implementation of function"):
        return f"numba does not support {lines[1]}"[:200]
    return lines[0].partition(" Raised from")[0][:200].rstrip(".")


def _compile_error(strategy: Strategy, cause: str, report: str = "") -> BotError:
    code = strategy.function.__code__
    places = re.findall(r'File "([^"]+)", line (\d+)', report) or re.findall(
        r"Raised from (.+) \((\d+)\)", report
    )
    own_places = [place for place in places if not re.search(r"\b(numba|harness)[/\\]", place[0])]
    file, line = own_places[0] if own_places else (code.co_filename, code.co_firstlineno)
    return BotError(
        f"{strategy.name} does not compile ({file}, line {line}): {cause}. "
        "Fix it, or run it as plain Python with --python or @bot(python=True)."
    )
