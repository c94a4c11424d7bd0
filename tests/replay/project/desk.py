"""A library's desk. It searches a catalogue, has tools that call a service and a model, and sends a notice."""

import httpx
import requests
from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import ChatOpenAI
from langgraph.config import get_store
from langgraph.graph import START, MessagesState, StateGraph
from today import today

model = ChatOpenAI(model="scripted", max_retries=0)


class State(MessagesState):
    titles: list[str]


def send(method, path, **options):
    client = requests if today("client") == "requests" else httpx
    return client.request(method, today("service") + path, **options).json()


class Catalogue(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [Document(title) for title in send("GET", "/books", params={"about": query})["titles"]]


class Letters:
    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return [1, text.count("e")]


shelf = InMemoryVectorStore.from_texts(["Emma", "Beekeeping"], Letters())


@tool
def fine(days: int) -> int:
    """The fine for a late book."""
    rate = send("GET", "/rate", params=today("rate", {"kind": "book", "year": 1}))[today("field", "cents")]
    return rate * (days - today("grace", 0))


@tool("fine")
def old_fine(days: int) -> int:
    """The fine for a late book."""
    return days * send("GET", "/rate", params={"kind": "book", "year": 1})["cents"]


@tool
def apologise(reason: str) -> str:
    """A polite sentence."""
    return "Sorry." if today("curt") else model.invoke(f"{today('manner', 'Politely')} explain {reason}").text


def search(state):
    if today("sign_in"):
        send("POST", "/oauth/token", data={"grant_type": "client_credentials"})
    find = (shelf.as_retriever() if today("shelf") else Catalogue()).invoke
    found = (shelf.similarity_search if today("shelf") == "directly" else find)(today("about", "whales"))
    return {"titles": [each.page_content for each in found[today("skip", 0) :]]}


def librarian(state):
    prompt = f"{today('prompt', 'Whisper.')} {' '.join(state['titles'])}"
    agent = create_agent(model, [old_fine if today("old_tool") else fine, apologise], system_prompt=prompt)
    return agent.invoke({"messages": state["messages"]})


def notify(state):
    for method in today("card", ["PUT", "GET"]):
        send(method, "/card")
    for step in today("diary", ["read", "write"]):
        if step == "read":
            get_store().get((today("diary_of", "ann"),), "last")
        else:
            get_store().put(("ann",), "last", {"late": True})
    for _ in range(today("notices", 1)):
        send(today("method", "POST"), today("path", "/notices"), json=today("notice", {"to": "ann", "late": True}))


NODES = {
    "search": search,
    "librarian": librarian,
    "helper": librarian,
    "notify": notify,
    "tell": notify,
    "log": lambda state: None,
    "trace": lambda state: None,
    "pass on": lambda state: state,
    "forget": lambda state: {"titles": []},
}


def build():
    """`nodes` are in their order. Those of `beside` are a second branch."""
    names = today("nodes", ["search", "librarian", "notify"])
    builder = StateGraph(State)
    for branch in filter(None, [names, today("beside")]):
        builder.add_sequence([(name, NODES[name]) for name in branch]).add_edge(START, branch[0])
    return builder.compile()
