"""The files in graphs/ and recipes/ are ordinary LangGraph code."""

import json
import subprocess
import sys
from pathlib import Path
from threading import Barrier

import pytest
from langchain_core.messages import ToolMessage

from glassloop.agent.graphs import IMPLEMENTATIONS
from glassloop.agent.tools import calculator
from glassloop.config.agents import AGENTS
from tests.agent.fake import Chat, Fake, call, calls

LOOPS = [entry.name for entry in IMPLEMENTATIONS]
WITHOUT_TOOLS = {"grade", "flaky", "cache", "mistakes", "workflow"}


def test_the_five_loops_send_the_same_messages():
    first, second = call("calculator", expression="1+1"), call("calculator", expression="2+2")
    requests = []
    for entry in IMPLEMENTATIONS:
        model = Fake(calls(first, second), "2 and 4", "Bye")
        chat = Chat(entry.load().build(model, [calculator], run_tool=calculator.invoke))
        assert [chat.ask("Add"), chat.ask("Thanks")] == ["2 and 4", "Bye"]
        assert [message.type for message in chat.state["messages"]] == [
            "human",
            "ai",
            "tool",
            "tool",
            "ai",
            "human",
            "ai",
        ]
        requests.append(model.requests)
    assert requests == [requests[0]] * 5


@pytest.mark.parametrize("name", sorted(set(AGENTS) - WITHOUT_TOOLS))
def test_parallel_calls_go_through_run_tool_at_the_same_time(name):
    together = Barrier(2, timeout=20)

    def run_tool(tool_call):
        together.wait()
        return ToolMessage("from the boundary", tool_call_id=tool_call["id"])

    both = calls(call("calculator", expression="1"), call("calculator", expression="2"))
    model = Fake(lambda messages: "Done" if messages[-1].type == "tool" else both)
    Chat(AGENTS[name].load().build(model, [calculator], run_tool=run_tool)).ask("Go")
    assert [message["content"] for message in model.requests[-1][-2:]] == ["from the boundary"] * 2


READER = '''
import json, runpy, sys
from langchain_core.tools import tool

sys.modules["agent"] = sys.modules["glassloop"] = None  # importing either is now an error
from fake import Fake, call, calls

@tool
def double(number: int) -> int:
    """Double a number."""
    return 2 * number

def reply(messages):
    return messages[-1].text if messages[-1].type == "tool" else calls(call("double", number=21))

answers = {}
for name, file, uses_tools in json.loads(sys.argv[1]):
    graph = runpy.run_path(file)["build"](Fake(reply if uses_tools else "42"), [double])
    state = graph.invoke({"messages": [{"role": "user", "content": "Hi"}]}, {"configurable": {"thread_id": "1"}})
    answers[name] = state["messages"][-1].text
print(json.dumps(answers))
'''


@pytest.mark.slow
def test_each_file_runs_when_copied_to_an_empty_folder(tmp_path):
    (tmp_path / "fake.py").write_bytes(Path(__file__).with_name("fake.py").read_bytes())
    files = []
    for name, entry in AGENTS.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "copy.py").write_text(entry.source, encoding="utf-8")
        files.append((name, f"{name}/copy.py", name not in WITHOUT_TOOLS))
    done = subprocess.run(
        [sys.executable, "-c", READER, json.dumps(files)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == dict.fromkeys(AGENTS, "42")


def test_listing_the_agents_and_middleware_loads_no_langchain():
    code = "import sys, glassloop.config.agents; print([m for m in sys.modules if m.startswith('lang')])"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2], text=True) == "[]\n"
