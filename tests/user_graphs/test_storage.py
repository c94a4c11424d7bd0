"""A graph's checkpoints and memories are in the database, whichever that is."""

import json
import os
from base64 import b64decode

import pytest

from glassloop.config.errors import ExplainedError
from glassloop.log.events import EmbeddingStarted
from glassloop.store.graph_checkpoints import GraphCheckpoints
from glassloop.user_graphs.protocol import Memory
from tests.store.fixtures import copy, postgres, postgres_url  # noqa: F401
from tests.support.chat import KEY

pytestmark = pytest.mark.slow

GRAPHS = """
import datetime, operator, pathlib, random
from typing import Annotated, TypedDict
from langgraph.config import get_store
from langgraph.func import entrypoint
from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt

class State(TypedDict, total=False):
    steps: int
    done: Annotated[int, operator.add]
    files: Annotated[dict, operator.or_]
    notes: Annotated[list, operator.add]
    report: str

def work(state):
    new = lambda: random.randbytes(1000).hex()
    return {"done": 1, "files": {new()[:9]: new()}, "notes": [new()], "report": state.get("report", "") + new()}

more = lambda state: "work" if state["done"] < state["steps"] else END
loop = StateGraph(State).add_node(work).add_edge(START, "work").add_conditional_edges("work", more).compile()
grows = StateGraph(State).add_node("inner", loop).add_edge(START, "inner").compile()

def embed(texts):
    with pathlib.Path("embedded").open("a") as log:
        print(*texts, file=log)
    return [[text.count("a"), text.count("e")] for text in texts]

@entrypoint()
def remembers(word, *, store, previous=None):
    if previous is None:
        for each in ("banana", "cheese", "gone"):
            store.put(("shelf", "top"), each, {"text": each, "on": datetime.date(2026, 1, 31)})
        store.delete(("shelf", "top"), "gone")
        return entrypoint.final(value="stored", save=word)
    answer = interrupt("Look?")
    [best, _] = store.search(("shelf",), query=word)
    filtered = [item.key for item in store.search(("shelf",), filter={"text": "banana"})]
    day = store.get(("shelf", "top"), "banana").value["on"].day
    return [previous, answer, best.key, filtered, day, store.list_namespaces()]

@entrypoint()
def counts(_, *, store):
    return {"count": len(store.search(()))}
"""


@pytest.fixture
def start(home, open_graph):
    (home / "graphs.py").write_text(GRAPHS)
    graphs = {name: f"./graphs.py:{name}" for name in ("grows", "remembers", "counts")}
    index = {"embed": "./graphs.py:embed", "dims": 2, "fields": ["text"]}
    (home / "langgraph.json").write_text(json.dumps({"graphs": graphs, "store": {"index": index}}))
    return lambda: open_graph(str(home))


def test_another_copy_goes_on_with_the_state_the_pause_and_the_memories(copy, start, home):  # noqa: F811
    first = start()
    first.ask("earlier", graph="remembers")
    assert first.ask("eel", graph="remembers").pause
    if os.environ.get("GLASSLOOP_DATABASE_URL"):
        os.environ["GLASSLOOP_HOME"] = str(home / "another machine")

    second = start()
    assert second.answer("yes").end.output == ["earlier", "yes", "cheese", ["banana"], 31, [["shelf", "top"]]]
    assert (home / "embedded").read_text().split() == ["banana", "cheese", "gone", "eel"]
    events = [event for turn in second.store.turns(second.thread) for event in turn.events]
    shown = [text for event in events if isinstance(event, EmbeddingStarted) for text in event.texts]
    assert shown == ["banana", "cheese", "gone", "eel"]  # and none that was found among the kept vectors
    second.runner, second.thread = second.workspace.runner("bob@example.edu"), "his"
    assert second.ask("{}", graph="counts").end.output == {"count": 0}


def test_a_growing_dict_list_and_text_in_a_subgraph_take_linear_space(start, home):
    chat, sizes = start(), []
    for steps in (0, 15, 90):
        chat.thread = str(steps)
        assert chat.ask(json.dumps({"steps": steps}), graph="grows").answered
        chat.workspace.database.reclaim_space()
        sizes.append(sum(file.stat().st_size for file in home.glob("*.db")))
    assert (sizes[2] - sizes[1]) / 90 < 1.3 * (sizes[1] - sizes[0]) / 15
    assert len(chat.store.last_turn("90").end.output["files"]) == 90


def test_a_key_in_the_state_is_not_stored_and_still_comes_back(open_graph, home):
    (home / "keeps.py").write_text(
        "import os\nfrom langgraph.func import entrypoint\n@entrypoint()\ndef graph(_, *, previous=None):\n"
        "    return entrypoint.final(value={'same': previous == (key := os.environ['OPENAI_API_KEY'])}, save=key)\n"
    )
    chat = open_graph("keeps.py:graph")
    assert [chat.ask().end.output["same"] for _ in range(2)] == [False, True]
    saved = GraphCheckpoints(chat.workspace.database, chat.store.key(chat.thread)).find("", None, None)
    previous = b64decode(saved["checkpoint"]["channel_values"]["__previous__"].rpartition(":")[2])
    assert len(previous) > len(KEY) and KEY[:8].encode() not in previous


def test_the_store_can_be_browsed(own):
    own.ask(item := own.thread, graph="remembers")
    assert any(item in str(memory.value) for memory in own.workspace.graphs().memories("remembers", ""))


def test_a_store_of_the_graphs_own_is_browsed_only_where_nobody_signs_in(open_graph, home):
    (home / "mine.py").write_text(
        "from langgraph.func import entrypoint\nfrom langgraph.store.memory import InMemoryStore\n"
        "(store := InMemoryStore()).put(('a',), 'b', {'c': 1})\n"
        "@entrypoint(store=store)\ndef graph(text): return text\n"
    )
    engine = open_graph("mine.py:graph").workspace.graphs()
    assert engine.memories("graph", "") == (Memory(namespace=("a",), key="b", value={"c": 1}),)
    with pytest.raises(ExplainedError, match="other people's memories"):
        engine.memories("graph", "ada@example.edu")
