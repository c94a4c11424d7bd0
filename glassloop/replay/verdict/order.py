"""Finds two actions that changed places where the order matters: both are on one item of the store, or one address.

Other actions may come in any order, since parallel work does.
"""

from collections.abc import Iterable

from glassloop.log.events import HttpSent
from glassloop.replay.outside_calls import address_of

from .actions import CheckedAction

Twins = tuple[CheckedAction, CheckedAction]  # the same action, on the first side and on the other


def first_swap(twins: Iterable[Twins]) -> tuple[CheckedAction, CheckedAction] | None:
    """Two actions of the other side in their order, which the first side did the other way round."""
    latest: dict[object, Twins] = {}
    for then, now in sorted(twins, key=lambda pair: pair[1].place):
        if target := _target_of(now):
            key = target, _doer_of(then), _doer_of(now)
            if (before := latest.get(key)) and then.place < before[0].place and _interfere(before[1], now):
                return before[1], now
            latest[key] = then, now
    return None


def _target_of(action: CheckedAction) -> object:
    if isinstance(action.value, HttpSent):
        return address_of(action.value.url)
    if action.kind in ("read", "write") and "key" in action.value:
        return *action.value["namespace"], action.value["key"]
    return None


def _doer_of(action: CheckedAction) -> object:
    return action.step, action.tool, action.value.lane if isinstance(action.value, HttpSent) else ()


def _interfere(first: CheckedAction, second: CheckedAction) -> bool:
    if isinstance(first.value, HttpSent):
        return bool(first.value.method != second.value.method)
    return "write" in (first.kind, second.kind)
