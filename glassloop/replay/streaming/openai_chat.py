"""OpenAI's Chat Completions. A chunk holds a `delta` where a whole reply holds a `message`."""

from glassloop.log.wire.common import Json

SAID_ONCE = ("role", "id", "type", "name")  # some servers repeat these in every delta


def join(chunks: list[Json]) -> Json:
    whole: Json = {}
    choices: dict[int, Json] = {}
    calls: dict[int, dict[int, Json]] = {}  # by choice, and then by index
    for chunk in chunks:
        whole |= {name: value for name, value in chunk.items() if value is not None}
        for piece in chunk.get("choices") or []:
            index, delta = piece.pop("index", 0), piece.pop("delta", None) or {}
            for call in delta.pop("tool_calls", None) or []:
                made = calls.setdefault(index, {})
                _add(made.setdefault(call.pop("index", len(made)), {"type": "function"}), call)
            choice = choices.setdefault(index, {"index": index, "message": {"role": "assistant", "content": None}})
            choice["finish_reason"] = piece.pop("finish_reason", None) or choice.get("finish_reason")
            _add(choice, piece | {"message": delta})
    for index, made in calls.items():
        choices[index]["message"]["tool_calls"] = list(made.values())
    return whole | {"object": "chat.completion", "choices": list(choices.values())}


def split(whole: Json) -> list[Json]:
    usage, choices = whole.pop("usage", None), whole.pop("choices")
    head = whole | {"object": "chat.completion.chunk"}
    said, ended = [], []
    for index, choice in enumerate(choices):
        delta, reason = choice.pop("message", None) or {}, choice.pop("finish_reason", None)
        if calls := delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": place} for place, call in enumerate(calls)]
        said.append(head | {"choices": [choice | {"index": index, "delta": delta, "finish_reason": None}]})
        ended.append({"index": index, "delta": {}, "finish_reason": reason})
    # Not in a chunk of its own, since code that did not ask for the usage expects a choice in every chunk.
    return [*said, head | {"choices": ended, "usage": usage}]


def _add(so_far: Json, piece: Json) -> None:
    for name, value in piece.items():
        held = so_far.get(name)
        if isinstance(held, dict) and isinstance(value, dict):
            _add(held, value)
        elif isinstance(held, str | list) and type(value) is type(held) and name not in SAID_ONCE:
            so_far[name] += value
        elif value is not None and not held:
            so_far[name] = value
