"""A graph that runs from its source, in a child process."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from glassloop.config.errors import UsageError
from glassloop.record.turn_commands import Go, Pace
from glassloop.replay.fork import Changes, fork
from glassloop.runtime.engine import RunControls
from tests.support.chat import COMMAND, reach, until
from tests.support.server import call, say

pytestmark = pytest.mark.slow

ECHO = """
from langgraph.graph import START, MessagesState, StateGraph
from .words import WORD

def echo(state):
    return {"messages": [("ai", f"{WORD} {len(state['messages'])}")]}

graph = StateGraph(MessagesState).add_node(echo).add_edge(START, "echo").compile()
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


def pid_in(file):
    return int(until(lambda: file.exists() and file.read_text()))


@pytest.mark.parametrize("graph", ["chat", "by_hand"])
def test_requests_are_the_bytes_that_were_sent_and_tools_are_matched_to_their_calls(local, model, graph):
    model.will(call("price", {"item": "tea"}))
    turn = local.ask(graph=graph)
    assert "".join(local.store.before(local.thread)[1]).encode() == model.bodies[-1]
    assert [e.url for e in turn.events if e.kind == "request_sent"] == [f"{model.url}/chat/completions"] * 2
    [made] = turn.tool_calls.values()
    assert list(turn.steps.values())[1].tool_calls == [made]
    assert [route.returned for step in turn.steps.values() for route in step.routes] == [("tools",), ("__end__",)]


def test_a_request_that_cannot_be_overheard_is_rebuilt(local):
    [request] = [event for event in local.ask("Jump", graph="hops").events if event.kind == "request_sent"]
    assert request.url == ""
    assert json.loads("".join(request.delta))["messages"] == [{"role": "user", "content": "Jump"}]


def test_a_tool_that_crashes_shows_where(local, model):
    model.will(call("price", {"item": "bug"}))
    turn = local.ask()
    assert [made.status for made in turn.tool_calls.values()] == ["crashed"]
    assert "The node tools failed. KeyError" in turn.end.message
    assert 'chat.py", line' in turn.end.traceback


def test_a_call_can_be_edited_at_a_breakpoint_inside_a_subgraph(local, model):
    model.will(call("price", {"item": "tea"}))
    feed = local.start(graph="nested_chat", controls={"pace": Pace(breakpoints=("clerk:tools",))})
    [made] = reach(feed, lambda turn: turn.held).tool_calls
    local.send(Go(edits={made: {"item": "coffee"}}))
    assert feed.finish().answered
    assert model.told() == ["coffee: 5"]


def test_a_fork_can_start_inside_a_subgraph(local, model):
    model.will(call("price", {"item": "tea"}), say("It is 5."), say("It is 9."))
    turn = local.ask(graph="nested_chat")
    results, step = dict.fromkeys(turn.tool_calls, "tea: 9"), list(turn.steps.values())[-1]
    local.thread = fork(local.runner, local.thread, turn, step, Changes(turn.setup, results=results), RunControls())
    new = local.runner.follow(local.thread).finish()
    assert (new.answer, len(model.bodies), model.told()) == ("It is 9.", 3, ["tea: 9"])
    assert [step.node for step in new.steps.values()] == ["clerk", "clerk:think", "clerk:tools", "clerk:think"]
    local.ask(graph="nested_chat")
    assert model.told() == ["tea: 9"]


def test_prints_and_reads_cannot_touch_the_channel(local):
    assert local.ask("print", graph="unruly").end.output == {"text": ""}


def test_the_projects_env_reaches_the_graph_and_its_keys_go_no_further(local):
    assert local.ask("SHOP_TOKEN", graph="unruly").end.output == {"text": "[key hidden]"}
    assert "SHOP_TOKEN" not in os.environ


def test_a_crash_fails_one_turn_and_loses_neither_history_nor_memories(local, model):
    local.ask("milk", graph="remembers")
    assert "process ended (exit status 7)" in local.ask("crash", graph="unruly").end.message
    assert local.ask("eggs", graph="remembers").end.output == {"text": "milk"}


def test_stop_ends_even_a_node_that_never_yields(local, tmp_path):
    feed = local.start(f"hang {tmp_path / 'pid'}", graph="unruly")
    pid = pid_in(tmp_path / "pid")
    local.stop()
    assert feed.finish().end.outcome == "stopped"
    assert local.ask("so", graph="factory").answered
    until(lambda: not is_running(pid))


def test_a_host_dies_with_glassloop_even_when_it_is_stuck(project, home):
    asking = subprocess.Popen([COMMAND, "ask", "--graph", project, "--graph-name", "unruly", f"hang {home / 'pid'}"])
    pid = pid_in(home / "pid")
    asking.kill()
    asking.wait()
    until(lambda: not is_running(pid))


def test_ask_prints_the_output_of_a_graph_in_another_environment(project, other_python, home):
    command = [COMMAND, "ask", "--graph", ".", "--graph-name", "poem", "--python", other_python, "rain"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert (done.returncode, json.loads(done.stdout)) == (0, {"text": "RAIN 0 / RAIN 1"})


def test_saving_reloads_and_keeps_the_conversation_and_a_fault_is_mended_by_the_next_save(open_graph):
    write({"ui/__init__.py": "", "ui/graph.py": ECHO, "ui/words.py": "WORD = 'one'"})
    chat = open_graph("ui/graph.py:graph")
    graphs = chat.workspace.graphs()
    assert chat.ask().answer == "one 1"
    revision = graphs.revision()

    write({"ui/words.py": "\nWORD = ("})
    assert graphs.revision() != revision
    revision = graphs.revision()
    with pytest.raises(UsageError, match=r"failed to load at ui/words.py, line 2\. SyntaxError"):
        chat.workspace.check(chat.setup)
    assert graphs.revision() == revision

    write({"ui/words.py": "WORD = open('word.txt').read()", "word.txt": "two"})
    assert chat.ask().answer == "two 3"
    write({"word.txt": "three"})
    assert chat.ask().answer == "three 5"


def test_what_cannot_be_loaded_is_explained_and_leaves_the_other_graphs_working(open_graph):
    faults = {
        "./needs.py:graph": r"needs.py, line 1\. ModuleNotFoundError.* uv pip install --python \S+ langchain-absent",
        "./email.py:grpah": r"email.py has no variable 'grpah'\. Name one of these after the colon: graph",
        "./email.py:WORD": "It is a str. Name a graph",
        "./gone.py:graph": "There is no file .*gone.py",
        "./leaves.py:graph": r"leaves.py, line 1\. SystemExit: Set a key",
    }
    graphs = {target: target for target in ["./email.py:graph", *faults]}
    write({"langgraph.json": json.dumps({"graphs": graphs}), "needs.py": "import langchain_absent"})
    write({"email.py": "WORD = 'hi'" + ECHO.replace("from .words import WORD", "")})
    write({"leaves.py": "raise SystemExit('Set a key')"})
    chat = open_graph(".")
    for graph, fault in faults.items():
        with pytest.raises(UsageError, match=fault):
            chat.workspace.graphs().description(graph)
    assert chat.ask().answer == "hi 1"


def test_the_projects_own_environment_is_used_and_sees_nothing_of_ours(open_graph):
    write({"graph.py": ""})
    venv.create(".venv", symlinks=sys.platform != "win32")
    chat = open_graph("graph.py:graph")
    with pytest.raises(UsageError, match=r"LangGraph is not installed for .*\.venv/bin/python\. Run: uv pip"):
        chat.workspace.check(chat.setup)


def test_the_stores_index_is_honoured(open_graph):
    source = """
from langgraph.func import entrypoint

def embed(texts):
    return [[text.count("tea"), text.count("jam")] for text in texts]

@entrypoint()
def graph(query, *, store):
    for word in ("tea", "jam"):
        store.put(("shelf",), word, {"text": word})
    return store.search(("shelf",), query=query)[0].key
"""
    config = {"graphs": {"g": "./g.py:graph"}, "store": {"index": {"embed": "./g.py:embed", "dims": 2}}}
    write({"g.py": source, "langgraph.json": json.dumps(config)})
    chat = open_graph(".")
    assert [chat.ask(f"more {word}").end.output for word in ("jam", "tea")] == ["jam", "tea"]
