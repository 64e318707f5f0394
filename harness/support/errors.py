"""The errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class PerudoError(Exception):
    """A failure whose message names the cause and the fix."""

    exit_status = 1


class InputError(PerudoError, ValueError):
    """An argument or a file that cannot be used as given."""

    exit_status = 2


class BotError(PerudoError):
    """A bot that does not compile, raises, moves illegally or never finishes."""


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Name the file or key in any error about input that the block raises."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
