"""A chat message that comes with a graph's other inputs. It is recorded as the JSON that the graph was given."""

import json
from contextlib import suppress
from typing import Any


def with_inputs(message: str, inputs: dict[str, Any]) -> str:
    given = {"messages": [{"role": "user", "content": message}], **inputs}
    return json.dumps(given, ensure_ascii=False) if inputs else message


def message_and_inputs(question: str) -> tuple[str, dict[str, Any]]:
    """The reverse of `with_inputs`. Any other question is all message."""
    with suppress(ValueError, RecursionError):
        match json.loads(question) if question.startswith('{"messages"') else None:
            case {"messages": [{"role": "user", "content": str(message)}], **inputs} if inputs:
                return message, {str(name): value for name, value in inputs.items()}
    return question, {}
