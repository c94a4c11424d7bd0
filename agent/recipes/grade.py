"""Grade any number of documents at once. Each `Send` starts one run of a node, and a reducer gathers the results."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Overwrite, Send

SAMPLE_DOCUMENTS = (
    "The library opens at 9:00 and closes at 18:00.",
    "A library book can be borrowed for three weeks.",
    "The cafe sells soup and sandwiches.",
    "Parking costs two euros an hour.",
)
ASK = "Document: {document}\nQuestion: {question}\n\nDoes the document answer the question? Say yes or no."


class State(MessagesState):
    documents: Sequence[str]
    relevant: Annotated[list[str], operator.add]  # with no reducer, two writes in one step are an error


class Paper(TypedDict):  # what one run of `grade` gets in place of the state
    question: str
    document: str


def retrieve(state: State) -> dict[str, Any]:
    return {"documents": list(SAMPLE_DOCUMENTS), "relevant": Overwrite([])}  # drop the previous question's grades


def fan_out(state: State) -> list[Send]:
    return [Send("grade", Paper(question=state["messages"][-1].text, document=text)) for text in state["documents"]]


def build(
    model: BaseChatModel,
    tools: Sequence[BaseTool],
    system_prompt: str = "You are a helpful assistant.",
    run_tool: Callable[[ToolCall], ToolMessage] | None = None,
) -> CompiledStateGraph[State]:
    def grade(state: Paper) -> dict[str, Any]:
        verdict = model.invoke(ASK.format(**state), {"tags": ["nostream"]}).text
        return {"relevant": [state["document"]] if re.match(r"\W*yes", verdict, re.IGNORECASE) else []}

    def answer(state: State) -> dict[str, Any]:  # runs once, when every grade is in
        found = "\n".join(state["relevant"]) or "None is relevant. Say so."
        prompt = SystemMessage(f"{system_prompt}\nAnswer from these sample documents:\n{found}")
        return {"messages": [model.invoke([prompt, *state["messages"]])]}

    graph = StateGraph(State)
    graph.add_node("retrieve", retrieve)
    graph.add_node("grade", grade)
    graph.add_node("answer", answer)
    graph.add_edge(START, "retrieve")
    graph.add_conditional_edges("retrieve", fan_out, ["grade"])
    graph.add_edge("grade", "answer")
    return graph.compile()
