"""What the public functions share, and the turn that `glassloop.ask` runs."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.config.settings import load_settings
from glassloop.evaluation.output import output_of
from glassloop.log import words
from glassloop.log.to_json import to_json
from glassloop.record.commands import Stop
from glassloop.runtime.attachments import from_paths
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import checked_id, new_id
from glassloop.workspace import Workspace

_workspaces: list[Workspace] = []


def ask(
    workspace: Workspace,
    message: str | Mapping[str, Any],
    thread: str | None,
    attach: Sequence[str | Path] | str | Path = (),
) -> dict[str, Any]:
    runner, setup = workspace.runner(), workspace.default_setup()
    workspace.check(setup)
    thread = new_id() if thread is None else checked_id(thread)
    question = message if isinstance(message, str) else to_json(message)
    attachments = from_paths([attach] if isinstance(attach, str | Path) else attach, workspace.settings.limits)
    feed = runner.ask(thread, question, setup, RunControls(workspace.settings.server), attachments=attachments)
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
        "output": output_of(runner.store, thread, turn),
    }


def workspace_for(
    agent: str | None,
    model: str | None,
    tools: Sequence[str],
    middleware: Sequence[str],
    graph: str | Path | None,
    context: Mapping[str, Any] | None,
) -> Workspace:
    """Calls with the same settings share their tools, graphs and database."""
    if not isinstance(graph, str | Path | None):
        raise UsageError('A graph runs in a process of its own, so name its file, like graph="agent.py:graph".')
    flags = argparse.Namespace(command="ask", agent=agent, model=model, graph=graph and str(graph))
    flags.tools, flags.middleware = list(tools) or None, list(middleware) or None
    flags.folder = Path.cwd()  # that relative paths start from
    flags.context = context if isinstance(context, str | None) else to_json(context)
    settings = load_settings(flags)
    if not any(workspace.settings == settings for workspace in _workspaces):
        _workspaces.append(Workspace(settings))
    return next(workspace for workspace in _workspaces if workspace.settings == settings)
