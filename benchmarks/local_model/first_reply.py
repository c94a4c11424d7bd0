"""A graph that offers a case's own tools to the model, and gives back the first reply. No tool runs."""

import os
from typing import TypedDict

from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from glassloop.agent.prompt import SYSTEM_PROMPT


class Question(TypedDict):
    question: str
    tools: list[dict]


class Reply(TypedDict):
    calls: list[dict]
    text: str


class State(Question, Reply):
    pass


def ask_model(state: Question) -> Reply:
    model = ChatOpenAI(base_url=os.environ["BENCHMARK_URL"], api_key=os.environ["BENCHMARK_KEY"], max_tokens=300)
    reply = model.bind_tools(state["tools"]).invoke([("system", SYSTEM_PROMPT), ("user", state["question"])])
    calls = [{"name": call["name"], "args": call["args"]} for call in [*reply.tool_calls, *reply.invalid_tool_calls]]
    return {"calls": calls, "text": reply.text}


builder = StateGraph(State, input_schema=Question, output_schema=Reply)
graph = builder.add_node(ask_model).add_edge(START, "ask_model").compile()
