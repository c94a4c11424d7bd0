"""A fault in a hook, or a hook that LangGraph no longer calls, is told. It reaches only a run that Glassloop steers."""

# ruff: noqa: F811 (each use of an imported fixture)

import inspect
from importlib.metadata import version

import pytest
from langchain_core.tools import tool
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.pregel import Pregel

from glassloop.log import events as e
from glassloop.record import (
    fail_safe,
    graph_spans,
    hooks,
    kept_values,
    key_filter,
    model_calls,
    outcome,
    state_changes,
    store_access,
    tool_calls,
)
from glassloop.record import private_api as private
from glassloop.record.adapter import local_graph, loop, patches
from glassloop.record.run_context import Halt
from glassloop.record.turn_commands import Pace
from tests.record.tape import Tape
from tests.support import odd_graphs
from tests.support.recording import HELLO, Recording, every_run, recorded  # noqa: F401 (a fixture)


@pytest.fixture(autouse=True)
def nothing_has_been_warned_of(monkeypatch):
    hooks.install()
    monkeypatch.setattr(fail_safe, "_warned", set())


def methods_of(*classes, but=""):
    own = ((kind, name, member) for kind in classes for name, member in vars(kind).items())
    return [(kind, name) for kind, name, member in own if inspect.isfunction(member) and name != but]


# All that the hooks do, but for replaying, editing, and passing on what the program itself does.
NOT_ON_A_WATCHED_PATH = {"replay", "replayed", "running", "write", "has_task", "channels_read_by", "before_tool"}
NOT_ON_A_WATCHED_PATH |= {"replace_channel", "save_whole", "forget_answers", "read_state", "answered", "forget"}
NOT_ON_A_WATCHED_PATH |= {"message_lines", "expect_no_checkpoint"}
WORK = [
    *methods_of(local_graph.LocalGraph, loop.Loop, loop.LoopTask, graph_spans.GraphSpan, graph_spans.StepSpan),
    *methods_of(outcome.RunOutcome, state_changes.StateChanges, key_filter.KeyFilter, but="__init__"),
    *[(tool_calls.ToolSpan, name) for name in ("__init__", "_message_in")],
    *[(store_access.Access, name) for name in ("__init__", "_record")],
    *[(model_calls.ModelCall, name) for name in ("__init__", "reply", "report_unheard_request")],
    *[(tool_calls, "kept_error"), (kept_values, "jsonable"), (patches, "jsonable"), (Recording, "record")],
]
WORK = [(owner, name) for owner, name in WORK if name not in NOT_ON_A_WATCHED_PATH]
SEEDS = [1, 3, 5, 17, 29]  # between them, they reach all of WORK


@pytest.fixture(scope="module")
def bare_outcomes():
    return {seed: odd_graphs.outcome(seed) for seed in SEEDS}


@pytest.mark.slow
@pytest.mark.parametrize(("owner", "name"), WORK, ids=lambda each: getattr(each, "__name__", each))
def test_a_watched_program_gets_the_same_result_when_any_part_of_a_hook_raises(
    owner,
    name,
    bare_outcomes,
    every_run,
    monkeypatch,
    capsys,
):
    calls = []

    def broken(*args, **kwargs):
        calls.append(name)
        raise RuntimeError("planted")

    monkeypatch.setattr(owner, name, broken)
    for seed in SEEDS:
        assert odd_graphs.outcome(seed) == bare_outcomes[seed]
        if calls:
            break
    warnings = capsys.readouterr().err.splitlines()
    assert calls
    assert any("planted" in line for line in warnings) and len(set(warnings)) == len(warnings)
    assert owner in (Recording, key_filter.KeyFilter) or any(each.turn.incomplete for each in every_run)


def paying_graph(paid):
    @tool
    def pay() -> str:
        """Pays."""
        paid.append(1)
        return "paid"

    @entrypoint()
    def inner(given):
        return task(name="double")(lambda: 2)().result()

    builder = StateGraph(MessagesState).add_node("pay", lambda state: {"messages": [("ai", pay.invoke({}))]})
    builder.add_node("count", lambda state: {"messages": [("ai", str(inner.invoke(1)))]}).add_edge(START, "pay")
    return builder.add_conditional_edges("pay", lambda state: "count", ["count"]).compile()


def kill(monkeypatch, owner, name):
    """As if LangGraph called a function of another name."""
    monkeypatch.setattr(owner, name, getattr(owner, name).__wrapped__)


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (private.PregelLoop, "tick"),
        (private.PregelLoop, "accept_push"),
        (private.PregelLoop, "output_writes"),
        (private.runner, "run_with_retry"),
        (private.BranchSpec, "_finish"),
        (Pregel, "stream"),
    ],
)
def test_a_dead_hook_is_named_with_the_librarys_version(owner, name, monkeypatch, capsys):
    kill(monkeypatch, owner, name)
    recording = recorded(paying_graph([]))
    assert recording.output["messages"][-1].content == "2"
    assert recording.turn.incomplete
    for told in (recording.turn.notices[0], capsys.readouterr().err):
        assert f"{name} was never called" in told and f"langgraph {version('langgraph')}" in told


def test_a_watched_run_that_no_hook_begins_is_told_of(every_run, monkeypatch, capsys):
    kill(monkeypatch, Pregel, "stream")
    paying_graph([]).invoke(HELLO)
    assert (every_run, capsys.readouterr().err.count("A run is not recorded")) == ([], 1)


@pytest.mark.parametrize("steering", ["tape", "breakpoint", "gate"])
@pytest.mark.parametrize("fault", ["dead", "raises"])
def test_a_steered_turn_fails_before_its_tool_runs(steering, fault, monkeypatch):
    paid, first = [], recorded(paying_graph([]))
    recording = Recording(Tape(first) if steering == "tape" else None)
    pace = Pace(breakpoints=("pay",)) if steering == "breakpoint" else None
    recorder = recording.recorder(pace=pace, has_tool_boundary=steering == "gate")
    if fault == "dead":
        kill(monkeypatch, private.runner, "run_with_retry")
    else:
        monkeypatch.setattr(local_graph.LocalGraph, "step_for", lambda *_: 1 / 0)
    with pytest.raises(Halt), recorder.recording():
        paying_graph(paid).invoke(HELLO)
    assert (paid, recording.turn.end.outcome) == ([], "failed")
    assert "could repeat a side effect" in recording.turn.end.message


@pytest.mark.parametrize(
    ("owner", "name", "make_wrapper"), patches.patches(), ids=lambda each: each if type(each) is str else ""
)
def test_a_wrapper_passes_on_arguments_that_it_does_not_know(owner, name, make_wrapper, monkeypatch):
    """A release adds a keyword, and LangGraph passes it."""
    original, passed = getattr(owner, name).__wrapped__, []

    def newer(*args, brand_new, **kwargs):
        passed.append(brand_new)
        return original(*args, **kwargs)

    wrapper = make_wrapper(newer)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: wrapper(*args, **kwargs, brand_new=True))
    graph = odd_graphs.builder_of("route", [odd_graphs.Part("flaky", "n", [], 1, None, None)]).compile()
    graph = paying_graph([]) if name == "accept_push" else graph
    recording = recorded(graph, asynchronous=name in ("astream", "arun_with_retry"))
    assert passed and not recording.turn.incomplete
    assert recording.events(e.ToolFinished)
