"""Reads a `.env` file, and names any line that makes no sense instead of skipping it."""

import io
import os
import re
from pathlib import Path

from .errors import UsageError

NO_ENV_FILE = "GLASSLOOP_NO_ENV_FILE"  # if this variable is set, every such file counts as empty, as it is in CI


def read_env_file(path: Path) -> dict[str, str]:
    """An empty value counts as unset."""
    from dotenv import dotenv_values  # late, since a graph's own Python may lack it
    from dotenv.parser import parse_stream

    if os.environ.get(NO_ENV_FILE):
        return {}
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. Save it again as UTF-8.")
    for binding in parse_stream(io.StringIO(text)):
        blank_lines = binding.original.string.partition(binding.original.string.strip() or " ")[0].count("\n")
        where = f"{path}, line {binding.original.line + blank_lines}"  # never the line itself, which may hold a key
        name = r"\w+" if binding.value is None else r"[\w.-]+"  # so that a key alone on a line is refused
        if binding.error or (binding.key and not re.fullmatch(name, binding.key)):
            raise UsageError(f"{where} is not NAME=value. Mend it, or start it with #.")
        if (binding.value or "").startswith(tuple("\u201c\u201d\u2018\u2019")):
            raise UsageError(f"{where} has curly quotes. Use straight ones, or none.")
    values = dotenv_values(stream=io.StringIO(text))
    return {name: value.strip() for name, value in values.items() if value and value.strip()}
