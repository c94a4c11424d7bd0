"""What the store needs of a database."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

from glassloop.config.errors import ExplainedError

from .change_listener import ChangeFeed
from .schema import Dialect

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

Row = tuple[Any, ...]
Read = Callable[..., list[Row]]  # takes SQL and its parameters
Statement = tuple[str, Sequence[Any]]  # SQL with `?` for each parameter, and the parameters
Unlock = Callable[[], None]

TAKEN_OVER = "Another copy of Glassloop has changed this conversation meanwhile. Reload the page to see it."
MOST_PARAMETERS = 500


class StoreError(ExplainedError):
    """The database cannot be read or written. What it holds is left as it is."""


class Database(Protocol):
    dialect: Dialect
    changes: ChangeFeed

    def read(self, sql: str, *parameters: Any) -> list[Row]: ...

    def write(self, *statements: Statement) -> None:
        """All or nothing. A write that was not acknowledged is sent again, so twice must do no more than once."""

    def announce(self, change: str) -> None:
        """Tells the listeners of `changes`, in this process and in others."""

    def lock(self, key: str, wait: float) -> Unlock | None:
        """A lock that dies with its process, or None if another holds it."""

    def checkpointer(self) -> "BaseCheckpointSaver[Any]": ...

    def memory_store(self) -> "BaseStore": ...

    def explained(self) -> AbstractContextManager[None]:
        """Turns an error of the checkpointer or the memory store into a `StoreError`."""

    def reclaim_space(self) -> None:
        """After much was deleted. It may take a while."""

    def close(self) -> None: ...


def batches(values: Sequence[Any]) -> Iterator[tuple[str, list[Any]]]:
    """For `IN (...)`, which takes only so many values: the question marks and the values of each batch."""
    rest = iter(values)
    while batch := list(islice(rest, MOST_PARAMETERS)):
        yield ", ".join("?" * len(batch)), batch
