"""The model for a replay of a built-in graph. It writes requests as the recorded one did, and sends none."""

import json
from contextlib import suppress

from glassloop.log.events import RequestSent
from glassloop.models.boundary import Boundary
from glassloop.models.stand_in import stand_in
from glassloop.models.workarounds import NOTE
from glassloop.replay.recorded_turn import RecordedTurn


def stand_in_for(recorded: RecordedTurn, origins: dict[str, str]) -> Boundary:
    """In the format of the turn's first request, as it was last sent. `origins` carries on from turn to turn."""
    spec, request = recorded.turn.setup.model, {}
    with suppress(IndexError, ValueError, TypeError, RecursionError):
        request = dict(json.loads(recorded.requests[0].body))
    sent = [event for event in recorded.turn.events if isinstance(event, RequestSent)]
    url = next((event.url for event in reversed(sent) if event.call == sent[0].call), "")
    replies = (each.reply.original for each in recorded.requests if each.reply)
    notes = [reply.get("response_metadata", {}) for reply in replies if reply]
    model = stand_in(spec, url, request, notes[0].get(NOTE) if notes else None)
    model._origin = origins[spec] = notes[-1].get("origin", "") if notes else origins.get(spec, "")
    return model
