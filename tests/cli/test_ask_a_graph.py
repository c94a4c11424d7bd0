"""Steering a user's graph from the terminal."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from glassloop.log.repair_history import UNKNOWN
from glassloop.record.turn_commands import Go, Pace
from tests.support.chat import COMMAND, Chat, reach, runs_in, until
from tests.support.server import call

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parents[1] / "user_graphs/project"
ORDER = f"{PROJECT}/src/agent/forms.py:order"
WAITS = """
from langchain.agents import create_agent
from tests.support.probes import wait_for

graph = create_agent("openai:scripted", [wait_for])
"""


def test_interrupts_are_answered_by_id_one_at_a_time(ask):
    def order(*arguments):
        return ask("--graph", ORDER, "--thread", "t", *arguments)

    assert order('{"itme": "hat"}').status == 2
    waiting = order("--json", '{"item": "hat"}')
    ids = {each["node"]: each["id"] for each in json.loads(waiting.out.splitlines()[-1])["interrupts"]}
    assert all(f"({node}, id {name})" in waiting.err for node, name in ids.items())
    for answer, fault in [({"0" * 32: "red"}, "No interrupt with the id"), ({ids["ask_count"]: ""}, "answer is empty")]:
        refused = order("--answer", json.dumps(answer))
        assert refused.status == 2 and fault in refused.err
    assert order("--answer", json.dumps({ids["ask_count"]: 2})).status == 3
    assert json.loads(order("--answer", "red").out) == {"item": "hat", "colour": "red", "count": 2}


def test_after_a_kill_in_a_tool_two_lines_say_how_to_go_on(ask, home, server, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    (home / "waits.py").write_text(WAITS)
    flags = ["--graph", "waits.py:graph", "--thread", "t"]
    server.will(call("wait_for", {"file": "never"}))
    with subprocess.Popen([COMMAND, "ask", *flags, "Wait"], stderr=subprocess.DEVNULL) as killed:
        until(lambda: runs_in(home))
        killed.kill()

    failed = ask(*flags, "And?")
    cause, cure = failed.err.splitlines()
    assert (failed.status, server.refusals.pop()) == (1, "a call with no result")
    assert cause.endswith("because the call to wait_for has no result.")
    closed = ask(*shlex.split(cure.partition("go on: ")[2])[2:])
    assert (closed.out, server.told(), len(runs_in(home))) == ("Done.\n", [UNKNOWN], 1)


def test_an_edit_at_a_breakpoint_is_what_another_process_approves(home, server):
    shutil.copytree(PROJECT / "src", home / "src")
    flags = ["--graph", "src/agent/bank.py:by_call"]
    server.will(call("pay", {"to": "Bo", "amount": 500}, id="fee"))
    chat = Chat(*flags)
    try:
        feed = chat.start(controls={"pace": Pace(breakpoints=("tools",))})
        chat.send(Go(pause=reach(feed, lambda turn: turn.held).pause_id, edits={"fee": {"to": "Bo", "amount": 5}}))
        assert feed.finish().pause
    finally:
        chat.workspace.graphs().close()

    subprocess.run([COMMAND, "ask", *flags, "--thread", "test", "--approve"], check=True, capture_output=True)
    assert json.loads((home / "payments.jsonl").read_text()) == {"to": "Bo", "amount": 5}
    assert server.told() == ["paid Bo 5"]
