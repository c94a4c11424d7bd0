"""Where conversations are kept. The SQL is written once, in `conversations`, over a small `Database` interface."""

from pathlib import Path

from .database import Database
from .sqlite import SQLite


def open_database(home: Path, url: str) -> Database:
    return SQLite(home)
