"""Reads a JSON settings file, and names what is wrong with it. It never quotes the file, which may hold a key."""

import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import UsageError

# Each pattern matches the text at the place where the parser failed.
CURES = {
    r"//|/\*|#": "JSON has no comments. Remove this one.",
    r"['\u2018\u2019\u201c\u201d]": 'Use straight double quotes (").',
    r",\s*[]}]": "Remove the comma before the closing bracket.",
    r"\\": "Write each backslash twice, or use / in paths.",
    r"[\u00a0\u200b\ufeff]": "There is an invisible character here, perhaps from a web page. Delete it.",
    r"```": "Remove the ``` lines around it, which are Markdown's.",
    r"True|False|None": "JSON spells these true, false and null.",
}


def read_json_object(path: Path, loads: Callable[..., Any] = json.loads) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for name, times in Counter(name for name, _ in pairs).items():
            if times > 1:
                raise UsageError(f"{path} has {name!r} twice in one object. Remove or rename one.")
        return dict(pairs)

    try:
        text = (data := path.read_bytes()).decode(json.detect_encoding(data))
        value = loads(text, object_pairs_hook=without_repeats)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise UsageError(f"{path} is not JSON at {_place(error, text)}. {_cure(error)}") from error
    if not isinstance(value, dict):
        raise UsageError(f"{path} must hold one JSON object. Start it with {{.")
    return value


def _place(error: json.JSONDecodeError, text: str) -> str:
    """A parser that allows comments counts without them, so the place is looked up again in the file's own text."""
    found = text.find(error.doc[error.pos :].partition("\n")[0][:12].rstrip(), error.pos)
    in_file = json.JSONDecodeError(error.msg, text, max(found, error.pos))
    return f"line {in_file.lineno}, column {in_file.colno}"


def _cure(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "The file is empty."
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if before.endswith(",") and rest.startswith(("]", "}")):
        rest = "," + rest
    return next((cure for sign, cure in CURES.items() if re.match(sign, rest)), f"{error.msg.removesuffix(' at')}.")
