"""Errors whose text is written for the user: each names its cause and its cure."""

from .keys import hide_keys


class ExplainedError(Exception):
    """Shown as it is, with no traceback."""


class UsageError(ExplainedError):
    """A flag, setting or input is wrong, so nothing was run."""


class Busy(ExplainedError):
    """The conversation is running elsewhere, or its owner is at a limit."""


def summary(error: BaseException) -> str:
    """Any exception in one short line. Keys are hidden before it is cut, since half a key would not be recognised."""
    return hide_keys(f"{type(error).__name__}: {error}").removesuffix(": ")[:500]
