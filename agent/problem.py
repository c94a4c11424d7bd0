"""Errors whose text is written for the user: each names its cause and its cure."""


class Problem(Exception):
    """Shown as it is, with no traceback."""


class UsageProblem(Problem):
    """A flag, setting or input is wrong, so nothing was run."""


class Busy(Problem):
    """The conversation is running elsewhere, or its owner is at a limit."""
