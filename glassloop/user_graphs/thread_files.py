"""The id of a conversation's thread, and the file in `threads/` that names its thread on an Agent Server."""

import hashlib
from pathlib import Path
from uuid import UUID


def id_of(key: str) -> str:
    """A UUID, as an Agent Server's thread ids are."""
    return str(UUID(bytes=hashlib.sha256(key.encode()).digest()[:16], version=4))


def file_of(home: Path, key: str) -> Path:
    return home / "threads" / f"{key}.remote"


def delete(home: Path, key: str) -> None:
    for file in (home / "threads").glob(f"{key}.*"):
        file.unlink(missing_ok=True)
