"""AWS's binary event stream, in which Bedrock sends a model's chunks: frames with lengths and checksums."""

import base64
import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

CONTENT_TYPE = "application/vnd.amazon.eventstream"
PRELUDE = struct.Struct(">III")  # the frame's length, the length of its headers, and a checksum of those two
CHECKSUM = struct.Struct(">I")
CHUNK_HEADERS = {":event-type": "chunk", ":content-type": "application/json", ":message-type": "event"}
TEXT_HEADER = 7  # the code for a header whose value is text


def as_lines(stream: bytes) -> str:
    """Each chunk's JSON on a line of its own. A frame that was cut off is left out."""
    return "".join(f"{_chunk_in(payload).decode(errors='replace')}\n" for payload in _payloads(stream))


def from_lines(lines: str) -> bytes:
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH{len(value)}s", len(name), name.encode(), TEXT_HEADER, len(value), value.encode())
        for name, value in CHUNK_HEADERS.items()
    )
    payloads = (json.dumps({"bytes": base64.b64encode(line.encode()).decode()}) for line in lines.split("\n") if line)
    return b"".join(_frame(headers, payload.encode()) for payload in payloads)


def _frame(headers: bytes, payload: bytes) -> bytes:
    lengths = struct.pack(">II", PRELUDE.size + len(headers) + len(payload) + CHECKSUM.size, len(headers))
    frame = lengths + CHECKSUM.pack(zlib.crc32(lengths)) + headers + payload
    return frame + CHECKSUM.pack(zlib.crc32(frame))


def _payloads(stream: bytes) -> Iterator[bytes]:
    start = 0
    while start + PRELUDE.size <= len(stream):
        length, headers, _ = PRELUDE.unpack_from(stream, start)
        if length < PRELUDE.size + CHECKSUM.size or start + length > len(stream):
            return
        yield stream[start + PRELUDE.size + headers : start + length - CHECKSUM.size]
        start += length


def _chunk_in(payload: bytes) -> bytes:
    """A model's chunk is wrapped in base64. An error is not."""
    with suppress(ValueError, TypeError, LookupError, RecursionError):
        return base64.b64decode(json.loads(payload)["bytes"])
    return payload
