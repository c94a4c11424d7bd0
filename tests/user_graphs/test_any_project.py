"""A graph that runs under plain LangGraph, or under `langgraph dev`, runs here too."""

import json
import shlex
from pathlib import Path
from uuid import UUID

import pytest

from glassloop.cli import run
from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.replay.export import as_json, export_of, import_into, read_file
from tests.support.server import say

pytestmark = pytest.mark.slow

GRAPHS = """
import asyncio, operator, threading
from typing import Annotated, Any, TypedDict

import numpy
from langchain_core.documents import Document
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from ..words import GREETING

class Holding(MessagesState):
    held: Any

class Plain(TypedDict):
    messages: Annotated[list[dict], operator.add]

class Indexing(TypedDict):
    docs: Annotated[list[Document], lambda old, new: [*old, *map(Document, new)]]
    sizes: Annotated[list[int], operator.add]

class Counter:
    count = 3

class Noticed:
    def __reduce__(self):
        return unpickled, ()

def unpickled():
    open("unpickled", "w").close()
    return Noticed()

def chain(state, *nodes, **options):
    named = [(f"n{place}", node) for place, node in enumerate(nodes)]
    return StateGraph(state).add_sequence(named).add_edge(START, "n0").compile(**options)

def says(text):
    return {"messages": [{"role": "assistant", "content": text}]}

def with_asyncio_run():
    word = asyncio.run(asyncio.sleep(0, GREETING))
    return chain(MessagesState, lambda state: says(word))

def with_the_loop():
    asyncio.get_running_loop()
    return chain(MessagesState, lambda state: says(GREETING))

def tell_ids(state, config):
    return says(" ".join(config["configurable"][name] for name in ("graph_id", "assistant_id", "run_id")))

def ask(state):
    return says(f"{interrupt('Go on?')} {getattr(state['held'], 'count', state['held'])}")

ids = chain(MessagesState, tell_ids)
plain = chain(Plain, lambda state: says(f"{len(state['messages'])} {state['messages'][-1]['content']}"))
lock = chain(Holding, lambda state: {"held": threading.Lock()}, lambda state: says(str(len(state["messages"]))))
lock_asks = chain(Holding, lambda state: {"held": threading.Lock()}, ask)
number_asks = chain(Holding, lambda state: {"held": numpy.int64(3)}, ask)
pickling = InMemorySaver(serde=JsonPlusSerializer(pickle_fallback=True))
pickled_asks = chain(Holding, lambda state: {"held": Counter()}, ask, checkpointer=pickling)
counter_asks = chain(Holding, lambda state: {"held": Counter()}, ask)
own_asks = chain(Holding, lambda state: {"held": Counter()}, ask, checkpointer=InMemorySaver())
noticed = chain(Holding, lambda state: {"held": Noticed(), **says(type(state.get("held")).__name__)})
indexer = chain(Indexing, lambda state: {"sizes": [len(doc.page_content) for doc in state["docs"]]})
model = chain(MessagesState, lambda state: {"messages": [ChatOpenAI(model="scripted").invoke(state["messages"])]})
twice = chain(MessagesState, model, model)
"""
NAMES = "with_asyncio_run with_the_loop ids plain lock lock_asks number_asks pickled_asks model"
NAMES += " counter_asks own_asks noticed indexer twice"


@pytest.fixture
def chat_with(open_graph):
    """No folder of this project has an __init__.py."""
    Path("shop/desk").mkdir(parents=True)
    Path("shop/words.py").write_text("GREETING = 'Welcome'")
    Path("shop/desk/graphs.py").write_text(GRAPHS)
    graphs = {name: f"./shop/desk/graphs.py:{name}" for name in NAMES.split()}
    Path("langgraph.json").write_text(json.dumps({"graphs": graphs, "auth": {"path": "./auth.py:auth"}}))
    chat = open_graph(".")

    def choose(graph):
        chat.thread, chat.setup = graph, chat.setup.model_copy(update={"graph": graph})
        return chat

    return choose


def test_a_project_loads_as_under_langgraph_dev(chat_with):
    assert [chat_with(graph).ask().answer for graph in ("with_asyncio_run", "with_the_loop")] == ["Welcome"] * 2
    chat = chat_with("ids")
    first, second = chat.ask(), chat.ask()
    (graph, assistant, run), (_, same_assistant, next_run) = first.answer.split(), second.answer.split()
    assert (graph, UUID(assistant).version, same_assistant) == ("ids", 5, assistant)
    assert run != next_run
    assert [notice.split(" is not applied")[0] for notice in first.notices] == ['"auth" in langgraph.json']
    assert not second.notices
    chat = chat_with("plain")
    assert [chat.ask(word).answer for word in ("one", "two")] == ["1 one", "3 two"]


def test_a_state_that_cannot_be_saved_turns_off_only_what_needs_it(chat_with):
    def answered(graph):
        chat = chat_with(graph)
        assert chat.ask().pause
        return chat.answer("yes")

    chat = chat_with("lock")
    first, second = chat.ask(), chat.ask()
    assert (first.answer, second.answer) == ("1", "3")
    [notice] = second.notices
    assert "The channel held could not be saved" in notice
    assert "The channel held could not be saved (TypeError" in answered("lock_asks").end.message
    assert [answered(graph).answer for graph in ("number_asks", "pickled_asks", "counter_asks")] == ["yes 3"] * 3
    assert "could not be saved" in answered("own_asks").end.message  # its own serializer decides


def test_only_a_chats_own_checkpoints_are_unpickled_and_only_if_the_project_allows(chat_with):
    chat = chat_with("noticed")
    assert chat.ask().answer == "NoneType"
    Path("chat.json").write_text(as_json(export_of(chat.store, chat.thread)))
    chat.thread = import_into(chat.store, read_file(Path("chat.json"), Limits()))
    assert (chat.ask().answer, Path("unpickled").exists()) == ("NoneType", False)

    assert (chat_with("noticed").ask().answer, Path("unpickled").exists()) == ("Noticed", True)

    Path("unpickled").unlink()
    config = json.loads(Path("langgraph.json").read_text()) | {"checkpointer": {"serde": {"pickle_fallback": False}}}
    Path("langgraph.json").write_text(json.dumps(config))
    turn = chat.ask()
    assert (turn.answer, Path("unpickled").exists()) == ("NoneType", False)
    assert "The channel held could not be unpickled" in turn.notices[0]


def test_a_channel_takes_what_its_reducer_takes(chat_with):
    chat = chat_with("indexer")
    assert chat.ask('{"docs": ["text"]}').end.output["sizes"] == [4]
    with pytest.raises(UsageError, match="The input is wrong at sizes"):
        chat.workspace.engine_for(chat.setup).check_input(chat.setup, '{"sizes": "many"}')


def test_a_turn_that_reached_the_cap_goes_on_from_its_checkpoint(chat_with, server, capsys):
    flags = ["--graph", ".", "--graph-name", "twice", "--thread", "capped", "--max-model-calls", "1"]
    server.will(say("First."), say("Second."))
    assert run(["ask", "Go", *flags]) == 1
    printed = shlex.split(capsys.readouterr().err.partition("To go on:")[2])
    assert run(printed[1:]) == 0
    assert capsys.readouterr().out == "Second.\n"
    assert [[each["content"] for each in sent["messages"]] for sent in server.requests] == [["Go"], ["Go", "First."]]
    assert run(printed[1:]) == 2


def test_a_stream_is_asked_for_its_token_count_unless_the_server_refuses(chat_with, server):
    chat = chat_with("model")
    assert chat.ask().tokens == (10, 5)
    assert server.requests[-1]["stream_options"] == {"include_usage": True}
    server.objection = lambda request: "Unknown field stream_options" * ("stream_options" in request)
    server.will(say("Still here."))
    assert chat.ask().answer == "Still here."
