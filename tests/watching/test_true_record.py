"""What a watched program did is what its record says. The program and the collector both run in this process."""

import json
import sys
import threading
from types import SimpleNamespace

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

from glassloop.config import keys
from glassloop.config.limits import Limits
from glassloop.log import captions
from glassloop.log import events as e
from glassloop.log.delta import patch
from glassloop.log.program_call import THE_QUESTION, stored_input
from glassloop.log.to_json import messages_of, state_of, to_json
from glassloop.record.kept_values import kept
from glassloop.replay.export.json_file import as_json, export_of, read_export
from glassloop.watching import collector, spooled_run
from glassloop.watching.question import question_in
from glassloop.web.tool_call_cards import call_card
from tests.support import odd_graphs
from tests.support.odd_graphs import Echo
from tests.support.recording import HELLO, graph_of
from tests.support.server import say

THREAD = {"configurable": {"thread_id": "1"}}
KEY = "made-up-8f3b1c9d2e7a4650"


def echo(state):
    return {"messages": Echo().invoke(state["messages"])}


def asking(text):
    return {"messages": [("user", text)]}


def exported(watch, conversation):
    return as_json(export_of(watch.store, conversation))


def test_a_node_that_streams_can_be_imported_also_from_a_file_that_kept_the_chunk(watch, server):
    server.will(say("Hel", "lo"))
    graph_of(lambda state: {"messages": [("ai", "".join(c.text for c in ChatOpenAI(model="m").stream("Hi")))]}).invoke(
        HELLO
    )
    text = exported(watch, *watch.conversations())
    [line] = [line for line in text.splitlines() if '"model_replied"' in line]
    in_format_2 = text.replace(line, line.replace('"type":"ai"', '"chunk_position":"last","type":"AIMessageChunk"'))
    assert in_format_2 != text
    assert [read_export(each.encode(), Limits()).turns[0].answer for each in (text, in_format_2)] == ["Hello"] * 2


def test_a_streamed_reply_with_no_usage_says_why_there_are_no_tokens(watch, server):
    server.will(say("Hello"), say("Hello"))
    server.counts_unasked = False
    for asks in (False, True):
        model = ChatOpenAI(model="m", stream_usage=asks, streaming=True)
        graph_of(lambda state, *, model=model: {"messages": model.invoke("Hi")}).invoke(HELLO, THREAD)
    without, counted = watch.turns()
    assert ("stream_usage=True" in captions.no_token_count(without), captions.no_token_count(counted)) == (
        True,
        "",
    )


@pytest.mark.parametrize("compiled_with", [{}, {"interrupt_before": ["only"]}])
@pytest.mark.parametrize("holds_on", [False, True])
def test_a_stream_that_is_left_at_its_interrupt_is_a_pause(watch, compiled_with, holds_on):
    node = echo if compiled_with else lambda state: {"messages": [("ai", interrupt("Sure?"))]}
    graph = graph_of(node, checkpointer=InMemorySaver(), **compiled_with)
    stream = graph.stream(HELLO, THREAD)
    next(part for part in stream if "__interrupt__" in part)
    if not holds_on:
        del stream
    graph.invoke(None if compiled_with else Command(resume="Hello"), THREAD)
    [turn] = watch.turns()
    assert (turn.question, turn.answer, len([*filter(lambda each: type(each) is e.TurnPaused, turn.events)])) == (
        "Hello",
        "Hello",
        1,
    )


def test_going_on_after_a_failure_is_a_retry_of_the_same_question(watch):
    faults = [ValueError("once")]

    def node(state):
        if faults:
            raise faults.pop()
        return echo(state)

    graph = graph_of(node, checkpointer=InMemorySaver())
    with pytest.raises(ValueError):
        graph.invoke(HELLO, THREAD)
    graph.invoke(None, THREAD)
    assert [(turn.question, turn.start.retry, turn.answer) for turn in watch.turns()] == [
        ("Hello", False, ""),
        ("Hello", True, "Hello"),
    ]


def began_with(watch, turn):
    [conversation] = watch.conversations()
    before, _ = watch.store.before(conversation, turn.number)
    return [message["content"] for message in messages_of(state_of(patch(before, turn.events[1].delta)))]


def test_each_turn_knows_the_state_that_it_began_with(watch):
    for _ in range(2):  # the script is run twice
        graph = graph_of(echo, checkpointer=InMemorySaver())
        graph.invoke(asking("first"), THREAD)
        graph.update_state(THREAD, {"messages": [("ai", "put in")]})
        graph.invoke(asking("second"), THREAD)
    turns = watch.turns()
    assert [began_with(watch, turn) for turn in turns] == [[], ["first", "first", "put in"]] * 2
    assert [(turn.start.fresh_memory, len(turn.notices)) for turn in turns] == [(False, 0)] * 2 + [
        (True, 1),
        (False, 0),
    ]
    assert [[reply.text for reply in turn.transcript] for turn in turns] == [["first"], ["second"]] * 2


def test_runs_whose_thread_is_none_are_conversations_of_their_own(watch):
    for _ in range(2):
        graph_of(echo).invoke(HELLO, {"configurable": {"thread_id": None}})
    assert len(watch.conversations()) == 2


@pytest.mark.parametrize("kind", ["graph", "entrypoint of a dict", "entrypoint of a list", "entrypoint of a message"])
def test_a_program_that_passes_its_whole_history_shows_each_question_and_reply_once(watch, kind):
    @entrypoint()
    def chat(given):
        messages = given["messages"] if isinstance(given, dict) else given
        messages = [*messages, Echo().invoke(messages)]
        return {"messages": messages} if "dict" in kind else messages if "list" in kind else messages[-1]

    history, graph = [], graph_of(echo) if kind == "graph" else chat
    for text in ("first", "second"):
        history.append(HumanMessage(text))
        graph.invoke({"messages": history} if kind == "graph" or "dict" in kind else history, THREAD)
        history.append(AIMessage(text))
    turns = watch.turns()
    shown = [
        (turn.question, [reply.text for reply in turn.transcript], turn.end.output, turn.notices) for turn in turns
    ]
    assert shown == [("first", ["first"], None, []), ("second", ["second"], None, [])]
    assert "first" in turns[1].start.input


@pytest.mark.parametrize(
    ("given", "question", "is_the_input"),
    [
        ({"messages": "Hi"}, "Hi", False),
        ({"messages": [("user", "Hi")], "n": 1}, '{"messages": [{"role": "user", "content": "Hi"}], "n": 1}', False),
        ({"messages": [("system", "Be brief."), ("user", "Hi")]}, "Hi", False),
        ({"messages": [HumanMessage([{"type": "text", "text": "Hi"}])]}, "Hi", False),
        ("Hi", "Hi", False),
        (["tea", "jam"], '["tea","jam"]', True),
        ({"messages": [("ai", "Hi")]}, '{"messages":[["ai","Hi"]]}', False),
        ({"topic": "tea"}, '{"topic":"tea"}', True),
        (Command(resume="yes"), "yes", False),
    ],
)
def test_the_question_is_what_the_person_said(given, question, is_the_input):
    assert question_in(given) == question
    assert (stored_input(to_json(kept(given)), question) == THE_QUESTION) == is_the_input


@pytest.fixture
def outliving(watch):
    """A run whose node has started a graph that goes on until the test lets it end."""
    started, may_end = threading.Event(), threading.Event()

    def remember(state):
        started.set()
        assert may_end.wait(60)
        return echo(state)

    thread = []

    def node(state):
        thread.append(threading.Thread(target=graph_of(remember, name="memory").invoke, args=[asking("Remember")]))
        thread[0].start()
        assert started.wait(60)
        return echo(state)

    graph_of(node).invoke(HELLO, THREAD)
    watch.collector.collect(last=False)
    yield lambda: (may_end.set(), thread[0].join())
    may_end.set()
    thread[0].join()


def test_a_graph_that_outlives_its_run_is_recorded_to_its_end(watch, outliving):
    outliving()
    [turn] = watch.turns()
    assert [(graph.name, graph.status) for graph in turn.graphs.values()] == [("memory", "done")]
    assert ([reply.text for reply in turn.replies], turn.answer, turn.notices) == (["Hello", "Remember"], "Hello", [])


@pytest.mark.parametrize("because", ["the program ends", "the next turn has waited long"])
def test_one_that_never_ends_is_said_to_be_unfinished(watch, outliving, because, monkeypatch):
    if because != "the program ends":
        monkeypatch.setattr(spooled_run, "LONGEST_WAIT", 0)
        graph_of(echo).invoke(HELLO, THREAD)
        for _ in range(2):
            watch.collector.collect(last=False)
        assert watch.store.turn_count(watch.stored()[0]) == 2
    turn = watch.turns()[0]
    assert (turn.answer, [step.status for step in turn.steps.values()]) == ("Hello", ["done", "stopped"])
    assert "memory was still running" in turn.notices[0]


@pytest.mark.parametrize("config", [None, THREAD])
@pytest.mark.parametrize("resumed", [False, True])
def test_a_run_is_stored_once_if_the_collector_dies_in_the_middle_of_it(watch, config, resumed):
    def node(state):
        if resumed and config:
            interrupt("Sure?")
        watch.kill_the_collector()
        return echo(state)

    graph = graph_of(node, checkpointer=InMemorySaver() if config else None)
    if "__interrupt__" in graph.invoke(HELLO, config):
        graph.invoke(Command(resume="yes"), config)
    [turn] = watch.turns()
    assert (turn.answer, len(turn.steps), len(turn.replies), len(turn.answers)) == (
        "Hello",
        1,
        1,
        bool(resumed and config),
    )


@pytest.mark.parametrize("in_time", [True, False])
def test_the_last_run_waits_for_another_program_on_its_thread(watch, monkeypatch, capsys, in_time):
    graph = graph_of(echo)
    graph.invoke(asking("First"), THREAD)
    release = watch.store.lock(*watch.conversations())
    graph.invoke(asking("Second"), THREAD)
    if in_time:  # the other program lets go while the collector waits
        monkeypatch.setattr(collector, "time", SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: release()))
    else:
        monkeypatch.setattr(collector, "LAST_WAIT", 0)
    assert [turn.question for turn in watch.turns()] == (["First", "Second"] if in_time else ["First"])
    assert ("1 run could not be stored" in capsys.readouterr().err) != in_time


@pytest.mark.parametrize("called", ["by ToolNode, and it asks", "with an id", "with no id"])
def test_every_run_of_a_tool_is_shown_and_waiting_is_not_its_time(watch, called):
    payments = []

    @tool
    def pay(euros: int) -> str:
        """Pays."""
        payments.append(euros)
        if "asks" in called:
            interrupt("Sure?"), interrupt("Really?")
        return f"payment {len(payments)}"

    call = {"type": "tool_call", "name": "pay", "args": {"euros": 5}, "id": "call_0"}

    def by_hand(state):
        pay.invoke(call if called == "with an id" else {"euros": 5})
        interrupt("Sure?"), interrupt("Really?")

    builder = StateGraph(MessagesState).add_node("tools", ToolNode([pay]) if "asks" in called else by_hand)
    builder.add_node("model", lambda state: {"messages": AIMessage("", tool_calls=[call] * (called != "with no id"))})
    graph = builder.add_edge(START, "model").add_edge("model", "tools").compile(InMemorySaver())
    graph.invoke(HELLO, THREAD)
    [waiting] = watch.turns()[0].tool_calls.values()
    assert waiting.status == ("paused" if "asks" in called else "success")
    for _ in range(2):
        graph.invoke(Command(resume="yes"), THREAD)

    [turn] = watch.turns()
    [paid] = turn.tool_calls.values()
    earlier = ["", ""] if "asks" in called else ["payment 1", "payment 2"]
    assert ([run.result for run in paid.earlier_runs], paid.result, len(payments)) == (earlier, "payment 3", 3)
    assert paid.started >= [event for event in turn.events if type(event) is e.TurnResumed][-1].at
    assert "pay ran 3 times" in captions.marks([*turn.steps.values()][-1])[0]
    assert "ran 3 times" in call_card(paid, 100) and "Run 2" in call_card(paid, 100)


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ({}, {"context": {"llm": {"api_key": KEY}}}),
        ({}, {"context": {"api_keys": {"shop": KEY}}}),
        ({}, {"config": {"configurable": {"headers": {"Authorization": f"Bearer {KEY}"}}}}),
        ({}, {"config": {"metadata": {"access_token": KEY}, "configurable": {"shop_key": KEY}}}),
        ({"odd": {"api_key": KEY}}, {}),
        ({"odd": [{"db": f"postgresql://ada:{KEY}@localhost/shop"}]}, {}),
    ],
)
def test_a_key_that_a_run_is_given_reaches_no_export(watch, given, options):
    def node(state):
        Echo().invoke(f"Use {KEY}")
        raise ConnectionError(f"{'x' * 470} {KEY}")

    with pytest.raises(ConnectionError):
        graph_of(node, odd_graphs.State).invoke(HELLO | given, **options)
    assert KEY[:10] not in exported(watch, *watch.conversations())


def test_a_key_in_the_state_stays_hidden_in_later_turns_and_a_password_in_its_field(watch):
    graph = graph_of(
        lambda state: {"odd": {"password": "hunter2", "client_secret": KEY}},
        odd_graphs.State,
        checkpointer=InMemorySaver(),
    )
    for _ in range(2):
        graph.invoke(HELLO, THREAD)
    text = exported(watch, *watch.conversations())
    assert KEY not in text and "hunter2" not in text and "client_secret" in text


def test_names_that_only_end_in_key_change_nothing_and_a_threads_id_is_never_a_key(watch):
    context = {"memory_key": "chat_history", "cache_key": "quarterly report"}
    for user in ("ann", "bob"):
        config = {"configurable": {"thread_id": user + KEY, "session_token": user + KEY, **context}}
        graph_of(echo).invoke(asking("The quarterly report, from chat_history"), config)
    conversations = watch.conversations()
    assert len(conversations) == 2
    [turn] = watch.store.turns(conversations[0])
    assert (turn.answer, json.loads(turn.setup.context)) == ("The quarterly report, from chat_history", context)


def test_a_runs_keys_end_with_the_run(watch, monkeypatch):
    before = keys._keys
    monkeypatch.setenv("REQUEST_TOKEN", f"env-{KEY}")
    graph_of(echo).invoke(asking(f"env-{KEY} {KEY}"), {"configurable": {"access_token": KEY}})
    monkeypatch.delenv("REQUEST_TOKEN")
    assert (watch.turns()[0].answer, keys._keys) == ("[key hidden] [key hidden]", before)


@pytest.mark.parametrize("beside", [1, {(1, 2): "a key that is no text"}])
def test_a_lazy_proxy_is_never_made_to_load(watch, beside):
    class Proxy:
        """As Django's `request.user`, which `isinstance` would fetch from the database."""

        @property
        def __class__(self):
            frame = sys._getframe(1)
            asked_by.add(f"{frame.f_globals['__name__']}.{frame.f_code.co_name}")
            return Proxy

    asked_by, lazy = set(), Proxy()
    find_user = tool("find_user", description="Finds.", response_format="content_and_artifact")(lambda: ("Ann", lazy))

    def node(state):
        find_user.invoke({"type": "tool_call", "name": find_user.name, "args": {}, "id": "call_0"})
        return {"odd": {"user": lazy, "users": [lazy], "more": beside}}

    config = {"configurable": {"user": lazy}, "metadata": {"user": lazy}}
    graph_of(node, odd_graphs.State).invoke(HELLO | {"odd": lazy}, config)
    assert watch.turns()[0].answered
    assert [place for place in asked_by if "glassloop" in place] == []
