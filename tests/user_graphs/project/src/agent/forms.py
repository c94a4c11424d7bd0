"""Graphs without messages: one asks two questions at once, and one has typed channels inside a subgraph."""

import operator
from typing import Annotated

from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel
from typing_extensions import TypedDict


class Order(TypedDict, total=False):
    item: str
    colour: str
    count: int


order = (
    StateGraph(Order)
    .add_node("ask_colour", lambda state: {"colour": interrupt("Which colour?")})
    .add_node("ask_count", lambda state: {"count": int(interrupt("How many?"))})
    .add_edge(START, "ask_colour")
    .add_edge(START, "ask_count")
    .compile()
)


class Price(BaseModel):
    cents: int


class Basket(TypedDict, total=False):
    item: str
    receipt: str


class Checkout(Basket, total=False):
    price: Price
    extras: Annotated[list[str], operator.add]


def weigh(state: Checkout):
    return {"price": Price(cents=500), "extras": ["bag"]}


def confirm(state: Checkout):
    if state["item"] == "wine":
        interrupt("Are you over 18?")
    return {}


def bill(state: Checkout):
    return {"receipt": f"{state['price'].cents} with {', '.join(state['extras'])}"}


checkout = StateGraph(Checkout).add_sequence([weigh, confirm, bill]).add_edge(START, "weigh").compile()
basket = StateGraph(Basket).add_node("checkout", checkout).add_edge(START, "checkout").compile()
