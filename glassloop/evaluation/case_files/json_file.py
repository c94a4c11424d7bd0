"""Cases in JSON Lines, or in one JSON array as `langsmith dataset export` writes it."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.log.to_json import DEEPEST, deeper_than

from .columns import Row, column_names

EXAMPLE = '{"input": "...", "expected": "..."}'
ON_EACH_LINE = f"Write one whole object on each line, like {EXAMPLE}, or one array of them."
IN_AN_ARRAY = f"Write one array of objects, each like {EXAMPLE}."


def is_array(text: str) -> bool:
    return text.lstrip().startswith("[")


def json_rows(path: Path, text: str) -> Iterator[tuple[str, Row]]:
    if is_array(text):
        for number, item in enumerate(_parsed(text, path, 1, IN_AN_ARRAY), 1):
            yield f"item {number}", _row(item, f"{path}, item {number}", IN_AN_ARRAY)
        return
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            item = _parsed(line.rstrip(), path, number, ON_EACH_LINE)
            yield f"line {number}", _row(item, f"{path}, line {number}", ON_EACH_LINE)


def _parsed(text: str, path: Path, first_line: int, cure: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}, line {first_line + error.lineno - 1} is not JSON ({error.msg}). {cure}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}, line {first_line} is not JSON (it is too large or too deep). {cure}") from error


def _row(item: Any, where: str, cure: str) -> Row:
    if not isinstance(item, dict) or deeper_than(DEEPEST, item):
        raise UsageError(f"{where} is not a case. {cure}")
    return dict(zip(column_names(list(item), where), item.values(), strict=True))
