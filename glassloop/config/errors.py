"""Errors whose text is written for the user: each names its cause and its cure."""

from collections.abc import Callable

from .keys import hide_keys


class ExplainedError(Exception):
    """Shown as it is, with no traceback."""


class UsageError(ExplainedError):
    """A flag, setting or input is wrong, so nothing was run."""


class Busy(ExplainedError):
    """The conversation is running elsewhere, or its owner is at a limit."""


def summary(error: BaseException, hide: Callable[[str], str] = hide_keys) -> str:
    """Any exception in one short line. Keys are hidden before it is cut, since half a key would not be recognised."""
    return hide(f"{type(error).__name__}: {text_of_error(error)}").removesuffix(": ")[:500]


def text_of_error(error: BaseException) -> str:
    """`str(error)`, or its arguments if its own `__str__` is broken."""
    for write in (str, BaseException.__str__):
        try:
            return write(error)
        except Exception:
            continue
    return ""
