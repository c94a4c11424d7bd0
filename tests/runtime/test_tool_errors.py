"""Three kinds of tool error, each handled in its own layer."""

import json
import time
from concurrent.futures import Future

import pytest

from glassloop.log import captions
from glassloop.log.repair_history import CRASHED
from glassloop.runtime import sibling_calls
from tests.support.chat import Chat, reach, until
from tests.support.server import call, calls

ODD_TOOLS = '''
import datetime, errno, httpx2, pydantic
from langchain_core.tools import tool
from langgraph.types import Command, interrupt

class Row(pydantic.BaseModel):
    name: str

ring = []
ring.append(ring)
VALUES = {
    "bytes": b"\\xff", "date": {"on": datetime.date(2030, 1, 2)}, "model": Row(name="Ann"), "ring": ring,
    "set": {1}, "nan": float("nan"), "half": "a\\ud83d", "command": Command(goto="agent"),
}

@tool
def give(kind: str) -> object:
    """Give a value."""
    return VALUES[kind]

@tool
def fetch(status: int) -> str:
    """Fail like an HTTP client."""
    if not status:
        raise OSError(errno.ENETUNREACH, "private words")
    httpx2.Response(status, request=httpx2.Request("GET", "http://127.0.0.1/private")).raise_for_status()

@tool
def validate() -> str:
    """Has a bug that looks like bad arguments."""
    return Row(name=None)

@tool
def pause() -> str:
    """Asks the user."""
    return interrupt("Sure?")

@tool
async def grow(items: list[int]) -> int:
    """Changes its arguments."""
    items.append(0)
    return len(items)
'''


@pytest.fixture
def odd(home):
    (home / "odd.py").write_text(ODD_TOOLS)
    return Chat("--tools", "odd.py")


def only_call(turn):
    [made] = turn.tool_calls.values()
    return made


def test_a_transient_error_repeats_one_call_and_the_model_never_knows(chat, server, agent):
    server.will(calls(("fail", {"error": "TimeoutError", "times": 2}), ("pay", {"to": "Sam"})))
    turn = chat.ask(agent=agent)
    assert server.told() == ["worked", "paid Sam"]
    assert sorted(name for name, _ in chat.runs) == ["fail", "fail", "fail", "pay"]
    marks = [mark for step in turn.steps.values() for mark in captions.marks(step)]
    assert marks == [f"fail, attempt {n} failed: TimeoutError: private words" for n in (1, 2)]


def test_after_three_attempts_the_model_gets_an_error_result(chat, server, agent):
    server.will(call("fail", {"error": "ConnectionResetError"}))
    made = only_call(chat.ask(agent=agent))
    assert (made.status, len(chat.runs)) == ("error", 3)
    assert [retry.wait for retry in made.retries] == [0.001, 0.002, 0]
    assert "cannot reach its service" in server.told()[0] and b"private" not in server.bodies[-1]


def test_a_tool_with_side_effects_is_never_retried(chat, server, agent):
    server.will(call("pay", {"to": "Sam", "fails": True}))
    made = only_call(chat.ask(agent=agent))
    assert (len(chat.runs), len(made.retries)) == (1, 1)
    assert "do not repeat" in server.told()[0]


def test_a_permanent_error_tells_the_model_how_to_correct_itself(chat, server, agent):
    returned = {"error": "No such city", "suggestion": "Try Rome."}
    wrong = [("add", {"a": "many"}), ("ad", {}), ("fail", {"error": "ToolException"}), ("echo", {"value": returned})]
    server.will(calls(*wrong))
    turn = chat.ask(agent=agent)
    assert turn.answered
    assert [made.status for made in turn.tool_calls.values()] == ["error"] * 4
    for told, cure in zip(server.told(), ["b: Field required", "Use add.", "Try Paris.", "Try Rome."], strict=True):
        assert cure in told
    assert sorted(name for name, _ in chat.runs) == ["echo", "fail"]


@pytest.mark.parametrize("error", ["KeyError", "SystemExit"])
def test_a_bug_fails_the_turn_loudly_and_the_model_never_sees_its_text(chat, server, agent, error):
    server.will(call("fail", {"error": error}))
    turn = chat.ask(agent=agent)
    assert (turn.end.outcome, turn.steps[turn.end.step].node) == ("failed", "tools")
    assert "probes.py" in turn.end.traceback and "private words" in turn.end.traceback
    assert chat.ask(agent=agent).answered
    assert server.told() == [CRASHED]
    assert len(chat.runs) == 1 and b"private" not in server.bodies[-1]


@pytest.fixture
def slow_pools(monkeypatch):
    """Each thread of a pool picks its work up later than the one before, as on a busy machine."""
    pick_up, delays = Future.set_running_or_notify_cancel, iter([0.05, 0.1, 0.15, 0.2, 0.25])

    def late(future):
        time.sleep(next(delays, 0))
        return pick_up(future)

    monkeypatch.setattr(Future, "set_running_or_notify_cancel", late)
    monkeypatch.setattr(sibling_calls, "PATIENCE", 60)


def test_the_siblings_of_a_bug_keep_their_results(chat, server, home, agent, slow_pools):
    server.will(calls(("pay", {"to": "Sam"}), ("fail", {"error": "KeyError"}), ("wait_for", {"file": "late"})))
    feed = chat.start(agent=agent)
    reach(feed, lambda turn: any(made.status == "crashed" for made in turn.tool_calls.values()))
    (home / "late").touch()
    assert feed.finish().end.outcome == "failed"
    chat.ask()
    assert server.told() == ["paid Sam", CRASHED, "late came"]


@pytest.mark.parametrize(("status", "attempts"), [(0, 3), (429, 3), (503, 3), (404, 0)])
def test_an_http_error_is_sorted_by_its_status(odd, server, status, attempts):
    server.will(call("fetch", {"status": status}))
    made = only_call(odd.ask())
    assert (made.status, len(made.retries)) == ("error", attempts)
    assert b"private" not in server.bodies[-1]


def test_a_validation_error_inside_a_tool_is_a_bug(odd, server):
    server.will(call("validate"))
    assert only_call(odd.ask()).status == "crashed"


@pytest.mark.parametrize("reply", [call("pause"), call("give", {"kind": "command"})])
def test_a_tool_that_needs_its_own_graph_says_so(odd, server, agent, reply):
    server.will(reply)
    assert "--graph" in odd.ask(agent=agent).end.message
    assert odd.ask(agent=agent).answered


def test_an_async_tool_runs_and_cannot_change_the_history(odd, server):
    server.will(call("grow", {"items": [1]}))
    odd.ask()
    assert server.told() == ["2"]
    assert server.requests[-1]["messages"][2]["tool_calls"][0]["function"]["arguments"] == '{"items": [1]}'


def test_any_json_value_reaches_the_model_as_json(chat, server, agent):
    values = [[], {}, None, 0, False, ["a", "b"], [{"type": "image"}], [{"type": "text", "size": 1}], {"error": None}]
    server.will(calls(*(("echo", {"value": value}) for value in [*values, "", "a\0b"])))
    turn = chat.ask(agent=agent)
    assert [json.loads(told) for told in server.told()[:-2]] == values
    assert server.told()[-2:] == ["(empty result)", "a\0b"]
    assert {made.status for made in turn.tool_calls.values()} == {"success"}
    assert chat.ask(agent=agent).answered


def test_any_other_value_reaches_the_model_as_text(odd, server):
    kinds = {"bytes": "xff", "date": "2030", "model": "Ann", "ring": "...", "set": "1", "nan": "NaN", "half": "a�"}
    server.will(calls(*(("give", {"kind": kind}) for kind in kinds)))
    assert odd.ask().answered
    for told, expected in zip(server.told(), kinds.values(), strict=True):
        assert expected in told


@pytest.mark.parametrize("number", [2**64, -(10**40)])
def test_a_huge_number_survives_a_checkpoint(chat, server, number):
    server.will(calls(("add", {"a": number, "b": 1}), ("pay", {"to": "Sam"})))
    assert chat.ask(agent="create_agent", middleware=("approval",)).pause
    assert chat.answer({"decisions": [{"type": "approve"}]}).answered
    assert server.told() == [str(number + 1), "paid Sam"]


def test_forty_calls_run_at_once_and_answer_in_order(chat, server, home, agent):
    server.will(calls(*(("wait_for", {"file": str(n)}) for n in range(40))))
    feed = chat.start(agent=agent)
    until(lambda: len(chat.runs) == 40)
    for n in reversed(range(40)):
        (home / str(n)).touch()
    assert feed.finish().answered
    assert server.told() == [f"{n} came" for n in range(40)]
