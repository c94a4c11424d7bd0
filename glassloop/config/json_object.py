"""Reads a JSON object that a user typed."""

import json
from typing import Any

from .errors import UsageError


def parse_object(text: str, what: str, cure: str) -> dict[str, Any]:
    """`what` names the text in an error, as in "request", and `cure` is the sentence that ends the error."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The {what} is not JSON ({error}). {cure}") from error
    if not isinstance(value, dict):
        raise UsageError(f"The {what} must be a JSON object. {cure}")
    return value
