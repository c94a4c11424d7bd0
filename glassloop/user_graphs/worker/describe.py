"""A graph's blueprint, and the schemas that its forms are drawn from."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from inspect import isbuiltin
from typing import Any, get_type_hints

from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore
from pydantic import TypeAdapter

from glassloop.log.shape import INSIDE
from glassloop.log.to_json import jsonable
from glassloop.record.blueprint.read import blueprint_of
from glassloop.user_graphs.protocol import REDUCED, Description, Schema

from .load import Graph, graph_from

blueprint = lru_cache(maxsize=16)(blueprint_of)


async def describe(found: Any) -> Description:
    async with graph_from(found, {"configurable": {}}, InMemoryStore()) as graph:
        given, context = input_schema(graph), _context_schema(graph)
        return Description(blueprint=blueprint(graph), input=given, context=context, channels=_channels(graph))


def _channels(graph: Graph) -> dict[str, tuple[str, ...]]:
    graphs = {"": graph} | {path.replace("|", INSIDE): each for path, each in graph.get_subgraphs(recurse=True)}
    return {node: tuple(each.stream_channels_list) for node, each in graphs.items() if isinstance(each, Pregel)}


def input_schema(graph: Graph) -> Schema:
    builder = getattr(graph, "builder", None)
    kind = getattr(builder, "input_schema", None)
    schema = _schema(graph.get_input_jsonschema, kind)
    if kind is getattr(builder, "state_schema", None) and isinstance(kind, type) and issubclass(kind, dict):
        schema.pop("required", None)  # a TypedDict calls every field required, though nodes fill in most of a state
    for name, field in schema.get("properties", {}).items():
        reducer = getattr(graph.channels.get(name), "operator", None)
        if reducer and not isbuiltin(reducer):  # `operator.add` and its like take only the channel's type
            field[REDUCED] = True
    return schema


def _context_schema(graph: Graph) -> Schema:
    return _schema(graph.get_context_jsonschema, graph.context_schema)


def _schema(whole: Callable[[], Schema | None], kind: Any) -> Schema:
    """Pydantic refuses a whole class for one field that JSON cannot hold, and `typing.TypedDict` before Python 3.12."""
    with suppress(Exception):
        schema: Schema = jsonable(whole() or {})
        if name := schema.get("$ref", "").rpartition("/")[2]:  # a class that refers to itself
            schema = schema["$defs"][name] | {"$defs": schema["$defs"]}
        return schema
    try:
        hints = get_type_hints(kind)
    except Exception:
        hints = dict.fromkeys(getattr(kind, "__annotations__", {}), Any)
    fields: dict[str, Schema] = {name: {} for name in getattr(kind, "model_fields", hints)}
    definitions: Schema = {}
    for name in fields:
        with suppress(Exception):
            fields[name] = jsonable(TypeAdapter(hints[name]).json_schema())
            definitions |= fields[name].pop("$defs", {})
    return {"type": "object", "properties": fields, "$defs": definitions} if fields else {}
