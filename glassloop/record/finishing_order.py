"""Makes replayed calls that run side by side end in the order in which they did, so that a race has the same winner."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, wait

from glassloop.log import events as e

from .lanes import ThreadLane, current_lane
from .tape import Timing

# After a call has ended, the code that waited for it gets the time to see that, before the next call ends.
HEAD_START = 0.1  # seconds at most, for a thread
LOOP_ROUNDS = 30  # rounds of the event loop, for a task
POLL = 0.05  # seconds between looks at whether the run was stopped
ENDS = (e.ModelReplied, e.ModelCutOff, e.HttpReceived, e.HttpFailed)

CallKey = tuple[str, str]  # a step and an id. Only a tool call has its step here: parallel sub-agents may use one id.
Cue = Future[ThreadLane | None]  # for a call to end. It gives the lane in which the call before it ended.


def call_ended_by(event: e.Event) -> CallKey | None:
    """A refusal ends one attempt at a model call."""
    if isinstance(event, e.ToolFinished | e.ToolCrashed):
        return event.step, event.call
    if isinstance(event, ENDS) or (isinstance(event, e.ReplyReceived) and event.status >= 300):
        return "", event.call
    return None


class FinishingOrder:
    """If a call's cue does not come in the time that the recorded run took, none waits from then on."""

    def __init__(self, sleep: Callable[[float], None]) -> None:
        self._sleep = sleep  # it raises if the run is stopped
        self._cues: dict[int | str, Cue] = defaultdict(Cue)  # by rank, or by the step that is to finish first
        self._ranks: dict[CallKey, int] = {}  # of the calls under way
        self._ended: set[int] = set()
        self._next = 0
        self._given_up = False
        self._lock = threading.Lock()

    def wait(self, call: CallKey, step: str, timing: Timing) -> None:
        """Returns when the call is to end."""
        cues, deadline = self._cues_for(call, step, timing), time.monotonic() + timing.longest_wait
        if not cues or timing.holds_others_up:
            return
        if lane := current_lane():
            lane.idle.set()
        while wait(cues, POLL).not_done:
            self._sleep(0)
            if time.monotonic() > deadline:
                self.give_up()
        if (before := cues[-1].result()) and before is not lane:
            before.idle.wait(HEAD_START)
        elif not (before or self._given_up):  # an event loop, or the step's own thread
            self._sleep(HEAD_START / 5)
        if lane:
            lane.idle.clear()

    async def wait_async(self, call: CallKey, step: str, timing: Timing) -> None:
        if not (cues := self._cues_for(call, step, timing)):
            return
        _, waiting = await asyncio.wait(map(asyncio.wrap_future, cues), timeout=timing.longest_wait)
        if waiting:
            self.give_up()
        before = cues[-1].result()
        for _ in range(LOOP_ROUNDS):
            is_busy = before and before is not current_lane() and not before.idle.is_set()
            await asyncio.sleep(HEAD_START / LOOP_ROUNDS if is_busy else 0)

    def see(self, event: e.Event) -> None:
        if isinstance(event, e.RequestSent) and event.url and not event.replayed:  # the run has left its recording
            self.give_up()
        with self._lock:
            if isinstance(event, e.StepFinished):
                self._give_cue(event.step)
            elif self._ranks and (call := call_ended_by(event)) and call in self._ranks:
                self._end(self._ranks.pop(call))

    def give_up(self) -> None:
        with self._lock:
            self._given_up = True
            for name in self._cues:
                self._give_cue(name)

    def _cues_for(self, call: CallKey, step: str, timing: Timing) -> list[Cue]:
        """A call that was cancelled has a cue that never comes, so that it can be cancelled again."""
        with self._lock:
            names: list[int | str] = [f"never {call}"] if timing.cancelled else []
            names += [step] if timing.outlives_step else []
            if timing.rank is not None:
                self._ranks[call] = timing.rank
                names += [timing.rank] if timing.rank else []
            return [] if self._given_up else [self._cues[name] for name in names]

    def _end(self, rank: int) -> None:
        self._ended.add(rank)
        while self._next in self._ended:
            self._next += 1
            self._give_cue(self._next)

    def _give_cue(self, name: int | str) -> None:
        if not (cue := self._cues[name]).done():
            cue.set_result(current_lane())
