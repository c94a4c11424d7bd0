import io
import json
import threading

import pytest

from glassloop.config.errors import UsageError
from glassloop.config.model_spec import ModelAddress
from glassloop.replay.align_steps import aligned, shape_notes
from glassloop.replay.compare import Comparison
from glassloop.replay.matching.difference import difference_of
from glassloop.replay.verdict import verdict_on
from glassloop.runtime.engine import RunControls
from tests.support.chat import IMPLEMENTATIONS, Chat, runs_in, until
from tests.support.server import call, calls, refuse, say

PREBUILT = {"agent": "create_agent"}
APPROVAL = {"agent": "create_agent", "middleware": ("approval",)}


def start(chat, *changes, question="Go", live=False):
    comparison = Comparison(chat.runner, "test")
    setups = [chat.setup.model_copy(update=change) for change in changes]
    comparison.start(question, setups, RunControls(chat.settings.server), live=live)
    return comparison


def settled(comparison):
    list(comparison.follow())
    return comparison.sides()


def test_all_five_implementations_are_the_same_and_only_the_first_calls_anything(chat, server):
    server.will(calls(("add", {"a": 1, "b": 2}), ("pay", {"to": "Bo"})), say("3, and paid."))
    sides = settled(start(chat, *({"agent": agent} for agent in IMPLEMENTATIONS)))
    assert verdict_on(sides).text == "The same 2 requests, byte for byte."
    assert [side.turn.answer for side in sides] == ["3, and paid."] * 5
    assert (len(server.bodies), len(chat.runs)) == (2, 2)
    assert [x.body.encode() for x in sides[-1].recorded.requests] == server.bodies


def test_steps_are_aligned_and_shapes_are_explained(chat, server):
    server.will(calls(("add", {"a": 1, "b": 2}), ("add", {"a": 3, "b": 4})))
    sides = settled(start(chat, {}, PREBUILT))
    rows = [[[step.node for step in cell] for cell in row] for row in aligned([side.turn for side in sides])]
    assert rows == [[["agent"], ["model"]], [["tools"], ["tools", "tools"]], [["agent"], ["model"]]]
    notes = " ".join(shape_notes(sides))
    assert "`agent` in From scratch; `model` in create_agent" in notes
    assert "as one `Send` each in create_agent" in notes


def test_the_sides_move_together(chat, server):
    server.will(call("wait_for", {"file": "go"}))
    comparison = start(chat, {}, PREBUILT)
    until(lambda: all(side.turn.tool_calls and side.turn.running for side in comparison.sides()))
    assert verdict_on(comparison.sides()).kind == "undecided"
    (chat.settings.home / "go").touch()
    assert verdict_on(settled(comparison)).kind == "same"


def test_one_word_of_the_system_prompt_is_found_and_that_side_stops(chat, server):
    sides = settled(start(chat, {"system_prompt": "Be very brief."}, {"system_prompt": "Be rather brief."}))
    verdict = verdict_on(sides)
    assert verdict.text == "Request 1 differs in the system prompt."
    assert (verdict.difference.first, verdict.difference.second) == ("very", "rather")
    assert sides[1].turn.end.outcome == "diverged"
    assert len(server.bodies) == 1


def test_a_side_that_goes_on_live_repeats_no_identical_call(chat, server):
    server.will(call("pay", {"to": "Bo"}), say("Paid."), call("pay", {"to": "Bo"}, id="other"), say("Paid too."))
    comparison = start(chat, {}, PREBUILT | {"middleware": ("pii",)}, question="Pay bo@example.com")
    sides = settled(comparison)
    assert verdict_on(sides).difference.second.startswith("[REDACTED")
    comparison.go_live(1, sides[1].turn.setup, RunControls(chat.settings.server))
    assert settled(comparison)[1].turn.answer == "Paid too."
    assert chat.runs == [["pay", {"to": "Bo"}]]


def approve_on(chat, comparison, side):
    [interrupt] = settled(comparison)[side].turn.pause.interrupts
    answers = {interrupt.id: {"decisions": [{"type": "approve"}]}}
    comparison.answer(side, answers, chat.setup.model, RunControls(chat.settings.server))


def test_a_side_that_asks_for_approval_is_answered_from_the_recording(chat, server):
    server.will(call("pay", {"to": "Bo"}))
    approve_on(chat, comparison := start(chat, APPROVAL, APPROVAL, {}), 0)
    assert verdict_on(settled(comparison)).kind == "same"
    assert len(chat.runs) == 1


def test_a_live_side_asks_before_a_call_that_the_first_never_made(chat, server):
    server.will(say("No."), call("pay", {"to": "Eve"}))
    comparison = start(chat, APPROVAL, APPROVAL | {"system_prompt": "Other."})
    settled(comparison)
    other = chat.setup.model_copy(update=APPROVAL | {"system_prompt": "Other."})
    comparison.go_live(1, other, RunControls(chat.settings.server))
    assert comparison.waiting([side.turn for side in settled(comparison)]) == 1
    assert chat.runs == []


@pytest.mark.parametrize(
    ("sides", "live"), [(({}, APPROVAL), False), ((APPROVAL, {}), True), ((APPROVAL, {"model": "openai:other"}), False)]
)
def test_if_one_side_asks_for_approval_so_does_each_that_runs_for_real(chat, server, sides, live):
    comparison = start(chat, *sides, live=live)
    assert all("approval" in side.turn.setup.middleware for side in settled(comparison)[: 2 if sides[0] else 1])


@pytest.mark.parametrize(("first", "runs"), [(APPROVAL, 0), ({}, 1)], ids=["approval", "a repeat"])
def test_a_side_that_goes_on_live_asks_too(chat, server, first, runs):
    server.will(*[call("pay", {"to": "Bo"})] * runs, say("Ok."), call("pay", {"to": "Mr Bo"}))
    settled(comparison := start(chat, first, {"system_prompt": "Other."}))
    other = chat.setup.model_copy(update={"system_prompt": "Other."})
    comparison.go_live(1, other, RunControls(chat.settings.server))
    assert (comparison.waiting([side.turn for side in settled(comparison)]), len(chat.runs)) == (1, runs)


def test_a_call_that_the_first_side_rejected_is_run_by_no_side(chat, server):
    server.will(call("pay", {"to": "Bo"}))
    comparison = start(chat, APPROVAL, {})
    [interrupt] = settled(comparison)[0].turn.pause.interrupts
    answers = {interrupt.id: {"decisions": [{"type": "reject"}]}}
    comparison.answer(0, answers, chat.setup.model, RunControls(chat.settings.server))
    assert verdict_on(settled(comparison)).kind == "same"  # the other side is told of the rejection too
    assert chat.runs == []


def test_parallel_requests_match_in_any_order(chat):
    assert verdict_on(settled(start(chat, {"agent": "grade"}, {"agent": "grade"}))).text.startswith("The same 5 ")


def test_a_retried_request_counts_once(chat, server):
    server.will(refuse(503))
    assert verdict_on(settled(start(chat, {}, PREBUILT))).text == "The same 1 request, byte for byte."


def test_there_is_no_verdict_when_the_first_side_fails_or_is_stopped(chat, server):
    server.will(refuse(401), say(never := threading.Event()))
    verdict = verdict_on(settled(start(chat, {}, PREBUILT)))
    assert verdict.kind == "undecided" and "key" in verdict.text
    comparison = start(chat, {}, PREBUILT)
    until(lambda: len(server.bodies) == 2)
    comparison.stop()
    assert verdict_on(settled(comparison)).kind == "undecided"
    never.set()


def test_a_comparison_is_its_owners_alone_and_in_no_list(chat):
    settled(start(chat, {}, PREBUILT, {"agent": "pregel"}))
    settled(start(chat, {}, PREBUILT))
    assert len(Comparison(Chat().runner, "test").sides()) == 2
    assert Comparison(Chat(owner="someone else").runner, "test").sides() == []
    assert chat.store.newest(10) == []


def test_a_refused_comparison_leaves_nothing(chat):
    with pytest.raises(UsageError, match="empty"):
        start(chat, {}, PREBUILT, question=" ")
    assert Comparison(chat.runner, "test").conversations == []


@pytest.mark.parametrize(
    ("first", "second", "where", "texts"),
    [
        ({"temperature": 0, "model": "a"}, {"temperature": 1, "model": "b"}, "the model's name", ("a", "b")),
        (
            {"messages": []},
            {"messages": [{"role": "user"}]},
            "the user's message, at messages[0]",
            ("", '{"role":"user"}'),
        ),
        ({"x": "a cat sat"}, {"x": "a cot sat"}, "x", ("cat", "cot")),
        ({"x": "go go"}, {"x": "go go go"}, "x", ("", "go ")),
        ({"x": 1}, {"x": "1"}, "x", ("1", '"1"')),
        ({"a": 1, "b": 1}, {"b": 1, "a": 1}, "the way that the JSON is written", ('a": 1, "b', 'b": 1, "a')),
    ],
)
def test_a_difference_is_named_and_cut_at_whole_words(first, second, where, texts):
    difference = difference_of(json.dumps(first), json.dumps(second))
    assert (difference.where, (difference.first, difference.second)) == (where, texts)


def test_the_command_exits_0_for_the_same_requests(glassloop, server, chat):
    server.will(call("add", {"a": 1, "b": 2}))
    status, out, _ = glassloop("compare", "Go", *(f"--agent={agent}" for agent in IMPLEMENTATIONS))
    assert (status, out) == (0, "The same 2 requests, byte for byte.\n")
    assert chat.store.database.read("SELECT * FROM events") == []


def test_the_commands_json_stays_whole_if_a_tool_prints(glassloop, server, home):
    tool = "from langchain_core.tools import tool\n\n@tool\ndef noisy():\n    'A tool.'\n    print('working')\n"
    (home / "noisy.py").write_text(f"print('loading')\n{tool}")
    server.will(call("noisy"))
    status, out, errors = glassloop("compare", "Go", "--json", "--tools", "noisy.py")
    assert (status, json.loads(out)["kind"]) == (0, "same")
    assert "loading" in errors and "working" in errors


def test_the_command_reads_a_message_that_is_not_utf8(glassloop, server, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"caf\xe9"), encoding="utf-8"))
    assert glassloop("compare", "-")[0] == 0
    assert server.requests[0]["messages"][-1]["content"] == "caf\ufffd"


def test_the_command_exits_1_with_the_difference(glassloop):
    status, out, _ = glassloop("compare", "Go", "--system-prompt", "Be kind.", "--system-prompt", "Be brief.")
    assert status == 1
    assert "Be [-kind-]." in out and "Be {+brief+}." in out


def test_the_command_compares_two_models_on_a_history(glassloop, server, chat):
    chat.ask("Earlier")
    flags = ["--model=openai:a", "--model=openai:b", "--live", "--thread=test", "--json"]
    status, out, _ = glassloop("compare", "Go", *flags)
    assert (status, json.loads(out)["difference"]["where"]) == (1, "the model's name")
    assert [(r["model"], r["messages"][1]["content"]) for r in server.requests[1:]] == [
        ("a", "Earlier"),
        ("b", "Earlier"),
    ]
    assert chat.store.turn_count("test") == 1


def test_the_command_runs_a_call_that_needs_approval_only_if_told_to(glassloop, server, home):
    server.will(call("pay", {"to": "Bo"}), call("pay", {"to": "Bo"}))
    sides = ["--middleware=approval"]
    assert (glassloop("compare", "Go", *sides)[0], runs_in(home)) == (3, [])
    assert (glassloop("compare", "Go", *sides, "--approve")[0], len(runs_in(home))) == (0, 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--agent=scratch"], "two sides"),
        (["--agent=scratch", "--agent=nope"], "no agent 'nope'"),
        (["--agent=scratch", "--agent=pregel", "--middleware=pii"], "only to create_agent"),
        (["--agent=scratch"] * 3 + ["--model=openai:a"] * 2, "once, or 3 times"),
        (["--thread=none"], "is not there"),
    ],
)
def test_wrong_usage_is_named(glassloop, flags, cause):
    status, _, errors = glassloop("compare", "Go", *flags)
    assert status == 2 and cause in errors


def test_a_side_that_waits_for_the_recording_does_not_hold_up_the_local_model(chat, server, monkeypatch):
    def start_local(spec, system_prompt, *_):
        if system_prompt == "First.":  # the other side asks first
            until(lambda: (sides := Comparison(chat.runner, "test").sides())[1:] and sides[1].turn.replies)
        return ModelAddress(server.url, provider="local")

    monkeypatch.setattr("glassloop.runtime.builtin_engine.start_local", start_local)
    comparison = start(chat, {"model": "local", "system_prompt": "First."}, {"model": "local"})
    try:
        until(lambda: all(side.turn.end for side in comparison.sides()), seconds=30)
    finally:
        comparison.stop()
