"""Seeded graphs made of odd parts, and odd ways to run them. It imports nothing of Glassloop, like a user's program.

    outcome(7)                        runs graph 7 in its own way, and gives what the program would see
    python odd_graphs.py 0 20         prints the outcomes of graphs 0 to 19. Each run's thread_id is "odd-SEED".
    --graph odd_graphs.py:graph_7     graph 7; `changed_7` is the same with one word changed, in a part that always runs

The model is an echo in the process, or `ChatOpenAI` with the model that the variable ODD_GRAPHS_MODEL names.
"""

import asyncio
import dataclasses
import datetime
import enum
import operator
import os
import random
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import reduce
from itertools import pairwise
from typing import Annotated, Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config, get_store, get_stream_writer
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, RetryPolicy, Send, interrupt

looks = Counter()  # what was done to the touchy values below. Recording must add nothing to it.


class LazyTable(Mapping):
    def __iter__(self):
        looks["walked"] += 1
        return iter(range(3))

    def __len__(self):
        return 3

    def __getitem__(self, key):
        looks["read"] += 1
        return key


class Query:
    def __str__(self):
        looks["printed"] += 1
        return "rows"

    __repr__ = __str__


class Unprintable(Exception):
    def __str__(self):
        return self.args[0]


class Colour(enum.Enum):
    RED = 1


@dataclasses.dataclass
class Point:
    x: float


def containing_itself():
    value = {"name": "loop"}
    value["self"] = value
    return value


SAVABLE = [
    *({datetime.date(2026, 1, 1): 1}, {1, 2}, b"\xff", float("inf"), uuid.UUID(int=7), "nul \0 and \u2028", [], None),
    *({"type": "ai", "content": 3}, {"role": "tool", "tool_call_id": "x"}, {"$message": 1}, {"memory_key": "history"}),
]
UNSAVABLE = [
    *(LazyTable(), Query(), Unprintable({"code": 429}), threading.Lock(), containing_itself(), "\ud800", 10**30),
    *(Point(float("nan")), Colour.RED, {(1, 2): "pair"}, reduce(lambda inner, _: [inner], range(300), [])),
]
ERRORS = [(Unprintable, {"code": 429}), (KeyError, "\ud800"), (ValueError, ""), (OSError, "nul \0"), (TimeoutError, 3)]
CALL_IDS = [None, "call_0", uuid.UUID(int=7), 7]

LEAVES = ["value", "model", "streamed", "tool", "crash", "flaky", "memory", "thread", "twice", "leaves_a_stream"]
BRANCHES = ["chain", "parallel", "send", "route", "command", "in_a_tool"]
WAYS = ["invoke", "ainvoke", "stream", "astream", "leave_at_the_pause", "hold_the_stream", "leave_early"]


class State(MessagesState):
    notes: Annotated[list[str], operator.add]
    odd: Annotated[Any, lambda old, new: new]


class Echo(BaseChatModel):
    @property
    def _llm_type(self):
        return "echo"

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return ChatResult(generations=[ChatGeneration(message=AIMessage(messages[-1].content))])

    def _stream(self, messages, stop=None, run_manager=None, **options):
        text = messages[-1].content
        return (ChatGenerationChunk(message=AIMessageChunk(piece)) for piece in (text[:3], text[3:]))


def model():
    if name := os.environ.get("ODD_GRAPHS_MODEL"):
        from langchain_openai import ChatOpenAI

        return ChatOpenAI(model=name, max_retries=0)
    return Echo()


@dataclasses.dataclass
class Part:
    kind: str
    name: str
    inner: list["Part"]
    value: Any
    error: tuple[type[Exception], Any]
    call_id: Any
    word: str = "plain"

    def leaves(self):
        return [leaf for part in self.inner for leaf in part.leaves()] if self.inner else [self]


class Plan:
    def __init__(self, seed, changed=False):
        self.seed, self._random = seed, random.Random(seed)
        self.way = WAYS[seed % len(WAYS)]
        self.pauses = self.way in ("leave_at_the_pause", "hold_the_stream") or self._random.random() < 0.3
        self.parts = [self._part(f"n{place}", 2) for place in range(self._random.randint(1, 3))]
        changed_leaf = self._random.choice([leaf for part in self.parts for leaf in part.leaves()])
        changed_leaf.word = "changed" if changed else changed_leaf.word
        if self.pauses:
            self.parts.insert(self._random.randint(0, len(self.parts)), self._part("ask", 0, "ask"))
        self.parts.append(self._part("last", 0, "fail" if self._random.random() < 0.2 else "answer"))

    @property
    def runs_to_its_end(self):
        return self.way != "leave_early"

    def _part(self, name, depth, kind=None):
        choose = self._random.choice
        kind = kind or choose(LEAVES + ["ask"] * self.pauses + BRANCHES * depth)
        count = self._random.randint(1, 3) if kind in BRANCHES else 0
        inner = [self._part(f"{name}_{place}", depth - 1) for place in range(count)]
        values = SAVABLE if self.pauses else SAVABLE + UNSAVABLE
        return Part(kind, name, inner, choose(values), choose(ERRORS), choose(CALL_IDS))


def call_tool(part, work):
    tool = StructuredTool.from_function(lambda text: work(text), name=f"tool_{part.name}", description="Works.")
    args = {"text": f"{part.word} {part.name}"}
    if part.call_id is None:
        return tool.invoke(args)
    return tool.invoke({"type": "tool_call", "name": tool.name, "args": args, "id": part.call_id}).content


def raise_error(part):
    kind, argument = part.error
    raise kind(argument)


def work_of(part):
    """A function that does the leaf's work, and gives a note of it."""
    text, attempts = f"{part.word} {part.name}", Counter()

    def crash():
        try:
            return call_tool(part, lambda text: raise_error(part))
        except Exception as error:
            return f"{text} caught {type(error).__name__}"

    def flaky():
        attempts[step := get_config()["configurable"]["checkpoint_ns"]] += 1
        paid = call_tool(part, str.upper)
        if attempts[step] % 2:
            raise ConnectionError("down")
        return paid

    def memory():
        get_store().put(("notes",), part.name, {"text": text})
        return get_store().get(("notes",), part.name).value["text"]

    def thread():
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: model().invoke(text).content).result()

    def leaves_a_stream():
        inner = StateGraph(State).add_node("unseen", lambda state: {}).add_edge(START, "unseen")
        for state in inner.compile(checkpointer=False).stream({"notes": [text]}, stream_mode="values"):
            return state["notes"][0]
        return ""

    return {
        "value": lambda: get_stream_writer()(part.value) or text,
        "model": lambda: model().invoke(text).content,
        "streamed": lambda: "".join(chunk.content for chunk in model().stream(text)),
        "tool": lambda: call_tool(part, str.upper),
        "ask": lambda: f"{call_tool(part, str.upper)} {interrupt({'about': part.name, 'odd': part.value})}",
        "twice": lambda: " ".join(model().invoke(each).content for each in (text, text)),
        "fail": lambda: raise_error(part),
        **{work.__name__: work for work in (crash, flaky, memory, thread, leaves_a_stream)},
    }[part.kind]


def add_node(builder, part):
    if part.kind == "answer":
        node = lambda state: {"messages": reduce(operator.add, model().stream(", ".join(sorted(state["notes"]))))}  # noqa: E731
    elif part.inner:
        inner = builder_of(part.kind, part.inner).compile(name=f"graph_{part.name}")
        run = lambda text="": ", ".join(sorted(inner.invoke({"notes": []})["notes"]))  # noqa: E731
        node = lambda state: {"notes": [call_tool(part, run) if part.kind == "in_a_tool" else run()]}  # noqa: E731
    else:
        work = work_of(part)
        node = lambda state: {"notes": [work()], "odd": part.value}  # noqa: E731
    retry = RetryPolicy(initial_interval=0, jitter=False, retry_on=ConnectionError) if part.kind == "flaky" else None
    builder.add_node(part.name, node, retry_policy=retry)


def builder_of(kind, parts):
    builder, names = StateGraph(State), [part.name for part in parts]
    for part in parts:
        add_node(builder, part)
    if kind == "chain":
        for source, target in pairwise([START, *names, END]):
            builder.add_edge(source, target)
    elif kind == "send":
        builder.add_conditional_edges(START, lambda state: [Send(name, {"notes": []}) for name in [*names, names[0]]])
    elif kind == "route":
        builder.add_node("choose", lambda state: None).add_edge(START, "choose")
        builder.add_conditional_edges("choose", lambda state: names, names)
    elif kind == "command":
        builder.add_node("choose", lambda state: Command(goto=names)).add_edge(START, "choose")
    else:
        for name in names:
            builder.add_edge(START, name)
    return builder


def graph_for(plan):
    saver = InMemorySaver() if plan.pauses else None
    return builder_of("chain", plan.parts).compile(checkpointer=saver, store=InMemoryStore())


def __getattr__(name):
    kind, _, seed = name.partition("_")
    if kind in ("graph", "changed") and seed.isdigit():
        return graph_for(Plan(int(seed), changed=kind == "changed"))
    raise AttributeError(name)


def ids_of(interrupts):
    return {each.id for each in interrupts}


def run_once(way, graph, given, config, held):
    """Gives the last state that the caller saw, and the interrupts."""

    async def astream():
        async with aclosing(graph.astream(given, config, stream_mode=["values", "updates"])) as stream:
            return [part async for part in stream]

    if way in ("invoke", "ainvoke"):
        state = graph.invoke(given, config) if way == "invoke" else asyncio.run(graph.ainvoke(given, config))
        return state, state.get("__interrupt__", ())
    stream = (
        asyncio.run(astream()) if way == "astream" else graph.stream(given, config, stream_mode=["values", "updates"])
    )
    held += [stream] if way == "hold_the_stream" else []
    state, interrupts = {}, []
    for mode, part in stream:
        if mode == "values":
            state = part
        else:
            interrupts += part.get("__interrupt__", ())
        if (mode == "updates" and way == "leave_early") or (interrupts and way not in ("stream", "astream")):
            break
    # LangGraph saves a pause in the background, and ignores an answer that comes sooner.
    while way == "hold_the_stream" and not ids_of(interrupts) <= ids_of(graph.get_state(config).interrupts):
        time.sleep(0.001)
    return state, interrupts


def outcome(seed):
    """What the program sees of the graph: its notes and answer, or its error. Every interrupt is answered."""
    plan, held, asked = Plan(seed), [], set()
    graph, config = graph_for(plan), {"configurable": {"thread_id": f"odd-{seed}"}}
    given = {"messages": [("user", f"Question {seed}")]}
    looks.clear()
    try:
        while True:
            state, interrupts = run_once(plan.way, graph, given, config, held)
            if not (interrupts and plan.runs_to_its_end):
                break
            asked.update(each.value["about"] for each in interrupts)
            given = Command(resume={each.id: "yes" for each in interrupts})
        seen = sorted(state.get("notes", [])), [message.content for message in state["messages"]]
    except Exception as error:
        seen = type(error).__name__, ascii(error.args)
    return seen, sorted(asked), dict(looks)


if __name__ == "__main__":
    for number in range(int(sys.argv[1]), int(sys.argv[2])):
        print(number, ascii(outcome(number)))
