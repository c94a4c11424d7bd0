"""Who is using the page."""

from agent.runtime.runner import Runner
from agent.workspace import Workspace


def admit(workspace: Workspace) -> Runner:
    return workspace.runner()


def is_hosted() -> bool:
    return False


def account() -> None:
    pass
