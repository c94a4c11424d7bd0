"""An in-process chat model, for tests of a graph with no runner around it."""

from itertools import count
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult

IDS = count()


class Fake(BaseChatModel):
    """Gives its replies in order, and repeats the last. A reply is text, a message, an error or a function."""

    replies: list[Any]
    requests: list[Any] = []  # noqa: RUF012 (Pydantic copies a default)
    binds: int = 0

    def __init__(self, *replies):
        super().__init__(replies=list(replies))

    @property
    def _llm_type(self):
        return "fake"

    def bind_tools(self, tools, **kwargs):
        self.binds += 1
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        self.requests.append(convert_to_openai_messages(messages))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if callable(reply):
            reply = reply(messages)
        if isinstance(reply, Exception):
            raise reply
        message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy(deep=True)
        return ChatResult(generations=[ChatGeneration(message=message)])


def call(name, **args):
    return {"name": name, "args": args, "id": f"call_{next(IDS)}", "type": "tool_call"}


def calls(*tool_calls):
    return AIMessage("", tool_calls=list(tool_calls))


class Chat(BaseCallbackHandler):
    """Runs each turn on the last one's state, and keeps the custom events."""

    def __init__(self, graph, history=()):
        self.graph, self.state, self.events = graph, {"messages": list(history)}, []

    def on_custom_event(self, name, data, **kwargs):
        self.events.append((name, data))

    def ask(self, text):
        state = {**self.state, "messages": [*self.state["messages"], HumanMessage(text)]}
        self.state = self.graph.invoke(state, {"callbacks": [self], "configurable": {"thread_id": next(IDS)}})
        return self.state["messages"][-1].text
