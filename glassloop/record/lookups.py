"""What retrievals and embeddings share: their span, their wrappers, and the choice of how a replay answers them.

A replay runs such a call's own code if it can answer all that the code asks for. If not, it gives the recorded result.
"""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from uuid import uuid4

from glassloop.log import events as e
from glassloop.log.to_json import jsonable

from .http.sending import is_sending
from .kept_values import kept_error, revived_error
from .patching import Function, wrap
from .run_context import call_id
from .spans import Span, current_span, entered
from .tracebacks import is_users

# Clients of databases, which keep their connections open or have sockets of their own.
DRIVERS = {
    *("psycopg", "psycopg2", "asyncpg", "pymysql", "MySQLdb", "oracledb", "pyodbc", "sqlalchemy", "duckdb"),
    *("pymongo", "redis", "neo4j", "cassandra", "grpc", "chromadb", "lancedb"),
}
DRIVER_EVENTS = {"socket.connect", "subprocess.Popen", "sqlite3.connect"}  # of Python's audit hooks

Started = e.RetrievalStarted | e.EmbeddingStarted
Finished = e.RetrievalFinished | e.EmbeddingFinished


class Lookup(Span, ABC):
    """A call to a method of `target`: a retriever, a vector store or an embedder."""

    def __init__(self, parent: Span, target: object, method: str) -> None:
        super().__init__(parent.recorder, parent)
        self.graphs_started = parent.graphs_started
        self.target, self.method, self._made_within = target, method, parent.within
        self.within, self.lookup = call_id(uuid4()), self
        self.recorded: Finished | None = None
        self.was_heard = False  # it asked for something that a replay can answer
        self.used_a_driver = False  # it asked for something that a replay cannot answer
        self.is_users = is_users(getattr(sys.modules.get(type(target).__module__), "__file__", None) or "notebook")
        if self.is_users:
            _listen_for_drivers()

    @abstractmethod
    def started(self, arguments: dict[str, Any]) -> Started:
        """`arguments` are by name, in their order, and without `self`."""

    @abstractmethod
    def finished(self, result: Any, raised: e.Raised | None) -> Finished: ...

    @abstractmethod
    def revived(self, recorded: Any) -> Any:
        """What the method returned, from its `Finished` event."""

    def see_inner_result(self, result: Any) -> None:
        """One method of the target called another, which is no call of its own in the record."""

    def see_request(self, can_be_replayed: bool) -> None:
        self.was_heard |= can_be_replayed
        self.used_a_driver |= not can_be_replayed

    @property
    def is_unheard(self) -> bool:
        """If nothing was heard, only the user's own code with no database client at hand is known to need nothing."""
        needs_nothing = self.is_users and not any(driver in sys.modules for driver in DRIVERS)
        return self.used_a_driver or not (self.was_heard or needs_nothing)

    @property
    def place(self) -> dict[str, Any]:
        """The fields that every `Started` event has."""
        where = {"step": self.step, "tool": self.tool, "within": self._made_within}
        return {"call": self.within, "name": type(self.target).__name__, **where}

    def settings(self, names: tuple[str, ...]) -> dict[str, Any]:
        """Those of the target's own attributes that are set. No property is read, as one may do anything."""
        attributes = getattr(self.target, "__dict__", {})
        return {name: jsonable(value) for name in names if (value := attributes.get(name)) not in (None, {}, "")}

    def begin(self, arguments: dict[str, Any]) -> None:
        started = self.started(arguments)
        started = started.model_validate_json(self.keys.hide(started.model_dump_json()))  # as the recording has it
        self.run.emit(started)
        recorded = self.run.tape.outcome_of(started) if self.run.tape else None
        self.recorded = recorded if isinstance(recorded, Finished) else None

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with entered(self):
                yield
        except Exception as error:
            with self.fail_safe:
                self.run.record(self.finished(None, kept_error(error)))
            raise

    def end(self, result: Any) -> Any:
        with self.fail_safe:
            self.run.emit(self.finished(result, None))
        return result

    def replay(self) -> Any:
        assert self.recorded
        again = {"call": self.within, "at": e.Timed().at, "replayed": True}
        self.run.emit(self.recorded.model_copy(update=again))
        if self.recorded.raised:
            raise revived_error(self.recorded.raised)
        with self.fail_safe:  # which halts the run, as it has a tape
            return self.revived(self.recorded)


def listen_to_subclasses(base: type, is_heard: Callable[[str], object], kind: type[Lookup]) -> None:
    """Wraps the methods whose names `is_heard` accepts, in the subclasses that there are and in those to come."""

    def listen_to(cls: type) -> None:
        for name in filter(is_heard, dir(cls)):
            listen_to_method(cls, name, kind)

    def on_subclass(cls: Any, /, **options: Any) -> None:
        super(base, cls).__init_subclass__(**options)  # type: ignore[arg-type]
        listen_to(cls)

    base.__init_subclass__ = classmethod(on_subclass)  # type: ignore[assignment, method-assign]
    waiting = [base]
    while waiting:
        listen_to(cls := waiting.pop())
        waiting += type.__subclasses__(cls)


def listen_to_method(cls: type, name: str, kind: type[Lookup]) -> None:
    method = inspect.getattr_static(cls, name, None)
    if inspect.isfunction(method) and not getattr(method, "__isabstractmethod__", False):
        hook = _async_hook if inspect.iscoroutinefunction(method) else _sync_hook
        wrap(cls, name, lambda original: hook(kind, name, original))


def _sync_hook(kind: type[Lookup], name: str, original: Function) -> Function:
    def method(*args: Any, **kwargs: Any) -> Any:
        if not (lookup := _begin(kind, name, original, args, kwargs)):
            return _seen(original(*args, **kwargs))
        if lookup.recorded:
            return lookup.replay()
        with lookup.running():
            result = original(*args, **kwargs)
        return lookup.end(result)

    return method


def _async_hook(kind: type[Lookup], name: str, original: Function) -> Function:
    async def method(*args: Any, **kwargs: Any) -> Any:
        if not (lookup := _begin(kind, name, original, args, kwargs)):
            return _seen(await original(*args, **kwargs))
        if lookup.recorded:
            return lookup.replay()
        with lookup.running():
            result = await original(*args, **kwargs)
        return lookup.end(result)

    return method


def _begin(kind: type[Lookup], name: str, original: Function, args: Any, kwargs: Any) -> Lookup | None:
    """None outside a step, and where a method calls another of the same object."""
    span = current_span()
    if not (span and span.step and args) or (isinstance(span.lookup, kind) and span.lookup.target is args[0]):
        return None
    with span.fail_safe:
        if (arguments := _by_name(original, args, kwargs)) is not None:
            lookup = kind(span, args[0], name)
            lookup.begin(arguments)
            return lookup
    return None


def _by_name(method: Function, args: Any, kwargs: Any) -> dict[str, Any] | None:
    """None if they do not fit, which the method itself will say."""
    signature = inspect.signature(method)
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError:
        return None
    named: dict[str, Any] = {}
    for name, value in given.items():
        if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
            named |= {f"{name}[{place}]": each for place, each in enumerate(value)}
        else:
            named |= value if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD else {name: value}
    return dict(list(named.items())[1:])


def _seen(result: Any) -> Any:
    if (span := current_span()) and span.lookup:
        with span.fail_safe:
            span.lookup.see_inner_result(result)
    return result


@cache
def _listen_for_drivers() -> None:
    """Only once a retriever or an embedder of the user's has run, since an audit hook can never be removed."""

    def audit(event: str, arguments: object) -> None:
        if event in DRIVER_EVENTS and not is_sending.get() and (span := current_span()) and span.lookup:
            span.lookup.used_a_driver = True

    sys.addaudithook(audit)
