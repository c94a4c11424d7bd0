"""The recorder's seeded graphs, each watched in its own odd way and then replayed. ODD_GRAPHS=200 tries more."""

import os

import pytest

from tests.support import odd_graphs
from tests.support.server import say

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(int(os.environ.get("ODD_GRAPHS", len(odd_graphs.WAYS) * 2))))
def test_it_passes_unchanged_and_fails_after_one_change(project, watched, monkeypatch, seed):
    model = "scripted" if seed % 2 else ""
    monkeypatch.setenv("ODD_GRAPHS_MODEL", model)
    project.server.otherwise = lambda request: say(request["messages"][-1]["content"])
    chat = watched(lambda: odd_graphs.outcome(seed))

    project.today(seed=seed, model=model)
    kind, report = project.replay(chat, changes={"graph": "seeded"})
    assert kind == "same", report

    project.today(seed=seed, model=model, changed=True)
    kind, report = project.replay(chat, changes={"graph": "seeded"})
    plan = odd_graphs.Plan(seed, changed=True)
    ran = plan.parts if plan.runs_to_its_end else plan.parts[:1]
    if any(leaf.word == "changed" for part in ran for leaf in part.leaves()):
        assert kind == "different" and "changed" in report, report
    else:
        assert kind == "same" and "as far as the recording goes" in report, report
