"""Where conversations are kept. The SQL is written once, in `conversations`, over a small `Database` interface."""

from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.config.install import install_hint

from .database import Database
from .sqlite import SQLite


def open_database(home: Path, url: str) -> Database:
    if not url:
        return SQLite(home)
    try:
        from .postgres import Postgres
    except ImportError as error:
        hint = install_hint("postgres")
        raise UsageError(f"GLASSLOOP_DATABASE_URL needs packages that are not installed. {hint}") from error
    return Postgres(url)
