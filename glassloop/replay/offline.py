"""Runs an export against today's code. Every reply and result comes from the file, so nothing is sent or run."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from glassloop.config.agents import TAKES_MIDDLEWARE
from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.log.delta import patch
from glassloop.log.events import RequestSent, StateChanged
from glassloop.log.turn import Turn
from glassloop.models.boundary import Boundary
from glassloop.models.stand_in import stand_in
from glassloop.models.workarounds import NOTE
from glassloop.runtime.builtin import BuiltInEngine
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation, Store, new_id
from glassloop.workspace import Workspace

from .compare import side_of
from .player import Player
from .recording import Exchange, Recording, recording_of
from .tape import RAN_OUT, Tape
from .verdict import Side, Verdict, against

# The recording has already been held to the limits of its day.
UNLIMITED = Limits(max_model_calls=sys.maxsize, max_message_chars=sys.maxsize, max_result_chars=sys.maxsize)
STAND_IN = "openai:stand-in"


def replay(turns: list[Turn], workspace: Workspace, changes: Mapping[str, Any]) -> Iterator[Verdict]:
    """A verdict on each turn, in order. `changes` replace parts of each recorded setup. Give a scratch workspace."""
    if any(turn.setup.graph for turn in turns):
        raise UsageError("This conversation ran a graph of your own, which cannot run on a recording. Import it.")
    store, conversation = Store(workspace.database), new_id()
    origins: dict[str, str] = {}
    for recording in _recordings(turns):
        turn = recording.turn
        if cached := any(step.cached for step in turn.steps.values()):
            yield Verdict("undecided", "Skipped, since a node's cache answered, and the file does not hold that.")
        else:
            yield _replay_turn(_runner(workspace, recording, origins), conversation, recording, changes)
        if cached or not turn.answered:  # where it was cut short was chance, so go on from the recorded history
            store.delete(conversation)
            conversation = new_id()
            store.create(Conversation(conversation, ""), [each.events for each in turns[: turn.number + 1]])


def _runner(workspace: Workspace, recording: Recording, origins: dict[str, str]) -> Runner:
    model, limits, end = _stand_in(recording, origins), UNLIMITED, recording.turn.end
    if end and end.outcome == "limit":
        limits = limits.model_copy(update={"max_model_calls": len(recording.exchanges)})
    engine = BuiltInEngine(workspace.toolbox(), workspace.database, limits, workspace.settings.home, lambda *_: model)
    return Runner(Store(workspace.database), lambda _: engine, limits, {})


def _replay_turn(runner: Runner, conversation: str, recording: Recording, changes: Mapping[str, Any]) -> Verdict:
    setup = recording.turn.setup.model_copy(update={**changes, "model": STAND_IN})
    if setup.agent != TAKES_MIDDLEWARE:
        setup = setup.model_copy(update={"middleware": ()})
    runner.engine_for(setup).describe(setup)
    turn = Player(runner, conversation, Tape([recording], strict=True, matches=_matches), setup, RunControls()).play()
    today = side_of(runner.store, "today's code", conversation, turn)
    verdict = against(Side("The recording", "", recording), today, _matches)
    if verdict.kind != "undecided":
        return verdict
    assert turn.end and recording.turn.end
    if recording.turn.answered or not (today.finished or turn.end.message == RAN_OUT or turn.end.outcome == "declined"):
        return Verdict("different", f"Today's code did not finish. {turn.end.message}".strip())
    return Verdict("same", f"The same, as far as the recording goes: it ended as {recording.turn.end.outcome}.")


def _recordings(turns: list[Turn]) -> Iterator[Recording]:
    state: list[str] = []
    request: list[str] = []
    for turn in turns:
        yield recording_of(turn, state, request)
        for event in turn.events:
            if isinstance(event, RequestSent):
                request = patch(request, event.delta)
            elif isinstance(event, StateChanged) and not event.inside:
                state = patch(state, event.delta)


def _stand_in(recording: Recording, origins: dict[str, str]) -> Boundary:
    """Writes requests in the format of the turn's first one, as it was last sent."""
    spec, first = recording.turn.setup.model, next(iter(recording.exchanges), None)
    sent = [event for event in recording.turn.events if isinstance(event, RequestSent)]
    url = next((event.url for event in reversed(sent) if event.call == sent[0].call), "")
    replies = (exchange.reply.original for exchange in recording.exchanges if exchange.reply)
    notes = [reply.get("response_metadata", {}) for reply in replies if reply]
    model = stand_in(spec, url, _parsed(first.body if first else ""), notes[0].get(NOTE) if notes else None)
    model._origin = origins[spec] = notes[-1].get("origin", "") if notes else origins.get(spec, "")
    return model


def _matches(exchange: Exchange, body: str) -> bool:
    return any(_is_the_same(exchange, "".join(attempt), body) for attempt in exchange.attempts)


def _is_the_same(exchange: Exchange, attempt: str, body: str) -> bool:
    if attempt == body or not (exchange.trimmed or exchange.rebuilt):
        return attempt == body
    recorded, today = _parsed(attempt), _parsed(body)
    field = next((name for name in ("input", "contents") if name in today), "messages")
    kept, messages = recorded.pop(field, None), today.pop(field, [])
    if not isinstance(kept, list) or not (exchange.rebuilt or recorded == today):
        return False
    return kept == messages or (exchange.trimmed and _is_trimmed(kept, messages))


def _is_trimmed(kept: list[Any], messages: list[Any]) -> bool:
    """A stand-in does not know the model's context, so it sends the oldest turns too."""
    system = int(messages[0]["role"] in ("system", "developer"))
    head, tail = kept[:system], kept[system:]
    if not tail or head != messages[:system] or len(kept) > len(messages):
        return False
    oldest, *rest = messages[-len(tail) :]
    # Questions that got no answer are sent as one message, and a cut can fall between them.
    return rest == tail[1:] and isinstance(tail[0], dict) and _text_of(oldest).endswith(_text_of(tail[0]))


def _text_of(message: dict[str, Any]) -> str:
    parts = message.get("parts")  # Gemini's
    return "".join(str(part.get("text")) for part in parts) if isinstance(parts, list) else str(message.get("content"))


def _parsed(body: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(body), dict):
            return value
    return {}
