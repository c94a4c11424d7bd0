"""Large values and files, compressed and stored once by hash, however many events and conversations hold them.

A long value is cut where its content says (FastCDC), so a value that grows or changes a little shares all its other
chunks with the value before. The list of its chunks' hashes is stored as a value too, and cut again if it is long.
A reference is a hash, with a `+` before it for each such list on the way down to the bytes.
"""

import hashlib
from collections.abc import Iterable

import zstandard

from .database import Read, Statement, batches

HASH_LENGTH = 32
AVERAGE_CHUNK = 4096
LONGEST_UNCUT = 2 * AVERAGE_CHUNK

ADD_ATTACHMENT = "INSERT INTO attachments VALUES (?, ?) ON CONFLICT DO NOTHING"
ADD_USE = "INSERT INTO attachment_uses VALUES (?, ?) ON CONFLICT DO NOTHING"


class NewAttachments:
    """Collects the values of one write."""

    def __init__(self) -> None:
        self._chunks: dict[str, bytes] = {}

    def add(self, value: bytes) -> str:
        if len(value) <= LONGEST_UNCUT:
            return self._add_chunk(value)
        from pyfastcdc import FastCDC

        hashes = [self._add_chunk(bytes(chunk.data)) for chunk in FastCDC(AVERAGE_CHUNK).cut_buf(value)]
        return "+" + self.add("".join(hashes).encode())

    def statements(self, read: Read, key: str) -> list[Statement]:
        """What stores them for the conversation with this key."""
        new = set(self._chunks)
        for marks, hashes in batches(list(new)):
            sql = f"SELECT hash FROM attachment_uses WHERE conversation = ? AND hash IN ({marks})"
            new.difference_update(known for (known,) in read(sql, key, *hashes))
        ordered = sorted(new)  # two writes that lock the same rows in another order would deadlock
        return [
            *((ADD_ATTACHMENT, (name, zstandard.compress(self._chunks[name]))) for name in ordered),
            *((ADD_USE, (key, name)) for name in ordered),
        ]

    def _add_chunk(self, chunk: bytes) -> str:
        self._chunks[name := hash_of(chunk)] = chunk
        return name


def hash_of(value: bytes) -> str:
    return hashlib.sha256(value).hexdigest()[:HASH_LENGTH]


def load(read: Read, references: Iterable[str]) -> dict[str, bytes]:
    """The values, by reference. Raises `ValueError` if one is missing or damaged."""
    wanted = set(references)
    if not wanted:
        return {}
    lists = load(read, (reference[1:] for reference in wanted if reference.startswith("+")))
    parts = {each: _hashes_in(lists[each[1:]]) if each.startswith("+") else [each] for each in wanted}
    chunks = _chunks(read, {name for hashes in parts.values() for name in hashes})
    return {reference: b"".join(chunks[name] for name in hashes) for reference, hashes in parts.items()}


def share(read: Read, references: Iterable[str], key: str) -> list[Statement]:
    """What lets the conversation with this key use values that are stored already."""
    hashes, wanted = set[str](), set(references)
    while wanted:
        hashes |= {reference for reference in wanted if not reference.startswith("+")}
        wanted = {reference[1:] for reference in wanted if reference.startswith("+")}
        hashes.update(name for listed in load(read, wanted).values() for name in _hashes_in(listed))
    return [(ADD_USE, (key, name)) for name in sorted(hashes)]


def release(read: Read, keys: list[str]) -> list[Statement]:
    """What ends these conversations' uses, and deletes the attachments that no other has."""
    marks = ", ".join("?" * len(keys))
    used = [
        name for (name,) in read(f"SELECT DISTINCT hash FROM attachment_uses WHERE conversation IN ({marks})", *keys)
    ]
    unused = "NOT EXISTS (SELECT 1 FROM attachment_uses WHERE attachment_uses.hash = attachments.hash)"
    return [
        (f"DELETE FROM attachment_uses WHERE conversation IN ({marks})", keys),
        *((f"DELETE FROM attachments WHERE hash IN ({some}) AND {unused}", hashes) for some, hashes in batches(used)),
    ]


def _hashes_in(listed: bytes) -> list[str]:
    return [listed[start : start + HASH_LENGTH].decode() for start in range(0, len(listed), HASH_LENGTH)]


def _chunks(read: Read, hashes: set[str]) -> dict[str, bytes]:
    chunks = {}
    try:
        for marks, batch in batches(list(hashes)):
            for name, body in read(f"SELECT hash, body FROM attachments WHERE hash IN ({marks})", *batch):
                chunks[name] = zstandard.decompress(body)
    except zstandard.ZstdError as error:
        raise ValueError("an attachment is damaged") from error
    if len(chunks) < len(hashes) or any(hash_of(chunk) != name for name, chunk in chunks.items()):
        raise ValueError("an attachment is missing or damaged")
    return chunks
