"""What the public functions share, and what `glassloop.ask` and `glassloop.replay` do."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glassloop.answer import Answer
from glassloop.config.errors import UsageError
from glassloop.config.settings import load_settings
from glassloop.evaluation.output import output_of
from glassloop.log import captions
from glassloop.log.to_json import as_text, to_json
from glassloop.record.turn_commands import Stop
from glassloop.runtime.attachments import from_paths
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import checked_id, new_id
from glassloop.workspace import Workspace

if TYPE_CHECKING:
    from glassloop.replay.scratch_workspace import ScratchWorkspace

CHANGED_TOOL = "The tool {0} has changed since {1} was recorded, and did not run. To check it, add it to run_tools."

_workspaces: list[Workspace] = []
_scratch: list[tuple[object, "ScratchWorkspace"]] = []  # for replays, each with its settings and `update`


def ask(
    workspace: Workspace,
    message: str | Mapping[str, Any],
    thread: str | None,
    attach: Sequence[str | Path] | str | Path,
) -> Answer:
    runner, setup = workspace.runner(), workspace.default_setup()
    workspace.check(setup)
    thread = new_id() if thread is None else checked_id(thread)
    question = as_text(message)
    attachments = from_paths([attach] if isinstance(attach, str | Path) else attach, workspace.settings.limits)
    if question.strip():
        workspace.engine_for(setup).check_input(setup, question)
    feed = runner.ask(thread, question, setup, RunControls(workspace.settings.server), attachments=attachments)
    try:
        turn = feed.finish()
    except KeyboardInterrupt:
        runner.send(thread, Stop())
        raise
    return Answer(
        text=turn.answer,
        outcome=turn.end.outcome if turn.end else "waiting",
        detail=captions.ending(turn.end) if turn.end else "",
        thread=thread,
        steps=tuple(step.node for step in captions.listed_steps(turn)),
        output=output_of(runner.store, thread, turn),
    )


@dataclass(frozen=True)
class Replayed:
    passed: bool  # all files did
    report: str
    warnings: list[str]


def replay(
    files: Sequence[str | Path],
    flags: argparse.Namespace,
    ignore: str | Sequence[str],
    strict: bool,
    allow_network: bool,
    update: bool,
    run_tools: str | Sequence[str],
) -> Replayed:
    """Calls with the same settings load the graph once."""
    from glassloop.replay.check_exports import ExportChecker, options_for
    from glassloop.replay.scratch_workspace import ScratchWorkspace
    from glassloop.replay.verdict import changed_tools

    if not files:
        raise UsageError("There is nothing to replay. Give one file or more.")
    settings, lines = load_settings(flags), list[str]()
    if not (workspace := next((each for key, each in _scratch if key == (settings, update)), None)):
        _scratch.append(((settings, update), workspace := ScratchWorkspace(settings, goes_live=update)))
    options = options_for(workspace, _as_list(ignore), strict, allow_network, _as_list(run_tools))
    checker = ExportChecker(workspace, options, lines.append, partial(print, file=sys.stderr), update)
    passed, warnings = True, []
    for file in checker.check([*map(Path, files)]):
        passed &= file.passed
        changed = changed_tools(turn.verdict for turn in file.turns)
        warnings += [CHANGED_TOOL.format(tool, file.path.name) for tool in changed]
    return Replayed(passed, "\n".join(lines), warnings)


def _as_list(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def workspace_for(
    agent: str | None,
    model: str | None,
    tools: Sequence[str],
    middleware: Sequence[str],
    graph: str | Path | None,
    context: Mapping[str, Any] | None,
) -> Workspace:
    """Calls with the same settings share their tools, graphs and database."""
    flags = flags_for(graph, context, tools, agent=agent, model=model)
    flags.middleware = list(middleware) or None
    settings = load_settings(flags)
    if not any(workspace.settings == settings for workspace in _workspaces):
        _workspaces.append(Workspace(settings))
    return next(workspace for workspace in _workspaces if workspace.settings == settings)


def flags_for(
    graph: str | Path | None, context: Mapping[str, Any] | None, tools: Sequence[str], **more: str | Path | None
) -> argparse.Namespace:
    if not isinstance(graph, str | Path | None):
        raise UsageError('A graph runs in a process of its own, so name its file, like graph="agent.py:graph".')
    given = {name: value and str(value) for name, value in (more | {"graph": graph}).items()}
    flags = argparse.Namespace(command="ask", tools=list(tools) or None, **given)
    flags.folder = Path.cwd()  # part of the settings, so that a call from another folder gets another workspace
    flags.context = context if isinstance(context, str | None) else to_json(context)
    return flags
