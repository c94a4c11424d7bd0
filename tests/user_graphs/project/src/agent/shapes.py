import operator
from dataclasses import dataclass, field
from typing import Annotated

from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableConfig
from langgraph.config import get_store, get_stream_writer
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send, interrupt
from pydantic import BaseModel

ODD_NAME = 'join "lines" <b>[é]'


def chain(state, *nodes, **schemas):
    return StateGraph(state, **schemas).add_sequence(nodes).add_edge(START, nodes[0].__name__)


class Order(BaseModel):
    topic: str
    verses: int = 2


class Poem(Order):
    lines: Annotated[list[str], operator.add] = []
    text: str = ""


class Text(BaseModel):
    text: str


@dataclass
class Verse:
    seed: str = ""
    lines: list[str] = field(default_factory=list)


def draft(state: Verse):
    get_stream_writer()({"drafting": state.seed})
    return {"lines": [state.seed]}


def polish(state: Verse):
    return {"lines": [line.upper() for line in state.lines]}


def fan_out(state: Poem):
    return [Send("verse", {"seed": f"{state.topic} {number}"}) for number in range(state.verses)]


poem = StateGraph(Poem, input_schema=Order, output_schema=Text)
poem.add_node("verse", chain(Verse, draft, polish).compile())
poem.add_node(ODD_NAME, lambda state: {"text": " / ".join(state.lines)})
poem.add_conditional_edges(START, fan_out, ["verse"]).add_edge("verse", ODD_NAME)


@dataclass
class Note:
    text: str = ""


def jump(state):
    return Command(goto="land")


def land(state):
    return {"text": FakeListChatModel(responses=["landed"]).invoke(state.text).content}


def hand_over(state):
    return Command(goto="first", graph=Command.PARENT)


def question(state):
    return {"text": f"{state.text} {interrupt({'about': state.text})}"}


def first(state):
    return {"text": state.text + " first"}


def second(state):
    return {"text": state.text + " second"}


def remember(state):
    before = get_store().get(("notes",), "last")
    get_store().put(("notes",), "last", {"text": state.text})
    return {"text": before.value["text"] if before else "nothing"}


hops = StateGraph(Note).add_node(jump).add_node(land).add_edge(START, "jump")
hands_over = StateGraph(Note).add_node("inner", chain(Note, hand_over).compile()).add_node(first)
hands_over.add_edge(START, "inner")
asks = StateGraph(Note).add_node("inner", chain(Note, first, question).compile()).add_edge(START, "inner")
pauses = chain(Note, first, second).compile(interrupt_before=["second"])
remembers = chain(Note, remember)
keeps = StateGraph(Note).add_node("inner", chain(Note, first).compile(checkpointer=True)).add_edge(START, "inner")


@task
def double(number):
    return number * 2


@task
def describe(number):
    return f"got {number}"


@entrypoint()
def tasks(number: int):
    return describe(double(number).result()).result()


async def factory(config: RunnableConfig):
    return chain(Note, second if config["configurable"].get("other") else first)
