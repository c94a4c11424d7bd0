"""Users' graphs to evaluate."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from langchain_core.documents import Document
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore
from langgraph.types import interrupt


class Text(TypedDict):
    text: str


class Loud(TypedDict):
    loud: str
    length: int


class State(Text, Loud):
    pass


@dataclass
class Context:
    ending: str = "!"


def shout(state: State, runtime: Runtime[Context]):
    waiting, died = (Path(os.environ["GLASSLOOP_HOME"], name) for name in ("waiting", "died"))
    match state["text"]:
        case "raise":
            raise ValueError("a bug")
        case "ask":
            interrupt("Sure?")
        case "beside":
            waiting.touch()
            while not died.exists():
                time.sleep(0.01)
            if waiting.read_text() == str(os.getpid()):
                time.sleep(60)  # until this process has gone
        case "die":
            while not waiting.exists():
                time.sleep(0.01)
            waiting.write_text(str(os.getpid()))
            died.touch()
            os._exit(7)
    return {"loud": state["text"].upper() + runtime.context.ending, "length": len(state["text"])}


data = StateGraph(State, Context, input_schema=Text, output_schema=Loud).add_node(shout).add_edge(START, "shout")
data = data.compile()


def count(state: MessagesState):
    return {"messages": [("ai", f"{len(state['messages'])} so far, and the last is {state['messages'][-1].text}")]}


chat = StateGraph(MessagesState).add_node(count).add_edge(START, "count").compile()


@tool
def search():
    """Finds nothing."""


@tool
def book():
    """Books nothing."""


def ask_twice(state: MessagesState):
    """Like some models, it gives each call the same id."""
    for each in (search, book):
        asked = AIMessage("", tool_calls=[{"name": each.name, "args": {}, "id": "call_0"}])
        each.invoke(FakeMessagesListChatModel(responses=[asked]).invoke("Go on.").tool_calls[0])
    return {"messages": [("ai", "Booked.")]}


booking = StateGraph(MessagesState).add_node(ask_twice).add_edge(START, "ask_twice").compile()


@dataclass
class Person:
    user_id: str = "nobody"
    loud: bool = False


def remember(state: MessagesState, runtime: Runtime[Person]):
    """Says who it talks to and what they said last, in any chat. While a file `forget` exists, it saves nothing."""
    user, said = runtime.context.user_id, state["messages"][-1].text
    before = runtime.store.get((user,), "last")
    if not Path(os.environ["GLASSLOOP_HOME"], "forget").exists():
        runtime.store.put((user,), "last", {"text": said})
    answer = f"{user}, message {len(state['messages'])}, before: {before.value['text'] if before else 'nothing'}"
    return {"messages": [("ai", answer.upper() if runtime.context.loud else answer)]}


remembering = StateGraph(MessagesState, Person).add_node(remember).add_edge(START, "remember")
own_store = InMemoryStore()
own_store.put(("nobody",), "last", {"text": "long ago"})
with_own_store = remembering.compile(store=own_store)


def confirm(state: MessagesState):
    amount = interrupt("How much?")
    return {"messages": [("ai", f"Sent {amount}." if interrupt(f"Send {amount}?") else "Not sent.")]}


asking = StateGraph(MessagesState).add_node(confirm).add_edge(START, "confirm").compile()


class Shelf(BaseRetriever):
    def _get_relevant_documents(self, query):
        return [Document(f"All about {query}", metadata={"page": 3})]


class Research(MessagesState):
    sources: list[Document]


def look_up(state: Research):
    search.invoke({})
    sources = Shelf().invoke("tea")
    book.invoke({})
    return {"sources": sources, "messages": [("ai", "Found.")]}


retrieving = StateGraph(Research).add_node(look_up).add_edge(START, "look_up").compile()
