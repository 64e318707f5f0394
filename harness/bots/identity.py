"""What makes a bot the same bot."""

import secrets

from harness.bots.closure import Closure
from harness.bots.interface import Strategy


def fingerprint(strategy: Strategy) -> str:
    """Changes whenever a user's code does. The package's own sources are hashed elsewhere."""
    if strategy.is_builtin:
        return strategy.name + strategy.data_digest + "-python" * strategy.python
    closure = Closure(strategy)
    # Nothing that was kept for a bot that can read files may be used again, so it is new every time.
    return closure.fingerprint + ("" if closure.is_sealed else f"~{secrets.token_hex(8)}")


def code_in(code_fingerprint: str) -> str:
    """The part of a fingerprint that the code alone decides."""
    return code_fingerprint.partition("~")[0]
