"""Each kind of finding is raised by a graph that has its fault, and not by graphs that only come close."""

import itertools
import operator
from pathlib import Path
from types import ModuleType
from typing import Annotated, TypedDict

import httpx
import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.managed import RemainingSteps
from langgraph.types import Command, RetryPolicy, interrupt

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS
from glassloop.log import events as e
from glassloop.log import findings
from glassloop.log.findings import KINDS, findings_in
from glassloop.log.inspection import Inspection
from glassloop.log.turn import Turn
from tests.support.recording import HELLO, Recording, graph_of, recorded
from tests.support.server import call, calls, say

DOCS = Path(__file__).parents[2] / "docs"
THREAD = {"configurable": {"thread_id": "1"}}
RULES = " ".join(f"Rule {number} is to be kind." for number in range(300))
ADD, OTHER = ("add", {"a": 1, "b": 2}), ("add", {"a": 2, "b": 2})


class Notes(TypedDict):
    notes: Annotated[list, operator.add]
    summary: str


def found(recording):
    return findings_in(Inspection(recording.turn, [], []))


def kinds(recording):
    return [finding.kind for finding in found(recording)]


def found_in(chat):
    turn = chat.store.last_turn(chat.thread)
    return findings_in(Inspection(turn, *chat.store.before(chat.thread, turn.number)))


def chain(*nodes, state=Notes):
    named = [(f"node{number}", node) for number, node in enumerate(nodes, 1)]
    return StateGraph(state).add_sequence(named).add_edge(START, "node1").compile()


@pytest.fixture
def model(home, one_certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", one_certificate)
    return ChatOpenAI(model="scripted")


def test_each_kind_has_a_title_and_a_row_in_the_docs():
    assert all(kind.TITLE and kind.__name__.endswith(name) for name, kind in KINDS.items())
    assert all(f"\n| `{name}` |" in (DOCS / "runs.md").read_text() for name in KINDS)


def test_the_docs_example_is_a_kind(monkeypatch):
    section = (DOCS / "architecture.md").read_text().partition("### A kind of finding")[2]
    example = ModuleType("empty_result")
    example.__package__ = findings.__name__
    exec(section.split("```")[1].removeprefix("py"), vars(example))
    monkeypatch.setitem(KINDS, "empty_result", example)

    @tool
    def echo(text: str) -> str:
        """Gives the text back."""
        return text

    graph = chain(lambda state: {"summary": echo.invoke(state["summary"])})
    assert [kinds(recorded(graph, {"summary": text})) for text in ("", "words")] == [["empty_result"], []]


# dropped_write


@pytest.mark.parametrize("returned", [{"sumary": "x"}, Command(update={"sumary": "x", "summary": "y"})])
def test_a_key_that_the_state_lacks_is_a_dropped_write(returned):
    [finding] = found(recorded(chain(lambda _: returned), {"notes": []}))
    assert (finding.kind, finding.step.node, finding.evidence["Dropped"]) == ("dropped_write", "node1", "sumary")
    assert "Return 'summary'" in finding.mend


def test_keys_that_are_meant_to_go_are_no_dropped_write():
    class Private(Notes):
        scratch: str

    class Managed(Notes):
        remaining_steps: RemainingSteps

    def reads_private(state: Private):
        return {}

    inner = chain(lambda _: {"scratch": "x"}, state=Private)
    graphs = [
        chain(inner),
        chain(lambda state: inner.invoke(state)),
        chain(lambda _: {"scratch": "x"}, reads_private),
        chain(lambda state: state, state=Managed),
        chain(lambda _: {"anything": 1}, state=dict),
        entrypoint()(lambda given: {"anything": 1}),
    ]
    assert [kinds(recorded(graph, {"notes": []})) for graph in graphs] == [[]] * len(graphs)


def test_a_fault_that_a_loop_repeats_is_found_once():
    graph = StateGraph(Notes).add_node("loop", lambda _: {"notes": [1], "oops": 1}).add_edge(START, "loop")
    graph.add_conditional_edges("loop", lambda state: "loop" if len(state["notes"]) < 5 else "__end__")
    assert kinds(recorded(graph.compile(), {"notes": []})) == ["dropped_write"]


# duplicated_state


def test_returning_the_whole_list_is_duplicated_state():
    [finding] = found(recorded(chain(lambda state: {"notes": [*state["notes"], "b"]}), {"notes": ["a"]}))
    assert (finding.kind, finding.evidence["Items"]) == ("duplicated_state", "1 before, 3 after")


def test_a_subgraph_that_passes_the_list_back_duplicates_it():
    [finding] = found(recorded(chain(chain(lambda _: {"notes": ["c"]})), {"notes": ["a", "b"]}))
    assert (finding.kind, finding.step.node) == ("duplicated_state", "node1")


def test_messages_are_duplicated_by_add_and_not_by_add_messages():
    class Added(TypedDict):
        messages: Annotated[list, operator.add]

    def whole_history(state):
        return {"messages": [*state["messages"], AIMessage("Hi")]}

    given = {"messages": [AIMessage("Earlier")]}
    assert kinds(recorded(graph_of(whole_history, Added), given)) == ["duplicated_state"]
    assert kinds(recorded(graph_of(whole_history, MessagesState), given)) == []


@pytest.mark.parametrize(
    ("has", "writes"), [(["yes"], ["yes"]), ([1, 1], [1, 1]), (["a", "b"], ["b", "c"]), ([], ["a", "a", "b"])]
)
def test_a_value_that_comes_up_again_is_no_duplicated_state(has, writes):
    assert kinds(recorded(chain(lambda _: {"notes": writes}), {"notes": has})) == []


def test_a_list_that_is_replaced_is_no_duplicated_state():
    class Replaced(TypedDict):
        notes: list

    graph = chain(lambda state: {"notes": [*state["notes"], "c"]}, state=Replaced)
    assert kinds(recorded(graph, {"notes": ["a", "b"]})) == []


# ran_again


@tool
def pay(to: str) -> str:
    """Pay someone."""
    return f"paid {to}"


@tool
def ask_then_pay(to: str) -> str:
    """Pay someone who is approved."""
    return interrupt("Pay?")


def resumed(node):
    graph = graph_of(node, checkpointer=InMemorySaver())
    return Recording().run(graph, HELLO, THREAD).run(graph, Command(resume="yes"), THREAD)


def retried(act, times=2):
    attempts = itertools.count(1)

    def node(state):
        act()
        if next(attempts) < times:
            raise ConnectionError

    policy = RetryPolicy(initial_interval=0.001, jitter=False, retry_on=ConnectionError)
    return recorded(StateGraph(MessagesState).add_node(node, retry_policy=policy).add_edge(START, "node").compile())


def test_a_tool_before_an_interrupt_ran_again():
    [finding] = found(resumed(lambda _: pay.invoke({"to": "Sam"}) and interrupt("Go on?") and None))
    assert finding.kind == "ran_again"
    assert "pay ran 2 times, because only resumed" in finding.happened


def test_a_tool_in_a_retried_node_ran_again():
    [finding] = found(retried(lambda: pay.invoke({"to": "Sam"}), times=3))
    assert "pay ran 3 times, because node was retried" in finding.happened


def test_a_tool_that_ran_once_did_not_run_again():
    assert kinds(resumed(lambda _: interrupt("Pay?") and pay.invoke({"to": "Sam"}) and None)) == []
    assert kinds(resumed(lambda _: ask_then_pay.invoke({"to": "Sam"}) and None)) == []
    assert kinds(recorded(graph_of(lambda _: pay.invoke({"to": "Sam"}) and pay.invoke({"to": "Sam"}) and None))) == []


@pytest.mark.parametrize(
    ("method", "path", "status", "expected"),
    [
        ("POST", "/charges", 200, ["ran_again"]),
        ("GET", "/charges", 200, []),
        ("POST", "/search", 200, []),
        ("POST", "/charges", 503, []),
    ],
)
def test_only_a_request_that_changed_something_ran_again(method, path, status, expected):
    events = [e.TurnStarted(question="", setup=AgentSetup()), e.StepStarted(step="s", node="pay")]
    for name in "ab":
        events += [
            e.HttpSent(call=name, step="s", method=method, url=f"http://bank.test{path}", body=e.Body(text="5")),
            e.HttpReceived(call=name, status=status),
            e.StepRetried(step="s", reason="ConnectionError"),
        ]
    assert [finding.kind for finding in findings_in(Inspection(Turn(0, events), [], []))] == expected


# repeated_call


@pytest.mark.parametrize("agent", ["scratch", "create_agent"])
def test_the_third_same_call_with_the_same_result_is_a_repeated_call(chat, server, agent):
    server.will(call(*ADD), call("add", {"b": 2, "a": 1}), call(*OTHER), call(*ADD))
    turn = chat.ask(agent=agent)
    [finding] = found_in(chat)
    assert (finding.kind, finding.step.id) == ("repeated_call", list(turn.steps)[-2])
    assert finding.evidence == {"Arguments": ADD[1], "Result": "3"}


def test_two_calls_or_another_result_are_no_repeated_call(chat, server):
    recovers = call("fail", {"error": "ToolException", "times": 2})
    server.will(calls(ADD, OTHER), calls(ADD, OTHER), recovers, recovers, recovers)
    chat.ask()
    assert found_in(chat) == []


# cut_off


def test_a_reply_at_its_limit_that_reaches_the_state_is_cut_off(chat, server):
    server.will(say("The three reasons are, first,", finish="length"))
    chat.ask()
    [finding] = found_in(chat)
    assert (finding.kind, finding.evidence["The provider said"]) == ("cut_off", "finish_reason: length")


def test_a_reply_that_a_plain_client_got_is_cut_off_too(server):
    def node(_):
        request = {"model": "scripted", "messages": [{"role": "user", "content": "Hi"}], "stream": False}
        reply = httpx.post(f"{server.url}/chat/completions", json=request)
        return {"summary": reply.json()["choices"][0]["message"]["content"]}

    server.will(say("It was a dark and", finish="length"))
    assert kinds(recorded(chain(node), {"notes": []})) == ["cut_off"]


def test_a_reply_that_was_asked_for_again_or_is_a_label_is_not_cut_off(model, server):
    def asks_again(_):
        model.invoke("Hi")
        return {"summary": model.invoke("Shorter").content}

    server.will(say("It was a dark and", finish="length"), say("It was dark."))
    server.will(say("yes", finish="length"), say("It was a dark and", finish="length"))
    server.will(say('Set "finish_reason": "length" there.'))
    nodes = [asks_again, lambda _: {"summary": model.invoke("Hi").content}, lambda _: model.invoke("Hi") and None]
    assert kinds(recorded(chain(*nodes, nodes[1]), {"notes": []})) == []


# cache_miss


def asked_with(model, *prompts):
    """One node, which asks with each list of messages."""
    return recorded(chain(lambda _: [model.invoke(prompt) for prompt in prompts] and None), {"notes": []})


@pytest.mark.parametrize("rules", [RULES, "Be kind. " * 800])
def test_a_clock_at_the_start_of_a_long_prompt_is_a_cache_miss(model, rules):
    prompts = ([("system", f"It is {time}. {rules}"), ("user", time)] for time in ("9:59:59", "10:00:02"))
    [finding] = found(asked_with(model, *prompts))
    assert finding.kind == "cache_miss"
    assert f"the {round(len(rules) // 4, -2):,} or so tokens" in finding.happened
    assert "9:59:59" in finding.evidence["The request before"]
    assert "10:00:02" in finding.evidence["This request"]


def test_a_clock_that_moved_since_the_last_turn_is_a_cache_miss(chat):
    for time, expected in (("10:00", []), ("10:01", ["cache_miss"]), ("10:01", [])):
        chat.ask(system_prompt=f"It is {time}. {RULES}")
        assert [finding.kind for finding in found_in(chat)] == expected


@pytest.mark.parametrize(
    "prompts",
    [
        [[("system", f"It is {time}. Be kind."), ("user", "Hi")] for time in "12"],
        [[("system", f"{RULES} It is {time}."), ("user", "Hi")] for time in "12"],
        [[("system", RULES), ("user", "Hi")], [("system", RULES), ("user", "Hi"), ("ai", "Hi"), ("user", "More")]],
        [[("user", RULES)], [("user", RULES[::-1])]],
        [[("user", "Hi"), ("ai", "Hello"), ("user", RULES)], [("user", RULES), ("ai", "Yes"), ("user", "More")]],
    ],
    ids=["short", "at the end", "grown", "another prompt", "trimmed"],
)
def test_other_changes_are_no_cache_miss(model, prompts):
    assert kinds(asked_with(model, *prompts)) == []


# large_result


def test_a_result_that_fills_a_large_request_is_found_on_its_step(chat, server):
    server.will(call("echo", {"value": 'a "row"\n', "times": 4000}))
    chat.ask()
    [finding] = found_in(chat)
    assert (finding.kind, finding.step.node, finding.subject) == ("large_result", "tools", "echo")


@pytest.mark.parametrize(("question", "times"), [("Go", 1000), (RULES * 3, 3000)], ids=["small", "a small share"])
def test_a_small_request_or_a_small_share_is_no_large_result(chat, server, question, times):
    server.will(call("echo", {"value": "row ", "times": times}))
    chat.ask(question)
    assert found_in(chat) == []


# empty_retrieval


class Index(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [Document("Open at nine.")] if query == "hours" else []


def searches(query):
    return lambda _: {"notes": Index().invoke(query)}


def test_asking_the_model_after_finding_nothing_is_an_empty_retrieval(model):
    [finding] = found(recorded(chain(searches("prices"), lambda _: model.invoke("Hi") and None), {"notes": []}))
    assert (finding.kind, finding.step.node, finding.evidence) == ("empty_retrieval", "node1", {"Query": "prices"})


def test_a_graph_that_deals_with_finding_nothing_has_no_empty_retrieval(model):
    def asks(_):
        model.invoke("Hi")

    graphs = [
        chain(searches("hours"), asks),
        chain(asks, searches("prices")),
        chain(searches("prices"), asks, searches("hours"), asks),
        chain(searches("prices"), lambda _: pay.invoke({"to": "a web search"}) and None, asks),
    ]
    assert [kinds(recorded(graph, {"notes": []})) for graph in graphs] == [[]] * len(graphs)


# The built-in graphs


def test_the_lesson_raises_its_three_findings(chat):
    for _ in range(2):
        chat.ask(agent="mistakes")
        assert [(finding.step.node, finding.kind) for finding in found_in(chat)] == [
            ("look_up", "dropped_write"),
            ("decide", "duplicated_state"),
            ("refund", "ran_again"),
        ]


@pytest.mark.parametrize("agent", sorted(set(AGENTS) - {"mistakes"}))
def test_a_healthy_chat_raises_none(chat, server, agent):
    def reply(request):
        return call(*ADD) if request.get("tools") and request["messages"][-1]["role"] == "user" else say("It is 3.")

    server.otherwise = reply
    for question in AGENTS[agent].prompts or ("Add", "Add again"):
        assert chat.ask(question, agent=agent, system_prompt=RULES).answered
        assert found_in(chat) == []


def test_an_approval_beside_another_call_raises_none(chat, server, agent):
    server.will(calls(ADD, ("pay", {"to": "Sam"})), say("Paid."))
    chat.runner.needs_approval = lambda: ["pay"]
    assert chat.ask(agent=agent).pause
    assert chat.answer({"decisions": [{"type": "approve"}]}).answered
    assert len(chat.runs) == 2 and found_in(chat) == []
