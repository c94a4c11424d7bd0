"""Forks a conversation from a step."""

from agent.log.parts import Step
from agent.log.turn import Turn


def fork_form(conversation: str, turn: Turn, step: Step) -> None:
    pass


def origin_link(conversation: str) -> None:
    pass
