"""A saved test's recording: an export in a form that diffs well."""

import json
import re

from glassloop.log import events as e
from glassloop.log.delta import added
from glassloop.log.to_json import is_message
from glassloop.log.turn import Turn
from glassloop.replay.export import Export, as_json

ID = re.compile(r"(?<![\da-f])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32}|[\da-f]{12})(?![\da-f])")
# Only the events that begin, pause or end a turn keep their time.
TIME = re.compile(r'^   \{"at":[\d.e+]+,(?!"kind":"turn_)', re.MULTILINE)


def as_recording(export: Export) -> str:
    """An export without what changes from run to run, so that a new recording differs only where the run did."""
    turns = [Turn(turn.number, map(_as_first_recorded, turn.events)) for turn in export.turns]
    generated = _generated_ids(turns)
    numbers: dict[str, str] = {}

    def numbered(found: re.Match[str]) -> str:
        """In the same form, so that an id that reached a prompt still counts as a generated one."""
        if (old := found[0]) in generated and old not in numbers:
            digits = f"a{len(numbers) + 1:0{len(old.replace('-', '')) - 1}d}"
            numbers[old] = re.sub(r"(.{8})(.{4})(.{4})(.{4})", r"\1-\2-\3-\4-", digits) if "-" in old else digits
        return numbers.get(old, old)

    return ID.sub(numbered, TIME.sub("   {", as_json(Export(export.title, turns))))


def _as_first_recorded(event: e.Event) -> e.Event:
    if isinstance(event, e.RequestSent | e.ToolFinished):
        return event.model_copy(update={"replayed": False})
    return event.model_copy(update={"first_token": None}) if isinstance(event, e.ModelReplied) else event


def _generated_ids(turns: list[Turn]) -> set[str]:
    """Of steps, calls, interrupts and messages. One that the model's server made stays, as its reply is compressed."""
    ids = {each for turn in turns for each in (*turn.steps, *turn.graphs, *turn.model_calls)}
    received = []
    for event in (event for turn in turns for event in turn.events):
        match event:
            case e.TurnPaused():
                ids.update(interrupt.id for interrupt in event.interrupts)
            case e.ModelReplied() | e.ToolFinished():
                ids.update(ID.findall(str(event.message.get("id"))))
            case e.StateChanged():
                items = (line[1] for line in map(json.loads, added(event.delta)) if isinstance(line, list))
                ids.update(found for item in items if is_message(item) for found in ID.findall(str(item.get("id"))))
            case e.ReplyReceived():
                received += ID.findall(event.text)
    return ids.difference(received)
