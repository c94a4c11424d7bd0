"""OpenAI's Responses. The last event of a stream holds the whole response."""

from collections.abc import Iterator

from glassloop.log.wire.common import Json


def join(chunks: list[Json]) -> Json:
    response: Json = [chunk["response"] for chunk in chunks if "response" in chunk][-1]
    done = [chunk["item"] for chunk in chunks if chunk.get("type") == "response.output_item.done"]
    return response | {"output": response.get("output") or done}


def split(whole: Json) -> list[Json]:
    begun: Json = whole | {"status": "in_progress", "output": [], "usage": None}
    events: list[tuple[str, Json]] = [("created", {"response": begun}), ("in_progress", {"response": begun})]
    for index, item in enumerate(whole["output"]):
        where = {"output_index": index, "item_id": item.get("id")}
        empty = {name: type(item[name])() for name in ("content", "summary", "arguments") if item.get(name)}
        added = {name: value for name, value in (item | empty).items() if name != "encrypted_content"}
        events.append(("output_item.added", {"output_index": index, "item": added}))
        events += [(kind, where | fields) for kind, fields in _inside(item)]
        events.append(("output_item.done", {"output_index": index, "item": item}))
    events.append((whole.get("status") or "completed", {"response": whole}))
    return [{"type": f"response.{kind}", "sequence_number": n, **fields} for n, (kind, fields) in enumerate(events)]


def _inside(item: Json) -> Iterator[tuple[str, Json]]:
    match item["type"]:
        case "function_call":
            yield "function_call_arguments.delta", {"delta": item["arguments"]}
            yield "function_call_arguments.done", {"arguments": item["arguments"], "name": item["name"]}
        case "reasoning":
            for index, part in enumerate(item.get("summary") or []):
                where = {"summary_index": index}
                yield "reasoning_summary_part.added", where | {"part": part | {"text": ""}}
                yield "reasoning_summary_text.delta", where | {"delta": part["text"]}
                yield "reasoning_summary_text.done", where | {"text": part["text"]}
                yield "reasoning_summary_part.done", where | {"part": part}
        case "message":
            for index, part in enumerate(item["content"]):
                where, field = {"content_index": index}, "refusal" if part["type"] == "refusal" else "text"
                yield "content_part.added", where | {"part": part | {field: "", "annotations": []}}
                yield f"{part['type']}.delta", where | {"delta": part[field], "logprobs": []}
                for place, note in enumerate(part.get("annotations") or []):
                    yield "output_text.annotation.added", where | {"annotation_index": place, "annotation": note}
                yield f"{part['type']}.done", where | {field: part[field], "logprobs": []}
                yield "content_part.done", where | {"part": part}
