"""What the store needs of a database."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from glassloop.config.errors import ExplainedError

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

VERSION = 1

SCHEMA = (
    """CREATE TABLE conversations (
        key TEXT PRIMARY KEY, owner TEXT NOT NULL, id TEXT NOT NULL, title TEXT NOT NULL,
        updated DOUBLE PRECISION NOT NULL, parent TEXT NOT NULL, parent_turn INTEGER NOT NULL)""",
    "CREATE INDEX conversations_by_owner ON conversations (owner, updated)",
    """CREATE TABLE events (
        conversation TEXT NOT NULL REFERENCES conversations, turn INTEGER NOT NULL, seq INTEGER NOT NULL,
        kind TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (conversation, turn, seq))""",
    """CREATE TABLE commands (
        conversation TEXT NOT NULL, id TEXT NOT NULL, turn INTEGER NOT NULL, body TEXT NOT NULL,
        PRIMARY KEY (conversation, id))""",
    """CREATE TABLE starts (
        owner TEXT NOT NULL, id TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, PRIMARY KEY (owner, id))""",
)

Statement = tuple[str, Sequence[Any]]  # SQL with `?` for each parameter, and the parameters
Release = Callable[[], None]

TAKEN_OVER = "Another copy of Glassloop has changed this conversation meanwhile. Reload the page to see it."


class StoreError(ExplainedError):
    """The database cannot be read or written. What it holds is left as it is."""


class Database(Protocol):
    def read(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]: ...

    def write(self, *statements: Statement) -> None:
        """All or nothing. A write that was not acknowledged is sent again, so twice must do no more than once."""

    def lock(self, key: str, wait: float) -> Release | None:
        """A lock that dies with its process, or None if another holds it."""

    def checkpointer(self) -> "BaseCheckpointSaver[Any]": ...

    def close(self) -> None: ...
