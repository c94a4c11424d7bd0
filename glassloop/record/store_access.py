"""Records what each step reads from a LangGraph store, and what it writes there."""

import inspect
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any

from langgraph.store.base import BaseStore, Item, SearchItem

from glassloop.log import events as e
from glassloop.log.to_json import jsonable

from .patching import Function, wrap
from .spans import Span, current_span, entered

METHODS = ("get", "search", "put", "delete", "list_namespaces", "batch")
ACTIONS = {"GetOp": "get", "SearchOp": "search", "PutOp": "put", "ListNamespacesOp": "list", "list_namespaces": "list"}
QUERY = ("query", "filter", "limit", "offset", "prefix", "suffix", "max_depth", "match_conditions")


def listen() -> None:
    _listen_to_class(BaseStore)


def listen_to(store: BaseStore | None) -> None:
    """A store's class has a `batch` of its own, and may replace the other methods too."""
    if store is not None:
        kind: Any = type(store)
        _listen_to_class(kind)


@cache
def _listen_to_class(kind: type) -> None:
    for name in METHODS:
        for method, wrapper in ((name, _sync), (f"a{name}", _async)):
            found = getattr(kind, method, None)
            if found and not getattr(found, "__isabstractmethod__", False):
                wrap(kind, method, partial(wrapper, name))


def _sync(name: str, original: Function) -> Function:
    def method(store: BaseStore, *args: Any, **kwargs: Any) -> Any:
        if not (access := _access(name, original, store, *args, **kwargs)):
            return original(store, *args, **kwargs)
        with _inside_the_store(access.span):
            return access.finish(access.replayed() if access.recorded else original(*access.args, **access.kwargs))

    return method


def _async(name: str, original: Function) -> Function:
    async def method(store: BaseStore, *args: Any, **kwargs: Any) -> Any:
        if not (access := _access(name, original, store, *args, **kwargs)):
            return await original(store, *args, **kwargs)
        with _inside_the_store(access.span):
            found = access.replayed() if access.recorded else await original(*access.args, **access.kwargs)
            return access.finish(found)

    return method


def _access(name: str, method: Function, /, *args: Any, **kwargs: Any) -> "Access | None":
    if not (span := current_span()) or span.within == e.STORE:
        return None
    with span.fail_safe:
        try:
            call = inspect.signature(method).bind(*args, **kwargs)
        except TypeError:  # wrong arguments, which the store itself will refuse
            return None
        return Access(span, name, call)
    return None


def _inside_the_store(span: Span) -> AbstractContextManager[None]:
    """`get` calls `batch`, and must not be recorded twice. What the store embeds or sends is marked as its own."""
    inside = Span(span.recorder, span)
    inside.within = e.STORE
    return entered(inside)


class Access:
    """One call to a store. `batch` has many operations, and every other method has one."""

    def __init__(self, span: Span, method: str, call: inspect.BoundArguments) -> None:
        self.span, self.method = span, method
        if method == "batch":
            name = list(call.arguments)[1]
            operations = call.arguments[name] = list(call.arguments[name])  # it may be a generator
            self._uses = [self._use(type(each).__name__, each._asdict()) for each in operations]
        else:
            self._uses = [self._use(method, call.arguments)]
        self.args, self.kwargs = call.args, call.kwargs
        answers = [span.run.tape.memories_for(use) for use in self._uses] if span.run.tape else []
        self.recorded = [found for found in answers if found is not None]  # a tape answers all, or none

    def replayed(self) -> Any:
        results = [_revived(use.action, found) for use, found in zip(self._uses, self.recorded, strict=True)]
        return results if self.method == "batch" else results[0]

    def finish(self, returned: Any) -> Any:
        with self.span.fail_safe:
            for use, result in zip(self._uses, returned if self.method == "batch" else [returned], strict=False):
                self._record(use, result)
        return returned

    def _use(self, name: str, given: dict[str, Any]) -> e.MemoryUsed:
        action: Any = ACTIONS.get(name, name)
        return e.MemoryUsed(
            step=self.span.step,
            tool=self.span.tool,
            action="delete" if action == "put" and given.get("value") is None else action,
            namespace=jsonable([*map(str, given.get("namespace") or given.get("namespace_prefix") or ())]),
            key=jsonable(str(given.get("key", ""))),
            value=jsonable(given.get("value")),
            query=jsonable({name: given[name] for name in QUERY if given.get(name)}),
        )

    def _record(self, use: e.MemoryUsed, result: Any) -> None:
        if use.action in ("get", "search", "list"):
            found = result if isinstance(result, list) else [] if result is None else [result]
            use = use.model_copy(update={"found": jsonable([f.dict() if isinstance(f, Item) else f for f in found])})
        self.span.run.emit(use)


def _revived(action: str, found: list[Any]) -> Any:
    if action == "list":
        return [tuple(namespace) for namespace in found]
    if action == "search":
        return [SearchItem(**item) for item in found]
    return Item(**found[0]) if found else None
