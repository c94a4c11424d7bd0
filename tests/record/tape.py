"""The simplest tape, to see that the recorder asks one."""

from glassloop.log import events as e
from glassloop.record.tape import HttpReply, ToolResult


class Tape:
    """Hands back what a recording has, in its order."""

    strict = has_http_requests = True
    offline = False

    def __init__(self, recording):
        self._replies, self._results = recording.events(e.ReplyReceived), recording.events(e.ToolFinished)
        self._reads = [use for use in recording.events(e.MemoryUsed) if use.action in ("get", "search", "list")]

    def reply_to(self, call, url, body):
        reply = self._replies.pop(0)
        return HttpReply(reply.status, reply.content_type, reply.text)

    def result_of(self, call):
        result = self._results.pop(0)
        return ToolResult(result.message, result.returned)

    def memories_for(self, use):
        return self._reads.pop(0).found if use.action in ("get", "search", "list") else None
