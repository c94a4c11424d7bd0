"""A retrieval found nothing, and the model was asked anyway."""

from collections.abc import Iterator

from ..inspection import Inspection
from ..outside_calls import HttpRequest, Retrieval
from ..turn import Turn
from .finding import Finding

TITLE = "Empty retrieval"


def find(inspection: Inspection) -> Iterator[Finding]:
    turn = inspection.turn
    retrievals = [call for call in turn.outside_calls.values() if isinstance(call, Retrieval) and not call.start.within]
    if turn.running or any(retrieval.documents for retrieval in retrievals):  # another query may make up for it
        return
    for retrieval in retrievals:
        start, end = retrieval.start, retrieval.end
        if not end or end.raised or start.step not in turn.steps or _looked_elsewhere(turn, retrieval):
            continue
        if any(
            reply.started >= end.at and not (reply.embedding or reply.within) for reply in turn.model_calls.values()
        ):
            yield Finding(
                turn.steps[start.step],
                happened=f"{start.name} found no documents, and the model was asked anyway.",
                mend="Check the index and the filter, and route an empty result to an answer that says so.",
                evidence={"Query": start.query} | ({"Options": start.options} if start.options else {}),
            )


def _looked_elsewhere(turn: Turn, retrieval: Retrieval) -> bool:
    """Whether the graph went on to a tool or a service, as one that falls back on a web search does."""
    since = retrieval.end.at if retrieval.end else 0
    requests = (call for call in turn.outside_calls.values() if isinstance(call, HttpRequest) and not call.start.within)
    retrieving = {call.start.tool for call in turn.outside_calls.values() if isinstance(call, Retrieval)}
    tools = (call for call in turn.tool_calls.values() if call.status == "success" and call.id not in retrieving)
    return any(request.start.at >= since for request in requests) or any(call.started >= since for call in tools)
