"""Builds the graph that a property test drew. Each layer is a list of nodes that run side by side."""

import operator
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from itertools import pairwise
from pathlib import Path
from typing import Annotated, TypedDict

import openai
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph._internal._constants import CONFIG_KEY_SEND
from langgraph.config import get_config, get_store
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, Send, interrupt
from shop import model
from today import ran, today

client, async_client = openai.OpenAI(max_retries=0), openai.AsyncOpenAI(max_retries=0)
QUESTION = {"model": "scripted", "messages": [{"role": "user", "content": "The very same."}], "stream": False}


class State(TypedDict):
    topic: Annotated[str, lambda old, new: new]
    said: Annotated[list, operator.add]


class OutOfStockError(Exception):
    def __init__(self, item, left):
        super().__init__(f"{item}: {left} left")


@tool(response_format="content_and_artifact")
def roll(sides: int):
    """Gives another number every time, and asks the model on the side."""
    ran("roll")
    return model.invoke("Inside a tool.").text, {"rolled": random.random()}


@tool
def note(call: Annotated[str, InjectedToolCallId]):
    """Updates the state itself."""
    ran("note")
    return Command(update={"messages": [ToolMessage(str(random.random()), tool_call_id=call)]})


@tool
def reserve(item: str):
    """Raises."""
    ran("reserve")
    raise OutOfStockError(item, random.random())


@tool
def confirm(what: str):
    """Asks twice."""
    ran("confirm")
    return [interrupt(what), interrupt("Sure?"), random.random()]


@tool
def jot(fails: bool):
    """Writes to a channel directly, as the file tools of Deep Agents do."""
    ran("jot")
    get_config()["configurable"][CONFIG_KEY_SEND]([("said", [random.random()])])
    if fails:
        raise OutOfStockError("ink", 0)


class Grade(Enum):
    FINE = "fine"


@dataclass(frozen=True)
class Hit:
    page: Document
    grade: Grade


@tool(response_format="content_and_artifact")
def retrieve():
    """Gives objects, which the node uses as such."""
    ran("retrieve")
    facts = {"due": date(2031, 5, 6), "sizes": {(1, 2): {Decimal("0.5")}, "$dict": 1}}
    return "One page.", [Hit(Document(str(random.random()), metadata=facts), Grade.FINE)]


@tool
def dictate():
    """Has another tool write."""
    jot.invoke({"fails": False})


@tool
def delegate(topic: str):
    """Runs a graph."""
    return build_from([["model"], ["tools"]]).invoke({"topic": topic})["said"]


def through_tool_node(*calls):
    asked = AIMessage("", tool_calls=[{"name": name, "args": args, "id": uuid.uuid4().hex} for name, args in calls])
    outputs = ToolNode([roll, note, reserve], handle_tool_errors=True).invoke({"messages": [asked]})
    listed = outputs if isinstance(outputs, list) else [outputs]
    updates = [each.update if isinstance(each, Command) else each for each in listed]
    return [[message.content, message.artifact] for update in updates for message in update["messages"]]


def caught(state):
    try:
        reserve.invoke({"item": "tea"})
    except OutOfStockError as error:
        return str(error)


def outlives_the_turn(state):
    try:
        time.sleep(0.3 * bool(today("crash")))
        return caught(state)
    finally:
        Path(__file__).with_name("outlived").touch()


def retrieved(state):
    [hit] = retrieve.invoke({"type": "tool_call", "name": "retrieve", "args": {}, "id": "1"}).artifact
    return [hit.page.page_content, repr(hit)]


def jotted(state):
    dictate.invoke({})
    with suppress(OutOfStockError):
        jot.invoke({"fails": True})


def streamed(state):
    chunks = client.chat.completions.create(**QUESTION | {"stream": True})
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)


def remembered(state):
    visits = get_store().get(("drawn",), "visits")
    get_store().put(("drawn",), "visits", {"count": (visits.value["count"] if visits else 0) + 1})
    return [item.value for item in get_store().search(("drawn",))]


def in_a_thread(state):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(client.chat.completions.create, **QUESTION).result().choices[0].message.content


@task
def one_task(number):
    return model.invoke(f"Task {number}.").text


@entrypoint()
def tasks(count):
    return [future.result() for future in [one_task(number) for number in range(count)]]


WORK = {
    "model": lambda state: model.invoke(f"{datetime.now()} {uuid.uuid4()} {state['topic']} {state['said']}").text,
    "sdk": lambda state: client.chat.completions.create(**QUESTION).choices[0].message.content,
    "streamed": streamed,
    "thread": in_a_thread,
    "tools": lambda state: through_tool_node(("roll", {"sides": 6}), ("note", {}), ("reserve", {"item": "jam"})),
    "bad arguments": lambda state: through_tool_node(("roll", {"sides": "six"})),
    "caught": caught,
    "outlives the turn": outlives_the_turn,
    "tool that writes": jotted,
    "objects": retrieved,
    "may crash": lambda state: 1 / (not today("crash")),
    "question": lambda state: [model.invoke("Before the question.").text, interrupt(f"About {state['topic']}?")],
    "tool that asks": lambda state: [confirm.invoke({"what": "Send it?"}), interrupt("And then?")],
    "sub-agent": lambda state: delegate.invoke({"topic": "tea"}),
    "memory": remembered,
    "tasks": lambda state: tasks.invoke(3),
    "retried": lambda state: [model.invoke("First.").text, model.invoke("Fail every other time.").text],
}


def node_of(kind):
    def work(state):
        time.sleep(random.random() / 200)  # so that parallel nodes come in another order each time
        return {"said": [WORK[kind](state)]}

    async def ask(state):
        return {"said": [(await async_client.chat.completions.create(**QUESTION)).choices[0].message.content]}

    if kind == "fan-out":
        fan = StateGraph(State).add_node("each", node_of("sdk"))
        return fan.add_conditional_edges(START, lambda state: [Send("each", state)] * 3).compile()
    return ask if kind == "async" else build_from([["model", "sdk"]]) if kind == "subgraph" else work


def build_from(layers):
    builder, retry = StateGraph(State), RetryPolicy(0, max_attempts=9, jitter=False, retry_on=openai.APIError)
    names = [[f"{kind} {depth}.{place}" for place, kind in enumerate(layer)] for depth, layer in enumerate(layers)]
    for name in (name for layer in names for name in layer):
        builder.add_node(name, node_of(name.rpartition(" ")[0]), retry_policy=retry)
    for before, after in pairwise([[START], *names]):
        for source, target in ((source, target) for source in before for target in after):
            builder.add_edge(source, target)
    return builder.compile()


def build():
    return build_from(today("layers", [["model"]]))
