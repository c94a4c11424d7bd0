"""Keeps a bug in one tool call from cancelling the calls beside it.

Every implementation hands a reply's calls to a pool of threads. When one raises, the pool cancels those that no thread
has picked up yet, so which of them ran would be chance.
"""

import threading

from glassloop.log import events as e

from .engine import Emit

PATIENCE = 1.0  # seconds; a call that is held at a breakpoint, or that middleware answers, does not start


class SiblingCalls:
    """Passes events on, and keeps a call that has crashed from raising until the rest of its reply's have started."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._unstarted: set[str] = set()
        self._changed = threading.Condition()

    def __call__(self, event: e.Event) -> None:
        self._emit(event)
        if type(event) is e.ModelReplied and (calls := event.message.get("tool_calls")):
            self._unstarted = {call["id"] for call in calls}
        elif type(event) is e.ToolStarted:
            with self._changed:
                self._unstarted.discard(event.call)
                self._changed.notify_all()
        elif type(event) is e.ToolCrashed:
            with self._changed:
                self._changed.wait_for(lambda: not self._unstarted, PATIENCE)
