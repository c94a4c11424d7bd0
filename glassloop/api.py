"""Runs a turn for `glassloop.ask`."""

import argparse
from typing import Any

from glassloop.config.settings import Settings, load_settings
from glassloop.log import words
from glassloop.record.commands import Stop
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import checked_id, new_id
from glassloop.workspace import Workspace

_workspaces: list[Workspace] = []


def ask(message: str, thread: str | None, options: dict[str, Any]) -> dict[str, Any]:
    workspace = _workspace(load_settings(argparse.Namespace(command="ask", **options)))
    runner, setup = workspace.runner(), workspace.default_setup()
    workspace.check(setup)
    thread = new_id() if thread is None else checked_id(thread)
    feed = runner.ask(thread, message, setup, RunControls(workspace.settings.server))
    try:
        turn = feed.finish()
    except KeyboardInterrupt:
        runner.send(thread, Stop())
        raise
    return {
        "text": turn.answer,
        "outcome": turn.end.outcome if turn.end else "waiting",
        "detail": words.ending(turn.end) if turn.end else "",
        "thread": thread,
        "steps": tuple(step.node for step in words.listed_steps(turn)),
    }


def _workspace(settings: Settings) -> Workspace:
    """Calls with the same settings share their tools, graphs and database."""
    if not any(workspace.settings == settings for workspace in _workspaces):
        _workspaces.append(Workspace(settings))
    return next(workspace for workspace in _workspaces if workspace.settings == settings)
