"""Makes replayed calls that run side by side end in the order in which they did, so that a race has the same winner."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, wait

from glassloop.log import events as e

from .tape import Timing

HEAD_START = 0.005  # seconds, for the code that waited for one call to see it end before the next does
POLL = 0.05  # seconds between looks at whether the run was stopped
ENDS = (e.ModelReplied, e.ModelCutOff, e.HttpReceived, e.HttpFailed, e.ToolFinished, e.ToolCrashed)


def call_ended_by(event: e.Event) -> str:
    """The id of the call that the event ends, if any. A refusal ends one attempt at a model call."""
    if isinstance(event, ENDS) or (isinstance(event, e.ReplyReceived) and event.status >= 300):
        return event.call
    return ""


class FinishingOrder:
    """If a call's turn does not come in the time that the recorded run took, none waits from then on."""

    def __init__(self) -> None:
        self._turns: dict[int, Future[None]] = defaultdict(Future)  # by rank
        self._ranks: dict[str, list[int]] = defaultdict(list)  # of the calls under way, by their ids
        self._ended: set[int] = set()
        self._next = 0
        self._given_up = False
        self._lock = threading.Lock()

    def wait(self, call: str, timing: Timing, sleep: Callable[[float], None]) -> None:
        """Returns when the call is to end. `sleep` raises if the run is stopped."""
        if timing.cancelled:
            sleep(timing.longest_wait)
        elif turn := self._turn_of(call, timing):
            deadline = time.monotonic() + timing.longest_wait
            while not wait([turn], POLL).done:
                sleep(0)
                if time.monotonic() > deadline:
                    self._give_up()
            sleep(HEAD_START)

    async def await_turn(self, call: str, timing: Timing) -> None:
        """A call that was cancelled waits for that to happen again."""
        if timing.cancelled:
            await asyncio.sleep(timing.longest_wait)
        elif turn := self._turn_of(call, timing):
            done, _ = await asyncio.wait([asyncio.wrap_future(turn)], timeout=timing.longest_wait)
            if not done:
                self._give_up()
            await asyncio.sleep(HEAD_START)

    def see(self, event: e.Event) -> None:
        if not (self._ranks and (call := call_ended_by(event))):
            return
        with self._lock:
            if ranks := self._ranks.get(call):  # parallel sub-agents may use one id
                ranks.remove(rank := min(ranks))
                self._ended.add(rank)
                while self._next in self._ended:
                    self._next += 1
                if turn := self._turns.pop(self._next, None):
                    turn.set_result(None)

    def _turn_of(self, call: str, timing: Timing) -> Future[None] | None:
        """None if there is nothing to wait for."""
        if timing.rank is None:
            return None
        with self._lock:
            self._ranks[call].append(timing.rank)
            if self._given_up or timing.rank == 0:
                return None
            if timing.rank > self._next:
                return self._turns[timing.rank]
        (now := Future[None]()).set_result(None)  # the one before it may have ended a moment ago
        return now

    def _give_up(self) -> None:
        with self._lock:
            self._given_up = True
            while self._turns:
                self._turns.popitem()[1].set_result(None)
