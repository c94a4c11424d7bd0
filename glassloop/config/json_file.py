"""Reads a JSON settings file, and names what is wrong with it. It never quotes the file, which may hold a key."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from .errors import UsageError

# By what stands where the parser gave up.
CURES = {
    r"//|/\*|#": "JSON has no comments. Remove this one.",
    r"['\u2018\u2019\u201c\u201d]": 'Use straight double quotes (").',
    r",\s*[]}]": "Remove the comma before the closing bracket.",
    r"\\": "Write each backslash twice, or use / in paths.",
    r"[\u00a0\u200b\ufeff]": "There is an invisible character here, perhaps from a web page. Delete it.",
    r"```": "Remove the ``` lines around it, which are Markdown's.",
    r"True|False|None": "JSON spells these true, false and null.",
}


def read_json_object(path: Path) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for name, times in Counter(name for name, _ in pairs).items():
            if times > 1:
                raise UsageError(f"{path} has {name!r} twice in one object. Remove or rename one.")
        return dict(pairs)

    try:
        value = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"{path} is not JSON at {where}. {_cure(error)}") from error
    if not isinstance(value, dict):
        raise UsageError(f"{path} must hold one JSON object. Start it with {{.")
    return value


def _cure(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "The file is empty."
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if before.endswith(",") and rest.startswith(("]", "}")):
        rest = "," + rest
    return next((cure for sign, cure in CURES.items() if re.match(sign, rest)), f"{error.msg.removesuffix(' at')}.")
