"""The tree, tools, memories, answers and failures of a graph that runs under the recorder."""

import asyncio
import operator
import threading
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.cache.memory import InMemoryCache
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from langgraph.types import CachePolicy, Command, RetryPolicy, Send
from pydantic import BaseModel

from glassloop.log import captions
from glassloop.log import events as e
from glassloop.log.tree import rows
from glassloop.record.hooks import record_every_run
from tests.record.tape import Tape
from tests.support.recording import HELLO, Recording, every_run, graph_of, recorded  # noqa: F401 (a fixture)

USAGE = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}


class Model(FakeMessagesListChatModel):
    def bind_tools(self, tools, **options):
        return self


def model(*replies):
    """A reply is its text, or its calls as (name, arguments). Like some models, it numbers calls from 0."""

    def message(reply):
        calls = (
            []
            if isinstance(reply, str)
            else [{"name": n, "args": a, "id": f"call_{i}"} for i, (n, a) in enumerate(reply)]
        )
        return AIMessage("" if calls else reply, tool_calls=calls, usage_metadata=USAGE)

    return Model(responses=[message(reply) for reply in replies])


@tool
def look_up(topic: str) -> str:
    """Looks a topic up."""
    return f"All about {topic}"


@pytest.mark.parametrize("asynchronous", [False, True])
def test_sub_agents_nest_under_their_calls_with_their_own_names_and_tokens(asynchronous):
    both_running = threading.Barrier(2, timeout=30)

    @tool
    def delegate(name: str) -> str:
        """Hands the work on."""
        both_running.wait()
        agent = create_agent(model([("look_up", {"topic": name})], f"{name} is done"), [look_up], name=name)
        return agent.invoke(HELLO)["messages"][-1].text

    lead = create_agent(model([("delegate", {"name": "ada"}), ("delegate", {"name": "bo"})], "Both done"), [delegate])
    recording = recorded(lead, asynchronous=asynchronous)
    inside = ["      model", "      tools", "        look_up", "      model"]
    assert recording.outline() == [
        *["model", "tools", "  delegate", "    ada", *inside],
        *["tools", "  delegate", "    bo", *inside, "model"],
    ]
    found = rows(recording.turn)
    assert [row.tokens for row in found if row.name in ("ada", "bo", "delegate")] == [(20, 10)] * 4
    results = [row.part.result for row in found if row.name in ("delegate", "look_up")]
    assert results == ["ada is done", "All about ada", "bo is done", "All about bo"]
    assert [reply.text for reply in recording.turn.transcript] == ["", "Both done"]
    assert {"tools:ada:model", "tools:bo:tools"} <= set(recording.turn.trail.shape.nodes)


def test_only_middleware_that_changed_nothing_can_be_folded():
    idle = before_model(name="Idle")(lambda state, runtime: None)
    busy = before_model(name="Busy")(lambda state, runtime: {"messages": [("system", "Be brief.")]})
    turn = recorded(create_agent(model("Hi"), [], middleware=[idle, busy])).turn
    assert [row.name for row in rows(turn) if row.foldable] == ["Idle.before_model"]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_task_is_under_the_task_that_called_it(asynchronous):
    if asynchronous:

        @task
        async def inner():
            return 1

        @task
        async def outer():
            return await inner()

        async def flow(given):
            return await outer()
    else:
        inner = task(name="inner")(lambda: 1)
        outer = task(name="outer")(lambda: inner().result())

        def flow(given):
            return outer().result()

    recording = recorded(entrypoint()(flow), asynchronous=asynchronous)
    assert (recording.outline(), recording.turn.end.output) == (["flow", "  outer", "    inner"], 1)


def test_a_replayed_tool_gives_its_command_artifact_or_value_without_running():
    class State(MessagesState):
        seat: str

    ran = []

    @tool
    def book(call: Annotated[str, InjectedToolCallId]) -> Command:
        """Books."""
        ran.append("book")
        return Command(
            update={"seat": "4A", "messages": [ToolMessage("Booked", tool_call_id=call)]}, goto=[Send("price", {})]
        )

    @tool(response_format="content_and_artifact")
    def ticket() -> tuple[str, dict]:
        """Prints."""
        ran.append("ticket")
        return "Printed", {"code": 7}

    @tool
    def fare() -> dict:
        """Prices."""
        ran.append("fare")
        return {"euros": 40}

    builder = StateGraph(State).add_node("tools", ToolNode([book, ticket])).add_edge(START, "tools")
    graph = builder.add_node(
        "price", lambda state: {"messages": [("ai", f"{fare.invoke({})['euros']} euros")]}
    ).compile()

    def asking(prefix):
        calls = [{"name": name, "args": {}, "id": prefix + name} for name in ("book", "ticket")]
        return {"messages": [AIMessage("", tool_calls=calls)]}

    first = recorded(graph, asking("old "), config={"max_concurrency": 1})
    again = recorded(graph, asking("new "), Tape(first), config={"max_concurrency": 1})
    _, booked, printed, answer = again.output["messages"]
    assert ran == ["book", "ticket", "fare"]
    assert (again.output["seat"], booked.tool_call_id, printed.artifact) == ("4A", "new book", {"code": 7})
    assert answer.text == "40 euros"


@pytest.mark.parametrize("asynchronous", [False, True])
def test_each_step_shows_what_it_read_and_wrote_in_the_store(asynchronous):
    def remember(state, *, store):
        name = store.get(("users",), "me")
        store.put(("users",), "you", {"name": "Bo"})
        found = store.search(("users",))
        store.delete(("users",), "you")
        return {"messages": [("ai", f"{name.value['name']} {len(found)} {store.list_namespaces()}")]}

    async def remember_async(state, *, store):
        name = await store.aget(("users",), "me")
        await store.aput(("users",), "you", {"name": "Bo"})
        found = await store.asearch(("users",))
        await store.adelete(("users",), "you")
        return {"messages": [("ai", f"{name.value['name']} {len(found)} {await store.alist_namespaces()}")]}

    store, node = InMemoryStore(), remember_async if asynchronous else remember
    store.put(("users",), "me", {"name": "Ada"})
    first = recorded(graph_of(node, store=store), asynchronous=asynchronous)
    [step] = first.turn.steps.values()
    assert list(map(captions.memory, step.memories)) == [
        "reads the memory users/me",
        "writes the memory users/you",
        "searches the memories in users: 2 found",
        "deletes the memory users/you",
        "lists 1 namespace of memories",
    ]
    again = recorded(graph_of(node, store=InMemoryStore()), tape=Tape(first), asynchronous=asynchronous)
    assert again.turn.answer == first.turn.answer == "Ada 2 [('users',)]"


def test_a_removed_draft_is_neither_the_answer_nor_in_the_chat():
    def write(state):
        return {"messages": [model("Monday").invoke("?")]}

    def review(state):
        return {"messages": [model("Fine to send").invoke("?")]}

    def tidy(state):
        return {"messages": [RemoveMessage(id=state["messages"][-1].id)]}

    turn = recorded(
        StateGraph(MessagesState).add_sequence([write, review, tidy]).add_edge(START, "write").compile()
    ).turn
    assert (turn.answer, [reply.text for reply in turn.transcript]) == ("Monday", ["Monday"])


def test_a_tool_that_returns_directly_gives_the_answer():
    direct = look_up.model_copy(update={"return_direct": True})
    turn = recorded(create_agent(model([("look_up", {"topic": "cats"})]), [direct])).turn
    assert turn.answer == turn.transcript[-1].text == "All about cats"


def test_a_structured_response_is_the_output():
    class Place(BaseModel):
        city: str

    turn = recorded(create_agent(model([("Place", {"city": "Oslo"})]), [], response_format=ToolStrategy(Place))).turn
    assert turn.end.output == {"city": "Oslo"}
    assert [call.status for call in turn.tool_calls.values()] == ["success"]


@pytest.mark.parametrize(
    ("update", "answer", "output"),
    [
        ({"messages": [{"role": "assistant", "content": "Oslo"}]}, "Oslo", None),
        ({"messages": [("assistant", "Oslo")]}, "Oslo", None),
        ({"report": "Oslo"}, "", {"report": "Oslo"}),
        ({"report": "Oslo", "messages": [AIMessage("")]}, "", {"report": "Oslo"}),
    ],
)
def test_the_answer_is_what_the_graph_returned(update, answer, output):
    class State(TypedDict):
        messages: Annotated[list, operator.add]
        report: str

    turn = recorded(graph_of(lambda state: update, State)).turn
    assert (turn.answer, turn.end.output) == (answer, output)


def test_a_failed_step_has_its_input_and_a_traceback_that_opens_in_the_users_code():
    def price(leg):
        return model("x").invoke(leg)

    builder = (
        StateGraph(MessagesState).add_node(price).add_conditional_edges(START, lambda _: Send("price", {"to": "Rome"}))
    )
    turn = Recording().run(graph_of(builder.compile())).turn
    assert turn.end.message.startswith("The node only:price failed. ValueError")
    assert turn.steps[turn.end.step].input.input == {"to": "Rome"}
    first_frame = turn.end.traceback.splitlines()[1]
    assert __file__ in first_frame or "tests/support" in first_frame
    assert "langgraph/pregel" not in turn.end.traceback


def test_retries_and_cache_hits_are_marked():
    attempts = []

    def flaky(state):
        attempts.append(1)
        if len(attempts) < 3:
            raise ConnectionError("down")
        return {"total": 1}

    class State(TypedDict):
        total: int

    policies = {"retry_policy": RetryPolicy(initial_interval=0, jitter=False), "cache_policy": CachePolicy()}
    graph = StateGraph(State).add_node(flaky, **policies).add_edge(START, "flaky").compile(cache=InMemoryCache())
    [first], [second] = (recorded(graph, {"total": 0}).turn.steps.values() for _ in range(2))
    assert (first.retries, first.cached) == (["ConnectionError: down"] * 2, False)
    assert (second.cached, second.writes) == (True, {"total": 1})


def numbered_graph():
    inner = graph_of(lambda state, *, writer: writer("working") or {"messages": [AIMessage("Done", id="2")]})
    return graph_of(inner), {"messages": [{"role": "user", "content": "Hello", "id": "1"}]}


@pytest.mark.parametrize("mode", ["values", "updates", ["custom", "updates"]])
def test_the_caller_gets_the_same_stream(every_run, mode):  # noqa: F811
    graph, given = numbered_graph()

    async def parts():
        return [part async for part in graph.astream(given, stream_mode=mode)]

    watched = list(graph.stream(given, stream_mode=mode)), asyncio.run(parts())
    record_every_run(None)
    assert watched == (list(graph.stream(given, stream_mode=mode)),) * 2
    assert [(each.outline(), each.turn.answer) for each in every_run] == [(["only", "  only"], "Done")] * 2


def test_what_the_caller_does_between_two_parts_is_no_part_of_the_run(every_run):  # noqa: F811
    graph, given = numbered_graph()
    for _ in graph.stream(given):
        model("Aside").invoke("?")
        graph.invoke(given)
    assert [len(each.events(e.ModelStarted)) for each in every_run] == [0, 0]


def test_a_stream_that_is_left_unread_ends_as_stopped(every_run):  # noqa: F811
    graph, given = numbered_graph()
    next(stream := graph.stream(given, stream_mode="values"))
    stream.close()
    assert [each.turn.end.outcome for each in every_run] == ["stopped"]


@pytest.mark.parametrize("edited", [True, False])
def test_a_call_that_a_subgraph_edits_or_answers_by_hand_is_one_call_of_that_step(edited):
    def review(state):
        result = look_up.invoke({"topic": "jam"}) if edited else "Declined."
        return {"messages": [{"role": "tool", "content": result, "tool_call_id": "call_0"}]}

    asking = model([("look_up", {"topic": "tea"})])
    inner = StateGraph(MessagesState).add_node("ask", lambda state: {"messages": asking.invoke("Go.")})
    recording = recorded(graph_of(inner.add_node(review).add_edge(START, "ask").add_edge("ask", "review").compile()))
    assert recording.outline() == ["only", "  ask", "  review", "    look_up"]
    [call] = recording.turn.tool_calls.values()
    expected = ("jam", "All about jam") if edited else ("tea", "Declined.")
    assert (call.args["topic"], call.result, call.edited) == (*expected, edited)


def test_a_history_that_is_written_back_is_counted_and_not_stored_again():
    class State(MessagesState):
        report: dict

    [step] = recorded(graph_of(lambda state: {"report": {"on": state["messages"]}}, State)).turn.steps.values()
    assert step.writes == {"report": {"on": [{"unchanged_messages": 1}]}}
