"""A shop's help desk: the sample project in the docs' pictures. It has two bugs, which they show."""

import re

from langchain.chat_models import init_chat_model
from langchain_core.documents import Document
from langchain_core.messages import SystemMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph

POLICIES = {"ship": "We ship to 40 countries, in 3 to 5 days.", "return": "Returns are free for 30 days."}
model = init_chat_model("openai:gpt-4.1-mini", streaming=True, stream_usage=True)


class State(MessagesState):
    topic: str
    facts: str


class Policies(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [Document(policy) for word, policy in POLICIES.items() if word in query]


@tool
def get_order(number: int) -> dict:
    """An order, by its number."""
    paid_with = {"gift_card": f"G-{number}"} if number >= 9000 else {"card": "4242"}
    return {"number": number, "status": "shipped", "total": 20 + number % 60, **paid_with}


def order_in(state):
    return get_order.invoke({"number": int(re.search(r"\d+", state["messages"][-1].text)[0])})


def classify(state):
    prompt = SystemMessage("Name the topic in one word: order, refund, policy or complaint.")
    return {"topic": model.invoke([prompt, state["messages"][-1]], {"tags": ["nostream"]}).text}


def track_order(state):
    return {"facts": f"The order has {order_in(state)['status']}."}


def refund(state):
    order = order_in(state)
    return {"facts": f"${order['total']} went back to the card that ends in {order['card']}."}


def search_policy(state):
    return {"facts": " ".join(found.page_content for found in Policies().invoke(state["messages"][-1].text))}


def escalate(state):
    return {"facts": "A person will write within a day."}


def answer(state):
    prompt = SystemMessage(f"Answer in one sentence, from these facts.\n{state['facts']}")
    return {"messages": [model.invoke([prompt, *state["messages"]])]}


DESKS = {"order": track_order, "refund": refund, "policy": search_policy, "complaint": escalate}
builder = StateGraph(State).add_node(classify).add_node(answer).add_edge(START, "classify").add_edge("answer", END)
for desk in DESKS.values():
    builder.add_node(desk).add_edge(desk.__name__, "answer")
builder.add_conditional_edges("classify", lambda state: DESKS[state["topic"]].__name__, [*builder.nodes][2:])
graph = builder.compile(name="help_desk")
