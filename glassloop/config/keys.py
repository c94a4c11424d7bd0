"""Keeps keys out of everything that is stored, printed or shown."""

import hashlib
import json
import os
import re
from collections import defaultdict
from itertools import islice

NAME_OF_A_KEY = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
SHORTEST = 12  # anything shorter is a placeholder such as "ollama", and hiding it would damage ordinary text
HIDDEN = "[key hidden]"
JSON_FIELD = re.compile(r'"(\w++)": ?"((?:[^"\\\n]++|\\.)*+)"')  # its name, and its text

_keys: frozenset[str] = frozenset()


def guard(key: str) -> None:
    """From now on, this key is hidden wherever it appears."""
    global _keys
    if len(key) >= SHORTEST:
        escaped = json.dumps(key, ensure_ascii=False)[1:-1]
        _keys |= {key, escaped, json.dumps(escaped, ensure_ascii=False)[1:-1]}  # the log holds JSON inside JSON


def guard_environment() -> None:
    for name, value in os.environ.items():
        if NAME_OF_A_KEY.search(name):
            guard(value.strip())


def mask(data: bytes) -> bytes:
    """Hides keys in a binary format, where the length must stay the same."""
    for key, stand_in in _stand_ins():
        data = data.replace(key, stand_in)
    return data


def unmask(data: bytes) -> bytes:
    """Puts back the keys that this process has too."""
    for key, stand_in in _stand_ins():
        data = data.replace(stand_in, key)
    return data


def _stand_ins() -> list[tuple[bytes, bytes]]:
    keys = sorted((key.encode(errors="replace") for key in _keys), key=len, reverse=True)
    return [(key, hashlib.shake_256(key).hexdigest(len(key))[: len(key)].encode()) for key in keys]


def hide_keys(text: str) -> str:
    for key in sorted(_keys, key=len, reverse=True):  # one key may be the start of another
        text = text.replace(key, HIDDEN)
    return text


def hide_keys_in_chunks(body: str) -> str:
    """For a streamed reply as it came, where a key may be spread over the same field of several JSON chunks."""
    body, pieces = hide_keys(body), defaultdict(list)
    for name, piece in JSON_FIELD.findall(body) if _keys else ():
        pieces[name].append(piece)
    hidden = {name: iter(_hidden_across(each)) for name, each in pieces.items() if _has_a_key("".join(each))}

    def rewritten(field: re.Match[str]) -> str:
        return f'"{field[1]}":"{next(hidden[field[1]])}"' if field[1] in hidden else field[0]

    return JSON_FIELD.sub(rewritten, body) if hidden else body


def _has_a_key(text: str) -> bool:
    return any(key in text for key in _keys)


def _hidden_across(pieces: list[str]) -> list[str]:
    """The piece in which a key begins gets the mark, and the others lose their parts of it."""
    characters = list(text := "".join(pieces))
    for key in re.finditer("|".join(map(re.escape, sorted(_keys, key=len, reverse=True))), text):
        characters[key.start() : key.end()] = [HIDDEN, *[""] * (len(key[0]) - 1)]
    rest = iter(characters)
    return ["".join(islice(rest, len(piece))) for piece in pieces]


class StreamedText:
    """Hides keys in text that comes in pieces. It holds back an ending that may be the start of a key."""

    def __init__(self) -> None:
        self._held = ""

    def add(self, piece: str) -> str:
        """Gives what can be shown now."""
        if not (_keys and piece):
            return piece
        text = self._held + piece
        cut = min(_start_of_unfinished(key, text) for key in _keys)
        while (earlier := min(_start_of_whole(key, text, cut) for key in _keys)) < cut:
            cut = earlier  # never inside a key, which may end as another begins
        shown, self._held = text[:cut], text[cut:]
        return hide_keys(shown)

    def finish(self) -> str:
        """Gives what was held back. A long start of a key is hidden like a whole one."""
        rest, self._held = hide_keys(self._held), ""
        return HIDDEN if len(rest) >= SHORTEST and not rest.startswith(HIDDEN) else rest


def _start_of_unfinished(key: str, text: str) -> int:
    place = max(0, len(text) - len(key) + 1)
    while (place := text.find(key[0], place)) >= 0:
        if key.startswith(text[place:]):
            return place
        place += 1
    return len(text)


def _start_of_whole(key: str, text: str, cut: int) -> int:
    """Where the key begins, if it lies across `cut`. Otherwise `cut`."""
    place = text.find(key, max(0, cut - len(key) + 1))
    return place if 0 <= place < cut else cut
