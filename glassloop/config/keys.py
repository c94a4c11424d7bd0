"""Keeps keys out of everything that is stored, printed or shown.

The process has a few keys, from its settings. A run has its own, which it comes across and which end with it.
"""

import hashlib
import json
import os
import re
import threading
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Any
from urllib.parse import quote_plus

from .find_keys import PLAIN_WORDS, SHORTEST, find_keys, is_key, is_key_setting, without_scheme

KEY_ENDINGS = ("KEY", "TOKEN", "SECRET", "PASSWORD")
NAME_OF_A_KEY = re.compile(f"({'|'.join(KEY_ENDINGS)})$", re.IGNORECASE)
HIDDEN = "[key hidden]"
JSON_FIELD = re.compile(r'"(\w++)": ?"((?:[^"\\\n]++|\\.)*+)"')  # its name, and its text
MOST_IN_A_RUN = 300  # keys; a run that signs every request keeps its first and its latest ones

_keys: tuple[str, ...] = ()  # the longest first, as one key may be the start of another


def guard(key: str) -> None:
    """From now on, this key is hidden wherever it appears. For a key that one run uses, see `RunKeys`."""
    global _keys
    if len(key) >= SHORTEST and key not in _keys:
        _keys = _longest_first({*_keys, *_spellings(key)})


def unguard(key: str) -> None:
    """For a token that has been renewed, and is of no use any more."""
    global _keys
    _keys = _longest_first(set(_keys) - _spellings(key))


def guard_environment() -> None:
    for key in _keys_in_the_environment():
        guard(key)


def _keys_in_the_environment() -> list[str]:
    named = ((name, os.environ.get(name, "").strip()) for name in os.environ if name.upper().endswith(KEY_ENDINGS))
    return [value for name, value in named if len(value) >= SHORTEST and is_key_setting(name, value)]


def hide_keys(text: str) -> str:
    return _hide(text, _keys)


class RunKeys:
    """The keys of one run: those of the process, and any that the run has come across."""

    def __init__(self) -> None:
        self.found = 0  # so far
        self._kept: list[set[str]] = []  # the spellings of each
        self._changing = threading.Lock()
        self._spellings: tuple[str, ...] = ()
        self._public: set[str] = set()

    def never_hide(self, value: str) -> None:
        """For what names the run, such as its thread's id, which a program may also keep under a key's name."""
        self._public.add(value)

    def add(self, key: str) -> None:
        """A key that may be ordinary text too is not looked for: it is hidden only beside its name."""
        if len(key) >= SHORTEST and not PLAIN_WORDS.fullmatch(key):
            self._keep([key])

    def add_environment(self) -> None:
        """For a program that may change its variables from run to run."""
        self._keep(_keys_in_the_environment())

    def add_from(self, headers: Mapping[str, Any]) -> None:
        """Headers are never recorded, but a server may quote one in its refusal."""
        for name, value in headers.items():
            if isinstance(value, str) and len(value) >= SHORTEST and is_key_setting(name, value):
                self.add(without_scheme(value))

    def hide(self, text: str) -> str:
        """Hides the keys that are known, and those that `find_keys` finds here, which are known from now on."""
        pieces, place = [], 0
        for found in find_keys(text):
            if found.start >= place and (key := text[found.start : found.end]) not in self._public:
                self.add(key)
                pieces += [text[place : found.start], HIDDEN]
                place = found.end
        return self.hide_known("".join([*pieces, text[place:]]) if pieces else text)

    def hide_in_data(self, data: Any) -> Any:
        """For what `json` can write and read."""
        text = json.dumps(data, ensure_ascii=False)
        return data if (hidden := self.hide(text)) == text else json.loads(hidden)

    def hide_known(self, text: str) -> str:
        may_have_one = any(map(text.__contains__, _keys + self._spellings))
        return _hide(text, self._all()) if may_have_one else text

    def hide_field(self, name: str, value: str) -> str:
        """For a value whose name is not written beside it."""
        if not is_key(name, value) or value in self._public:
            return value
        self.add(key := without_scheme(value))
        return value.removesuffix(key) + HIDDEN

    def hide_in_chunks(self, body: str) -> str:
        """For a streamed reply as it came, where a key may be spread over the same field of several JSON chunks."""
        return _hide_in_chunks(self.hide(body), self._all())

    def _keep(self, keys: list[str]) -> None:
        if new := [key for key in keys if not (key in self._spellings or key in _keys or key in self._public)]:
            with self._changing:
                self.found += len(new)
                self._kept += [_spellings(key) for key in new]
                if len(self._kept) > MOST_IN_A_RUN:
                    del self._kept[MOST_IN_A_RUN // 2]
                self._spellings = _longest_first(set().union(*self._kept))

    def _all(self) -> tuple[str, ...]:
        return _longest_first(_keys + self._spellings) if self._spellings else _keys


def _spellings(key: str) -> set[str]:
    escaped = json.dumps(key, ensure_ascii=False)[1:-1]
    twice = json.dumps(escaped, ensure_ascii=False)[1:-1]  # the log holds JSON inside JSON
    return {key, escaped, twice, quote_plus(key, errors="replace")}


def _longest_first(keys: Collection[str]) -> tuple[str, ...]:
    return tuple(sorted(keys, key=len, reverse=True))


def _hide(text: str, keys: tuple[str, ...]) -> str:
    for key in keys:
        if key not in text:
            continue
        if PLAIN_WORDS.fullmatch(key):  # it may also be in a field's name, which must stay as it is
            text = re.sub(rf'{key}(?!\w*\\*": ?)', HIDDEN, text)
        else:
            text = text.replace(key, HIDDEN)
    return text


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


def _hide_in_chunks(body: str, keys: tuple[str, ...]) -> str:
    pieces = defaultdict(list)
    for name, piece in JSON_FIELD.findall(body) if keys else ():
        pieces[name].append(piece)
    hidden = {name: iter(_hidden_across(each, keys)) for name, each in pieces.items() if _has_a_key(each, keys)}

    def rewritten(field: re.Match[str]) -> str:
        return f'"{field[1]}":"{next(hidden[field[1]])}"' if field[1] in hidden else field[0]

    return JSON_FIELD.sub(rewritten, body) if hidden else body


def _has_a_key(pieces: list[str], keys: tuple[str, ...]) -> bool:
    text = "".join(pieces)
    return any(key in text for key in keys)


def _hidden_across(pieces: list[str], keys: tuple[str, ...]) -> list[str]:
    """The piece in which a key begins gets the mark, and the others lose their parts of it."""
    characters = list(text := "".join(pieces))
    for key in re.finditer("|".join(map(re.escape, keys)), text):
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
