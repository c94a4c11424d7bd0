"""The simplest tape, to see that the recorder asks one."""

from dataclasses import replace

from glassloop.log import events as e
from glassloop.record.tape import HttpReply, Timing, ToolResult
from glassloop.replay.outside_calls import answered_whole, comparable, recorded_outcome


class Tape:
    """Hands back what a recording has, in its order."""

    strict = has_http_requests = True
    offline = False

    def __init__(self, recording):
        self._replies, self._results = recording.events(e.ReplyReceived), recording.events(e.ToolFinished)
        whole = answered_whole(recording.turn)
        self.outside_calls = [call for call in recording.turn.outside_calls.values() if call.start.within not in whole]
        self._reads = [use for use in recording.events(e.MemoryUsed) if use.action in ("get", "search", "list")]

    def reply_to(self, call, url, body):
        reply = self._replies.pop(0)
        return HttpReply.of(reply)

    def outcome_of(self, start):
        call = next((call for call in self.outside_calls if comparable(call.start) == comparable(start)), None)
        if not call:
            assert start.set_up, f"{start} is not in the recording"
            return None
        self.outside_calls.remove(call)
        outcome = recorded_outcome(call)
        was_cancelled = isinstance(outcome, HttpReply) and outcome.failure and outcome.failure.cause == "cancelled"
        return replace(outcome, timing=Timing(cancelled=True, longest_wait=60)) if was_cancelled else outcome

    def result_of(self, call):
        result = self._results.pop(0)
        return ToolResult(result.message, result.returned)

    def memories_for(self, use):
        return self._reads.pop(0).found if use.action in ("get", "search", "list") else None
