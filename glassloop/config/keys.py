"""Keeps keys out of everything that is stored, printed or shown."""

import json
import os
import re

NAME_OF_A_KEY = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
SHORTEST = 12  # anything shorter is a placeholder such as "ollama", and hiding it would damage ordinary text
HIDDEN = "[key hidden]"

_keys: frozenset[str] = frozenset()


def guard(key: str) -> None:
    global _keys
    if len(key) >= SHORTEST:
        escaped = json.dumps(key, ensure_ascii=False)[1:-1]
        _keys |= {key, escaped, json.dumps(escaped, ensure_ascii=False)[1:-1]}  # the log holds JSON inside JSON


def guard_environment() -> None:
    for name, value in os.environ.items():
        if NAME_OF_A_KEY.search(name):
            guard(value.strip())


def mask(data: bytes) -> bytes:
    """For a binary format, in which the length must stay."""
    for key in _keys:
        data = data.replace(found := key.encode(errors="replace"), b"*" * len(found))
    return data


def hide_keys(text: str) -> str:
    for key in sorted(_keys, key=len, reverse=True):  # one key may be the start of another
        text = text.replace(key, HIDDEN)
    return text
