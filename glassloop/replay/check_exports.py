"""What `glassloop replay` and `glassloop.replay` do: check each file, say what was found, and update it if asked."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.log import approval
from glassloop.log.captions import count
from glassloop.record.tape import REFUSED

from .check_conversation import CheckedTurn, Replay, ReplayOptions, check_conversation, check_run_tools
from .export import Export, read_file
from .find_exports import exports_named
from .matching.ignoring import patterns_of
from .report import as_text
from .saved_test import as_recording
from .scratch_workspace import ScratchWorkspace
from .update import recorded_again
from .verdict import Verdict, unchecked_lines

CHANGEABLE = ("agent", "model", "system_prompt", "middleware", "needs_approval", "summarize_at")
OF_A_GRAPH = {"graph_name": "graph", "context": "context"}  # flags, and the fields that they set
GOING_LIVE = "Recording {file} again from turn {turn} on. The model will be called, and real tools will run."
NETWORK = (
    "  Only HTTP is recorded, and not in older files. Record it again, make that call inside a tool that the replay "
    "does not run, or give --allow-network."
)


def options_for(
    workspace: ScratchWorkspace, ignore: Sequence[str], strict: bool, allow_network: bool, run_tools: Sequence[str]
) -> ReplayOptions:
    """Only flags change a recorded setup, so that a replay means the same whatever is in the environment."""
    if strict and ignore:
        raise UsageError("--strict ignores nothing, so --ignore cannot apply. Give only one of them.")
    settings, given = workspace.settings, vars(workspace.settings.flags)
    changes = {name: getattr(settings.setup, name) for name in CHANGEABLE if given.get(name) is not None}
    changes |= {field: given[flag] for flag, field in OF_A_GRAPH.items() if given.get(flag) is not None}
    return ReplayOptions(changes, patterns_of(ignore), strict, allow_network, workspace.opened, frozenset(run_tools))


@dataclass(frozen=True)
class CheckedFile:
    path: Path
    passed: bool  # it goes as it was recorded, or does now that it is updated
    report: str  # all that was said of it
    seconds: float
    turns: Sequence[CheckedTurn]  # up to the first that differs


@dataclass
class ExportChecker:
    workspace: ScratchWorkspace
    options: ReplayOptions
    say: Callable[[str], None]
    warn: Callable[[str], None]  # must show at once, as it comes before real tools run
    update: bool = False
    decision: approval.Decision | None = None  # with `update`, for a call that the recording has no decision on

    def check(self, paths: Sequence[Path]) -> Iterator[CheckedFile]:
        """Each file, and each export in a folder. All are read before any runs."""
        paths = exports_named(paths)
        self.workspace.graphs().warm_up()  # while the files are read
        exports = [self._read(path, named=len(paths) > 1) for path in paths]
        check_run_tools(self.options.run_tools, (turn for export in exports for turn in export.turns))
        passed = 0
        for path, export in zip(paths, exports, strict=True):
            yield (checked := self._check_file(path, export, f"{path}, turn" if len(paths) > 1 else "Turn"))
            passed += checked.passed
        if len(paths) > 1:
            self.say(f"{passed} of {count(len(paths), 'file')} passed.")

    def _read(self, path: Path, named: bool) -> Export:
        try:
            return read_file(path, self.workspace.settings.limits)
        except UsageError as problem:
            raise UsageError(f"{path}: {problem}" if named and str(path) not in str(problem) else problem) from problem

    def _check_file(self, path: Path, export: Export, prefix: str) -> CheckedFile:
        started, turns = time.perf_counter(), self._check_turns(export)
        lines = [f"{prefix} {number}: {as_text(turn.verdict)}" for number, turn in enumerate(turns, 1)]
        if turns[-1].verdict.text.endswith(REFUSED):
            lines.append(NETWORK)
        lines += unchecked_lines(turn.verdict for turn in turns)
        self.say(report := "\n".join(lines))
        passed = turns[-1].verdict.kind != "different" or (self.update and self._update(path, export, len(turns) - 1))
        return CheckedFile(path, passed, report, time.perf_counter() - started, turns)

    def _check_turns(self, export: Export) -> list[CheckedTurn]:
        if not self.update:
            return check_conversation(export.turns, self.workspace, self.options)
        with closing(self._replay(export)) as replay:  # with the real keys, since it may go on live
            if any(recorded.lacks_replies for recorded in replay.recorded_turns):
                return [CheckedTurn(Verdict("different", "The recording lacks the model's replies."))]
            return list(replay.check())

    def _update(self, path: Path, export: Export, first: int) -> bool:
        self.warn(GOING_LIVE.format(file=path, turn=first + 1))
        try:
            with closing(self._replay(export)) as replay:
                turns = recorded_again(replay, first, self.decision)
            unfinished = path.with_name(f"{path.name}.new")
            unfinished.write_bytes(as_recording(Export(export.title, turns)).encode())
            unfinished.replace(path)
        except (ExplainedError, OSError) as problem:
            self.say(f"{path} is left as it was. {problem}")
            return False
        self.say(f"Updated {path}.")
        return True

    def _replay(self, export: Export) -> Replay:
        return Replay(export.turns, self.workspace, self.workspace.runner(), self.options)
