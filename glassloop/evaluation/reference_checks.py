"""The checks of the columns `expected`, `outputs` and `tools`."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from glassloop.config.errors import UsageError
from glassloop.log.captions import arguments, shorten
from glassloop.log.to_json import as_text, is_message, text_of, to_json

from .case_turn import CaseTurn
from .results import Score
from .stored_messages import messages_in

NO_BREAK_SPACE = re.compile(r"[\u00a0\u202f]")
EMPTY: tuple[Any, ...] = (None, "", [], {})
WHOLE = ""  # in place of a field's name, where the reference as a whole is a message or a call


def check_expected(reference: dict[str, Any], done: CaseTurn) -> Score:
    """A field that the graph's output has is checked against that field, and any other against the answer."""
    is_only_an_answer = reference.keys() == {"answer"} and not done.turn.setup.graph  # so no state need be read
    fields = done.output if not is_only_an_answer and isinstance(done.output, dict) else {}
    parts = _parts(reference, fields)
    if not parts:
        return Score.of_error("expected", "The reference has nothing that this output can be checked against.")
    problems = (_problem(name, expected, fields, done) for name, expected in parts.items())
    return Score.of_check("expected", next(filter(None, problems), ""))


def check_tools(expected: frozenset[str], called: Sequence[str]) -> Score:
    """In any order, and any number of times each."""
    wanted, got = (", ".join(sorted(set(names))) or "no tool" for names in (expected, called))
    return Score.of_check("tools", "" if expected == set(called) else f"It called {got}, and should call {wanted}.")


def describe_reference(reference: dict[str, Any], fields: Collection[str]) -> list[str]:
    """What it asks for, in words. `fields` are those that the graph's output may have."""
    described = []
    for name, expected in _parts(reference, fields).items():
        subject = name if _is_field(name, fields) else "The answer"
        if isinstance(expected, AIMessage):
            described += [f"It calls {call['name']}({arguments(call['args'])})." for call in expected.tool_calls]
            described += [f'{subject} contains "{expected.text}".'] if expected.text.strip() else []
        elif _is_field(name, fields) and not (expected and isinstance(expected, str)):
            described.append(f"{name} is {to_json(expected)}.")
        else:
            described.append(f'{subject} contains "{as_text(expected)}".')
    if reference and not described:
        raise UsageError(
            "Its outputs leave nothing to check. Give the answer's text or a tool call, or an --evaluator."
        )
    return described


def as_it_looks(text: str) -> str:
    """What looks the same is the same: é can be typed in two ways, and a pasted space is often a no-break one."""
    return NO_BREAK_SPACE.sub(" ", unicodedata.normalize("NFC", text))


def _parts(reference: dict[str, Any], fields: Collection[str]) -> dict[str, Any]:
    """What can be checked, by the field's name. Messages are reduced to the reply that they end with."""
    is_data = all(name in fields for name in reference)
    if not is_data and "message" not in reference and messages_in(reference):
        reference = {WHOLE: reference}
    parts = {}
    for name, expected in reference.items():
        if name == "messages" and isinstance(expected, list) and expected and isinstance(expected[-1], str):
            expected = expected[-1]
        if _is_field(name, fields) and not _is_one_message(expected):
            parts[name] = expected
        elif messages := messages_in(expected):
            parts |= {name: reply} if (reply := _last_reply(messages)) else {}
        elif (expected.strip() if isinstance(expected, str) else expected) not in EMPTY:
            parts[name] = expected
    return parts


def _is_field(name: str, fields: Collection[str]) -> bool:
    return name in fields and name != "messages"


def _is_one_message(value: Any) -> bool:
    return isinstance(value, dict) and (is_message(value) or bool(value.keys() & {"lc", "data"} and messages_in(value)))


def _last_reply(messages: list[BaseMessage]) -> AIMessage | None:
    """None if it is empty, or a question follows it. A tool's result at the end stands for the answer."""
    last = messages[-1]
    if last.type not in ("ai", "AIMessageChunk", "tool"):
        return None
    calls = last.tool_calls if isinstance(last, AIMessage) else []
    return AIMessage(last.text, tool_calls=calls) if calls or last.text.strip() else None


def _problem(name: str, expected: Any, fields: dict[str, Any], done: CaseTurn) -> str:
    if isinstance(expected, AIMessage):
        if _is_field(name, fields):
            said = text_of(fields[name]["content"]) if is_message(fields[name]) else as_text(fields[name])
        elif expected.tool_calls:  # text that goes with a call is no part of the final answer
            said = "\n".join([done.answer, *(reply.text for reply in done.turn.replies)])
        else:
            said = done.answer
        return _missing_call(expected, done) or _missing(said, expected.text.strip(), "answer")
    if _is_field(name, fields):
        return _difference(fields[name], expected, name)
    data = done.turn.end.output if done.turn.end else None
    return _missing("\n".join([done.answer, *_texts_in(data)]), as_text(expected), "answer")


def _missing_call(expected: AIMessage, done: CaseTurn) -> str:
    made = [(call.name, call.args) for call in done.calls]
    for call in expected.tool_calls:
        if (call["name"], call["args"]) not in made:
            got = ", ".join(f"{each.name}({arguments(each.args)})" for each in done.calls) or "no tool"
            return f"It called {shorten(got, 200)}, and should call {call['name']}({arguments(call['args'])})."
        made.remove((call["name"], call["args"]))
    return ""


def _difference(value: Any, expected: Any, name: str) -> str:
    if expected and isinstance(expected, str):
        return _missing(as_text(value), expected, name)
    if value == expected:
        return ""
    return f"{name} is {shorten(to_json(value), 80)}, not {shorten(to_json(expected), 80)}."


def _missing(text: str, expected: str, name: str) -> str:
    text, expected = as_it_looks(text), as_it_looks(expected)
    if expected in text:
        return ""
    nearly = ", except in another letter case" if expected.casefold() in text.casefold() else ""
    return f'The {name} does not contain "{shorten(expected, 80)}"{nearly}.'


def _texts_in(value: Any) -> Iterator[str]:
    """As JSON, a text's quotes and line breaks are escaped, and would not be found."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
