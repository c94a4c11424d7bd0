"""What a tool returned or raised, as JSON and back, so that in a replay the graph handles it as it did then.

A recording may be anyone's. So nothing is imported, and only classes that hold data are made again.
"""

import dataclasses
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from types import ModuleType
from typing import Any
from uuid import UUID

from langchain_core.messages import BaseMessage, messages_from_dict
from langgraph.types import Command, Send
from pydantic import BaseModel

from glassloop.config.errors import text_of_error
from glassloop.log.events import Raised
from glassloop.log.to_json import PLAIN, jsonable, valid_text

from .tracebacks import is_users

TAGGED = (dict, list, tuple, set, BaseModel, Enum, Send)
FROM_TEXT: dict[str, Callable[[str], Any]] = {
    "datetime.date": date.fromisoformat,
    "datetime.datetime": datetime.fromisoformat,
    "decimal.Decimal": Decimal,
    "uuid.UUID": UUID,
}


def kept(value: Any) -> Any:
    """As JSON from which `revived` builds its like."""
    try:
        return {"$value": jsonable(_tagged(value))}
    except Exception:  # it contains itself, or another thread is changing it
        return {"$value": jsonable(value)}


def is_json_data(value: Any) -> bool:
    """Whether JSON alone brings it back."""
    return value is None or kept(value) == {"$value": jsonable(value)}


def revived(value: Any, old_call: str | None, new_call: str) -> Any:
    """A message that answered the recorded call now answers the new one."""

    def revive(value: Any) -> Any:
        match value:
            case {"$value": inner}:
                return revive(inner)
            case {"$message": message}:
                if message["type"] == "tool" and message.get("tool_call_id") == old_call:
                    message = message | {"tool_call_id": new_call}
                artifact = {"artifact": revive(value["artifact"])} if "artifact" in value else {}
                return messages_from_dict([{"type": message["type"], "data": message | artifact}])[0]
            case {"$command": fields}:
                return Command(**revive(fields))
            case {"$send": [node, arg]}:
                return Send(node, revive(arg))
            case {"$object": [name, content]}:
                return _object_of(name, revive(content))
            case {"$tuple": items}:
                return tuple(revive(items))
            case {"$set": items}:
                return set(revive(items))
            case {"$dict": pairs}:
                return dict(revive(pairs))
            case dict():
                return {name: revive(item) for name, item in value.items()}
            case list():
                return [*map(revive, value)]
        return value

    return revive(value)


def kept_error(error: BaseException) -> Raised:
    text = shown = text_of_error(error)
    with suppress(Exception):  # its own `__repr__` may be broken too
        shown = repr(error)
    return Raised(type=_name_of(type(error)), text=valid_text(text), shown=valid_text(shown), args=jsonable(error.args))


def revived_error(raised: Raised) -> Exception:
    """Of a subclass of the recorded class, if that is loaded."""
    module, _, name = raised.type.rpartition(".")
    members = {
        "__module__": module,
        "__init__": lambda self, *args: None,
        "__str__": lambda self: raised.text,
        "__repr__": lambda self: raised.shown,
    }
    error: Exception = type(name, (Exception,), members)()
    if issubclass(recorded := _loaded_class(raised.type), Exception):
        with suppress(TypeError):  # a class written in C may refuse
            error = type(name, (recorded,), members)()
    error.args = raised.args
    return error


def _tagged(value: Any) -> Any:
    if type(value) in PLAIN:
        return value
    kind = _name_of(type(value))
    if not (issubclass(type(value), TAGGED) or kind in FROM_TEXT or dataclasses.is_dataclass(type(value))):
        return value  # `match` would make a lazy proxy load what it stands for
    match value:
        case BaseMessage():
            artifact = getattr(value, "artifact", None)
            return {"$message": value} | ({} if is_json_data(artifact) else {"artifact": _tagged(artifact)})
        case Command():
            return {"$command": _tagged({name: getattr(value, name) for name in ("graph", "update", "resume", "goto")})}
        case Send():
            return {"$send": [value.node, _tagged(value.arg)]}
        case Enum():
            return {"$object": [kind, _tagged(value.value)]}
        case BaseModel():
            return {"$object": [kind, _tagged(dict(value))]}
        case _ if dataclasses.is_dataclass(type(value)):
            return {"$object": [kind, {f.name: _tagged(getattr(value, f.name)) for f in dataclasses.fields(value)}]}
        case _ if kind in FROM_TEXT:
            return {"$object": [kind, str(value)]}
        case dict() if all(isinstance(name, str) and not name.startswith("$") for name in value):
            return {name: _tagged(item) for name, item in value.items()}
        case dict():
            return {"$dict": [[_tagged(name), _tagged(item)] for name, item in value.items()]}
        case tuple():
            return {"$tuple": [*map(_tagged, value)]}
        case set():
            return {"$set": [*map(_tagged, value)]}
        case list():
            return [*map(_tagged, value)]
    return value


def _object_of(name: str, content: Any) -> Any:
    """Its validators and `__init__` ran when it was recorded. If its class is not loaded, it stays plain data."""
    kind = _loaded_class(name)
    if name in FROM_TEXT:
        return FROM_TEXT[name](content)
    if issubclass(kind, Enum):
        return kind(content)
    if issubclass(kind, BaseModel):
        return kind.model_construct(**content)
    if not dataclasses.is_dataclass(kind):
        return content
    made = object.__new__(kind)
    for field in content:
        object.__setattr__(made, field, content[field])  # it may be frozen
    return made


def _name_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def _loaded_class(name: str) -> type:
    """`object` if there is none."""
    module, _, name = name.rpartition(".")
    modules = _users_modules() if module == "__main__" else [sys.modules[module]] if module in sys.modules else []
    return next((found for each in modules if isinstance(found := vars(each).get(name), type)), object)


def _users_modules() -> list[ModuleType]:
    """A script that ran as `__main__` is one of these in a replay, under the name of its file."""
    modules = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
    own = [each for each in modules if is_users(vars(each).get("__file__") or "<none>")]
    return own[::-1]  # a module is moved to the end of `sys.modules` once it has run, so after those that it imports
