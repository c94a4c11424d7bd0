"""The chat page's parts for a user's own graph."""

from collections.abc import Callable

from agent.log.turn import Turn
from agent.setup import Setup


def chooser(setup: Setup) -> Setup:
    return setup


def input_form(setup: Setup, send: Callable[[str], None]) -> bool:
    return False


def notices(turn: Turn) -> None:
    pass


def revision() -> object:
    return None
