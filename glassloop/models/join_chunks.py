"""Joins a provider's chunks into one valid AIMessage.

LangChain's own assembly completes cut-off arguments and joins repeated names, so tool calls are put together here.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, ToolCall, ToolCallChunk
from langchain_core.messages.ai import add_ai_message_chunks

from glassloop.agent.tools import UNPARSED
from glassloop.log.to_json import Message, deeper_than, jsonable, text_of

from .local import LOOPED

VALID_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
CUT_SHORT = {"length", "max_tokens", "MAX_TOKENS", "model_context_window_exceeded", "incomplete", "error", LOOPED}
DEEPEST_ARGUMENTS = 64
RAW_CALLS = ("tool_use", "tool_call", "tool_calls", "function_call")  # where providers keep calls as they came


@dataclass
class PartialCall:
    """A tool call while its parts arrive."""

    index: int | None
    id: str = ""
    name: str = ""
    args: str = ""
    repairs: set[str] = field(default_factory=set)

    def is_continued_by(self, part: ToolCallChunk) -> bool:
        """Some providers give every call the same index, or none. A name then marks where the next one starts."""
        if not part["name"]:
            return True
        if self._is_whole() or (self.args and part["name"] != self.name):
            return False
        new_id = part["id"] and self.id and part["id"] != self.id
        return not (new_id and (not self.args or (part["args"] or "{").startswith("{")))

    def repeats(self, earlier: "PartialCall") -> bool:
        """What looked like the next call may be the same one, sent again in whole or in part."""
        if (self.index, self.name) != (earlier.index, earlier.name) or self.id not in ("", earlier.id):
            return False
        both = _parse(self.args), _parse(earlier.args)
        return not self.args or (bool(self.id) and ({} in both or both[0] == both[1]))

    def add(self, name: str, args: str) -> None:
        if name and name == self.name:
            self.repairs.add("the name came more than once")
        else:
            self.name += name
        if args.startswith("{") and self._is_whole() and (args == "{}" or _parse(self.args) in ({}, _parse(args))):
            self.repairs.add("the arguments came more than once")
            self.args = self.args if args == "{}" else args
        else:
            self.args += args

    def _is_whole(self) -> bool:
        return self.args.rstrip().endswith("}") and _parse(self.args) is not None


def assemble(chunks: Sequence[AIMessageChunk], used_ids: set[str]) -> tuple[AIMessage, Message, list[str]]:
    """The repaired message, the message as it came, and what was repaired."""
    drafts = _drafts(part for chunk in chunks for part in chunk.tool_call_chunks)
    metadata = jsonable({name: value for chunk in chunks for name, value in chunk.response_metadata.items() if value})
    finish = metadata.get("finish_reason") or metadata.get("stop_reason") or metadata.get("done_reason")
    whole = _merged(chunks)
    raw = jsonable(whole) | {"tool_calls": jsonable([{"id": d.id, "name": d.name, "args": d.args} for d in drafts])}
    # Some providers give no reason for finishing, and only close with the usage.
    closed = bool(finish or (chunks and chunks[-1].usage_metadata and not chunks[-1].tool_call_chunks))

    repairs: list[str] = []
    if finish == LOOPED:
        repairs.append("the reply kept repeating itself, so it was stopped")
        # Each call runs once. The last one may have been cut off, and is a repeat in any case.
        drafts = list({(draft.name, draft.args): draft for draft in drafts[:-1] or drafts}.values())
    elif finish in CUT_SHORT:
        repairs.append(f"the provider cut the reply short ({finish})")
    elif not closed and not drafts:
        repairs.append("the stream ended without a finish signal, so the text may be cut off")
    taken, calls = set(used_ids), []
    for draft in drafts:
        ended = (closed and finish not in CUT_SHORT) or draft is not drafts[-1]
        calls.append(_call(draft, ended, taken))
        repairs += [f"{calls[-1]['name']}: {repair}" for repair in sorted(draft.repairs)]

    usages = [chunk.usage_metadata for chunk in chunks if chunk.usage_metadata]
    # OpenAI-compatible servers may repeat a running total in every chunk. Others send parts that add up.
    usage = usages[-1] if usages and metadata.get("model_provider") == "openai" else whole.usage_metadata
    content = jsonable(whole.content)
    if isinstance(content, list):
        content = list(filter(_is_worth_keeping, content))
    extras = jsonable({name: value for name, value in whole.additional_kwargs.items() if name not in RAW_CALLS})
    message = AIMessage(
        content or "", tool_calls=calls, additional_kwargs=extras, response_metadata=metadata, usage_metadata=usage
    )
    return message, raw, repairs


def _is_worth_keeping(block: str | dict[str, Any]) -> bool:
    """Drops blank text, which Anthropic refuses, and calls as they came: only the repaired ones may go back."""
    if isinstance(block, str) or block.get("type") == "text":
        return bool(text_of([block]).strip())
    return block.get("type") not in RAW_CALLS


def _merged(chunks: Sequence[AIMessageChunk]) -> AIMessageChunk:
    bare: dict[str, Any] = {"tool_call_chunks": [], "tool_calls": [], "invalid_tool_calls": [], "response_metadata": {}}
    return add_ai_message_chunks(AIMessageChunk(content=""), *(chunk.model_copy(update=bare) for chunk in chunks))


def _drafts(parts: Iterator[ToolCallChunk]) -> list[PartialCall]:
    drafts: list[PartialCall] = []
    for part in parts:
        same_place = (d for d in reversed(drafts) if part["index"] is None or d.index == part["index"])
        same_id = (d for d in reversed(drafts) if part["index"] is None and part["id"] and d.id == part["id"])
        draft = next(same_id, None) or next(same_place, None)
        if not (draft and draft.is_continued_by(part)):
            drafts.append(draft := PartialCall(part["index"]))
        draft.id = draft.id or part["id"] or ""
        draft.add(part["name"] or "", part["args"] or "")

    distinct: list[PartialCall] = []
    for draft in drafts:
        if earlier := next(filter(draft.repeats, distinct), None):
            earlier.add(draft.name, draft.args)
        elif draft.name or draft.args:
            distinct.append(draft)
    return distinct


def _call(draft: PartialCall, ended: bool, taken: set[str]) -> ToolCall:
    # No arguments at all is a whole call only if the model is known to have finished it.
    args = {} if ended and draft.args.strip() in ("", "null") else _parse(draft.args)
    if args is None:
        draft.repairs.add("the arguments are not a whole JSON object, so the call will not run")
        args = {UNPARSED: draft.args}
    name = re.sub(r"[^\w-]", "_", draft.name.strip(), flags=re.ASCII)[:64] or "unnamed"
    if name != draft.name:
        draft.repairs.add("the name was not valid")
    call_id = draft.id
    if call_id in taken or not VALID_ID.fullmatch(call_id):
        draft.repairs.add("the id was repeated or not valid" if call_id else "the id was missing")
        # Counted and not random, so that every implementation sends the same request. Mistral wants nine characters.
        call_id = next(made for n in count(len(taken) + 1) if (made := f"call{n:05d}") not in taken)
    taken.add(call_id)
    return ToolCall(name=name, args=jsonable(args), id=call_id, type="tool_call")


def _parse(text: str) -> dict[str, Any] | None:
    def integer(digits: str) -> int | str:
        """A checkpoint cannot store an integer over 64 bits. It stays text, which the tool's schema converts."""
        return int(digits) if int(digits).bit_length() < 64 else digits

    try:
        value = json.loads(text, strict=False, parse_int=integer)  # models do put raw line breaks in strings
        json.dumps(value, allow_nan=False)  # NaN and 1e999 parse, but cannot be sent back
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) and not deeper_than(DEEPEST_ARGUMENTS, value) else None
