"""Seeded graphs of odd parts run bare and watched, in the active environment's Python, which may have old libraries."""

import ast
import os
import sys
from pathlib import Path

import pytest

from glassloop.config.limits import Limits
from glassloop.replay.export.json_file import as_json, export_of, read_export
from tests.support import odd_graphs

SEEDS = 35


@pytest.mark.slow
def test_odd_graphs_run_the_same_when_watched_and_every_export_imports(project):
    python = Path(os.environ.get("VIRTUAL_ENV") or sys.prefix, "bin", "python")
    command = (python, odd_graphs.__file__, "0", str(SEEDS))
    bare, watched = project.run(*command, text=True), project.watch(*command, text=True)
    assert (watched.returncode, watched.stdout) == (0, bare.stdout)
    assert watched.stderr.count("glassloop:") == 1  # that it is recording

    outcomes = [ast.literal_eval(line.partition(" ")[2]) for line in bare.stdout.splitlines()]
    store, recorded = project.store(), project.recorded()
    assert len(recorded) == len(outcomes) == SEEDS
    for conversation, _ in recorded:
        [turn] = read_export(as_json(export_of(store, conversation.id)).encode(), Limits()).turns
        plan = odd_graphs.Plan(int(turn.question.removeprefix("Question ")))
        expected = "answered" if plan.parts[-1].kind == "answer" else "failed"
        assert not turn.notices
        assert not plan.runs_to_its_end or turn.end.outcome == expected
        if turn.answered:
            assert turn.answer == outcomes[plan.seed][0][1][-1]
