"""A conversation as a JSON file, and back. A file may be anyone's, so all of it is checked before any is kept."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log import wire
from glassloop.log.outside_calls import HttpRequest
from glassloop.log.turn import Turn
from glassloop.store.attachments import hash_of
from glassloop.store.conversations import Conversation, Store, new_id
from glassloop.store.large_values import MARK, put_back, take_out
from glassloop.store.marks import Mark, marks_of, save_marks

from .markdown import as_markdown, fork_notes
from .validate_import import ImportCheck, InvalidTurn, over_the_limit

FORMAT, VERSION = "glassloop-conversation", 3
SHORTEST_ATTACHED = 8_000  # characters; an ordinary prompt stays in its event, where a diff shows what changed
MOST_UNPACKED = 20  # times the limit on a file's size, once each attachment is put back in all its places
LEFT_OPEN = "This turn had not ended when it was exported."
AGAIN = "Export the conversation again, as JSON."


@dataclass(frozen=True)
class Export:
    title: str
    turns: list[Turn]
    marks: tuple[Mark, ...] = ()


def export_of(store: Store, conversation: str) -> Export:
    if not (found := store.find(conversation)):
        raise UsageError(f"There is no conversation {conversation!r}. `glassloop list` shows the ids.")
    if not (turns := store.turns(conversation)):
        raise UsageError("This conversation has no turns yet, so there is nothing to export. Send a message first.")
    turns = [*map(_without_http, turns)] if store.for_visitor else turns
    return Export(found.title, turns, tuple(marks_of(store, conversation).values()))


def markdown_of(store: Store, conversation: str) -> str:
    export = export_of(store, conversation)
    notes = fork_notes(store, conversation)
    for mark in export.marks:
        notes.setdefault(mark.turn, []).append(f"This answer is marked {mark.verdict}. {mark.note}".strip())
    return as_markdown(export.title, export.turns, notes)


def as_json(export: Export) -> str:
    """One event to a line, so that the file reads and diffs well. Each large value follows once, under its hash."""
    attachments: dict[str, str] = {}

    def keep(value: str) -> str:
        attachments[name := hash_of(value.encode())] = value
        return name

    def line(event: e.Event) -> str:
        return f"   {take_out(hide_keys(_without_server(event).model_dump_json()), keep, SHORTEST_ATTACHED)}"

    turns = ",\n".join("  [\n" + ",\n".join(map(line, turn.events)) + "\n  ]" for turn in export.turns)
    about: dict[str, Any] = {"format": FORMAT, "version": VERSION, "title": hide_keys(export.title)}
    if export.marks:
        about["marks"] = [mark.model_dump() for mark in export.marks]
    head = json.dumps(about, ensure_ascii=False)
    tail = json.dumps(attachments, ensure_ascii=False, indent=2)
    return f'{head.removesuffix("}")}, "turns": [\n{turns}\n], "attachments": {tail}}}\n'


def read_file(path: Path, limits: Limits) -> Export:
    try:
        with path.open("rb") as file:
            return read_export(file.read(limits.max_import_mb * 1_000_000 + 1), limits)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def read_export(data: bytes, limits: Limits) -> Export:
    if len(data) > limits.max_import_mb * 1_000_000:
        raise UsageError(f"The file is over the limit of {limits.max_import_mb} MB. Raise --max-import-mb.")
    document = _document(data)
    check, unpack, turns = ImportCheck(limits), _unpacker(document, limits), []
    for number, given in enumerate(document["turns"]):
        try:
            turns.append(check.fold(number, _events(given, unpack)))
        except InvalidTurn as fault:
            raise UsageError(f"Turn {number + 1} of the file cannot be used: {fault}. {AGAIN}") from fault
    return Export(hide_keys(str(document.get("title") or turns[0].question)), turns, _marks(document))


def import_into(store: Store, export: Export) -> str:
    """Gives the new conversation's id. Nothing that is there is ever replaced."""
    turns = [[_with_safe_setup(turn.start), *turn.events[1:]] for turn in export.turns]
    store.create(conversation := Conversation(new_id(), export.title), turns)
    save_marks(store, conversation.id, export.marks)
    return conversation.id


def _document(data: bytes) -> dict[str, Any]:
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        where = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise UsageError(f"The file is not JSON, or is cut off: {where}. {AGAIN}") from error
    except UnicodeDecodeError as error:
        raise UsageError("The file is not UTF-8 text. Save it as UTF-8, or export it again.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The file has a number too long or a value nested too deep. {AGAIN}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UsageError(f'The file is not a Glassloop export: it lacks "format": "{FORMAT}". {AGAIN}')
    if not isinstance(version := document.get("version"), int | float) or not version >= 1:
        raise UsageError(f"The file's version is missing, or is not a number from 1 up. {AGAIN}")
    if version > VERSION:
        raise UsageError(
            f"The file is from a newer Glassloop (format {version}; this one reads {VERSION}). Upgrade Glassloop."
        )
    if not isinstance(document.get("turns"), list) or not document["turns"]:
        raise UsageError(f"The file has no list of turns. {AGAIN}")
    return document


def _marks(document: dict[str, Any]) -> tuple[Mark, ...]:
    try:
        marks = tuple(map(Mark.model_validate, document.get("marks", ())))
    except (ValidationError, TypeError) as error:
        raise UsageError(f"The file's marks are not a list of turns, verdicts and notes. {AGAIN}") from error
    if any(mark.turn >= len(document["turns"]) for mark in marks):
        raise UsageError(f"The file has a mark on a turn that it does not have. {AGAIN}")
    return marks


def _unpacker(document: dict[str, Any], limits: Limits) -> Callable[[str], str]:
    """Gives the function that puts the attachments back in an event's JSON. Version 1 had none."""
    attachments, room = document.get("attachments"), MOST_UNPACKED * limits.max_import_mb * 1_000_000

    def restored(mark: re.Match[str]) -> str:
        nonlocal room
        if not isinstance(attachments, dict) or not isinstance(attachments.get(mark[1]), str):
            raise InvalidTurn(f"its attachment {mark[1]} is not in the file")
        if (room := room - len(text := put_back(mark[0], attachments.__getitem__))) < 0:
            raise over_the_limit(limits)
        return text

    return str if document["version"] < 2 else partial(MARK.sub, restored)


def _events(given: Any, unpack: Callable[[str], str]) -> list[e.Event]:
    if not isinstance(given, list):
        raise InvalidTurn("it is not a list of events")
    events: list[e.Event] = []
    for number, fields in enumerate(given, 1):
        if events and isinstance(fields, dict):  # a recording for a test has few times
            fields.setdefault("at", events[-1].at)
        try:
            events.append(_without_server(e.parse_event(hide_keys(unpack(json.dumps(fields, allow_nan=False))))))
        except ValidationError as error:
            fault = error.errors()[0]
            name = ".".join(map(str, fault["loc"][1:])) or "kind"
            reason = "is not one that this Glassloop knows" if fault["type"] == "union_tag_invalid" else "is wrong"
            raise InvalidTurn(f"in event {number}, {name} {reason}") from error
        except (ValueError, RecursionError) as error:
            raise InvalidTurn(f"event {number} has a value that is not valid") from error
    return _closed(events)


def _closed(events: Sequence[e.Event]) -> list[e.Event]:
    """An open turn would look alive, and a pause would offer to run a stranger's tool call."""
    if not events or isinstance(events[-1], e.TurnEnded):
        return list(events)
    return [*events, e.TurnEnded(at=events[-1].at, outcome="interrupted", message=LEFT_OPEN)]


def _with_safe_setup(start: e.TurnStarted) -> e.TurnStarted:
    """A chat goes on as it was set up, but a context can name a server or a file, and approval is ours to set."""
    return start.model_copy(update={"setup": start.setup.model_copy(update={"context": "", "needs_approval": None})})


def _without_http(turn: Turn) -> Turn:
    """As if `watch --no-http` had recorded it, so a replay gives the recorded result of a retriever that sent any."""
    requests = {name: call for name, call in turn.outside_calls.items() if isinstance(call, HttpRequest)}
    senders = {request.start.within for request in requests.values()}
    events = (event for event in turn.events if getattr(event, "call", "") not in requests)

    def marked(event: e.Event) -> e.Event:
        sent_any = isinstance(event, e.RetrievalFinished) and event.call in senders
        return event.model_copy(update={"unheard": True}) if sent_any else event

    return Turn(turn.number, map(marked, events))


def _without_server(event: e.Event) -> e.Event:
    """Only the kind of endpoint is kept, so that a file never says where a request should go."""
    if not (isinstance(event, e.RequestSent) and event.url):
        return event
    return event.model_copy(update={"url": wire.portable_path(event.url)})
