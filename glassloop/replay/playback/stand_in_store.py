"""Stands in for a graph's store during a replay, so that the real one is neither read nor written."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from glassloop.log.events import MemoryUsed

Item = dict[str, Any]  # as in `MemoryUsed.found`

WRITES = ("put", "delete")
ITEM_FIELDS = ("namespace", "key", "value", "created_at", "updated_at")
SEARCH_LIMIT, LIST_LIMIT = 10, 100  # LangGraph's defaults


def what_was_read(use: MemoryUsed) -> dict[str, Any]:
    """What two reads share if they are the same read."""
    limit = {"search": SEARCH_LIMIT, "list": LIST_LIMIT}.get(use.action)
    given = {name: value for name, value in use.query.items() if (name, value) != ("limit", limit)}
    return {"method": use.action, "namespace": [*use.namespace], **({"key": use.key} if use.key else {}), **given}


class StandInStore:
    """Answers a read that the recording does not have. It knows what was read then, and what was written since."""

    def __init__(self, recorded: Sequence[MemoryUsed]) -> None:
        self._items: dict[tuple[tuple[str, ...], str], Item] = {}
        written = set()
        for use in recorded:
            if use.action in WRITES:
                written.add((use.namespace, use.key))
            for item in use.found if use.action != "list" else ():
                if (address := (tuple(item["namespace"]), item["key"])) not in written:
                    self._items.setdefault(address, {name: item[name] for name in ITEM_FIELDS})

    def answer(self, use: MemoryUsed) -> list[Any]:
        address, now = (use.namespace, use.key), datetime.fromtimestamp(use.at, UTC).isoformat()
        match use.action:
            case "put":
                self._items[address] = dict(
                    zip(ITEM_FIELDS, (use.namespace, use.key, use.value, now, now), strict=True)
                )
            case "delete":
                self._items.pop(address, None)
            case "get" if address in self._items:
                return [self._items[address]]
            case "search":
                wanted, start = use.query.get("filter", {}).items(), use.query.get("offset", 0)
                under = [item for at, item in self._items.items() if at[0][: len(use.namespace)] == use.namespace]
                found = [item for item in under if all(item["value"].get(name) == value for name, value in wanted)]
                return found[start : start + use.query.get("limit", SEARCH_LIMIT)]
            case "list":
                prefix, depth = tuple(use.query.get("prefix", ())), use.query.get("max_depth")
                return sorted({namespace[:depth] for namespace, _ in self._items if namespace[: len(prefix)] == prefix})
        return []
