"""What a watched run was asked, in the words of the person who asked it."""

from contextlib import suppress
from typing import Any

from langchain_core.messages import convert_to_messages
from langgraph.types import Command

from glassloop.log.question import with_inputs
from glassloop.log.to_json import as_text, jsonable, text_of, to_json, valid_text

GOES_ON = "(Go on from the last checkpoint.)"


def question_in(given: Any) -> str:
    if given is None or isinstance(given, Command):
        answer = given.resume if given else None
        return GOES_ON if answer is None else valid_text(as_text(answer))
    if isinstance(given, str) and given.strip():
        return valid_text(given)
    has_messages = isinstance(given, dict) and "messages" in given
    messages = given["messages"] if has_messages else given
    last = messages[-1] if isinstance(messages, list) and messages else messages
    content = _said_by_a_person(last) if has_messages or not isinstance(last, str) else None
    if content is None or not (text := valid_text(text_of(content))).strip():
        return to_json(given)
    others = jsonable({name: value for name, value in given.items() if name != "messages"}) if has_messages else {}
    return with_inputs(text, others) if isinstance(others, dict) else text


def _said_by_a_person(message: Any) -> Any:
    """Its content, if it is a message from a person in any of LangChain's forms."""
    if isinstance(message, str | tuple | list | dict) or "additional_kwargs" in getattr(
        type(message), "model_fields", ()
    ):
        with suppress(ValueError, TypeError, LookupError, NotImplementedError):
            [converted] = convert_to_messages([message])
            return converted.content if converted.type == "human" else None
    return None
