"""The user's graphs of format 2's fixtures. `graph` looks up a note and asks a model on Azure; `streams` streams."""

import os

from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from langchain_core.retrievers import BaseRetriever
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph


class Shelf(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [Document("Tea ships on Monday.")]


def answer(state):
    [note] = Shelf().invoke(state["messages"][-1].text)
    endpoint = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:1").removesuffix("/v1")
    model = AzureChatOpenAI(azure_endpoint=endpoint, azure_deployment="large", api_version="2024-10-21", api_key="none")
    return {"messages": [model.invoke([("system", note.page_content), *state["messages"]])]}


def stream(state):
    pieces = ChatOpenAI(model="scripted", api_key="none").stream(state["messages"])
    return {"messages": [AIMessage("".join(piece.text for piece in pieces))]}


graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile()
streams = StateGraph(MessagesState).add_node(stream).add_edge(START, "stream").compile()

if __name__ == "__main__":
    graph.invoke({"messages": [("user", "When does the tea ship?")]}, {"configurable": {"thread_id": "1"}})
