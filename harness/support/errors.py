"""The errors that users are meant to read."""


class PerudoError(Exception):
    """A failure whose message names the cause and the fix."""

    exit_status = 1


class InputError(PerudoError, ValueError):
    """An argument or a file that cannot be used as given."""

    exit_status = 2


class BotError(PerudoError):
    """A bot that does not compile, raises, moves illegally or never finishes."""
