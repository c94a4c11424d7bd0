"""The commands' input and output. Text from a model or a tool must not drive the terminal, or show a key."""

import io
import json
import re
import sys
from typing import Any

from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits

CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def replace_bad_characters(stream: object) -> None:
    """From now on, a character that the stream cannot encode or decode does not end the command."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="replace")


def read_message(given: str, limits: Limits) -> str:
    """A dash means standard input, which is read only until the message is known to be too long."""
    return sys.stdin.read(limits.max_message_chars + 1) if given == "-" else given


def say(text: str, end: str = "\n") -> None:
    """To standard error, which has everything but the command's result."""
    print(CONTROL_CODES.sub("", hide_keys(text)), end=end, file=sys.stderr, flush=True)


def print_result(text: str) -> None:
    print(CONTROL_CODES.sub("", hide_keys(text)), flush=True)


def print_escaped(text: str) -> None:
    """A control character is shown as its escape, such as \\x1b, so that the reader knows it was there."""
    print_result(CONTROL_CODES.sub(lambda code: f"\\x{ord(code[0]):02x}", hide_keys(text)))


def print_json(value: Any) -> None:
    print(hide_keys(json.dumps(value)), flush=True)
