"""Gives a graph the chat's messages in the form that its state declares."""

from collections.abc import Mapping
from typing import Annotated, Any, get_args, get_origin

from langchain_core.messages import convert_to_openai_messages, messages_from_dict
from langgraph.graph.message import add_messages

from glassloop.log.to_json import Message

from .load import Graph


def messages_for(graph: Graph, messages: list[Message]) -> Any:
    """LangChain's messages, unless the state says `list[dict]` or the like: then OpenAI's `role` and `content`."""
    objects = messages_from_dict([{"type": message["type"], "data": message} for message in messages])
    channel = graph.channels.get("messages")
    kind = getattr(channel, "typ", None)
    declared = get_args(get_args(kind)[0] if get_origin(kind) is Annotated else kind)
    if declared and all(map(_is_a_dict, declared)) and getattr(channel, "operator", None) is not add_messages:
        return convert_to_openai_messages(objects)
    return objects


def _is_a_dict(kind: Any) -> bool:
    """A `TypedDict` is one, and so is a union of them."""
    origin = get_origin(kind) or kind
    if isinstance(origin, type) and issubclass(origin, Mapping):
        return True
    return bool(get_args(kind)) and all(map(_is_a_dict, get_args(kind)))
