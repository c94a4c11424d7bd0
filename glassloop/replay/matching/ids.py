"""Finds ids in text, and tells whether two of them were both made up by the code as it ran."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from glassloop.log import events as e
from glassloop.log.to_json import to_json
from glassloop.replay.recorded_turn import RecordedTurn

ID = (
    r"(?<![A-Za-z\d])(?:[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"  # a UUID
    r"|0x[\da-f]{6,16}"  # an object's address
    r"|(?=\d*[a-f])[\da-f]{8,}|(?=\d*[A-F])[\dA-F]{8,}"  # a part of a UUID, or a hash
    r"|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{20,})(?![A-Za-z\d])"  # a ULID, or a random token
)
DIGITS = r"(?<![A-Za-z\d.])\d{8,}(?![A-Za-z\d])"  # by chance, a short id may have no letter
ANY_ID = re.compile(f"{ID}|{DIGITS}")


class GeneratedIds:
    """`source` gives the text of today's code."""

    def __init__(self, recorded: Sequence[RecordedTurn], source: Callable[[], str]) -> None:
        self._recorded, self._read_source = recorded, source

    def are_both(self, was: str, today: str) -> bool:
        """Today's is not if the recording or the source has it: the code picked another order, or another user.

        The recorded one is not if the code got it from outside, since a replay gives the code the same one again.
        """
        return _look_alike(was, today) and not (self._given.get(was) or today in self._given or today in self._source)

    @cached_property
    def _source(self) -> str:
        return self._read_source()

    @cached_property
    def _given(self) -> dict[str, bool]:
        """For each id in the recording, whether it first came from outside the code."""
        given: dict[str, bool] = {}
        for recorded in self._recorded:
            answered = {call.call for call in recorded.tool_calls if not (call.runs or call.inferred)}
            for event in recorded.turn.events:
                for found in _ids_in(to_json(self._given_by(event, answered))):
                    given.setdefault(found, True)
                if not isinstance(event, e.ReplyReceived):  # it is compressed
                    for found in _ids_in(event.model_dump_json()):
                        given.setdefault(found, False)
        return given

    @staticmethod
    def _given_by(event: e.Event, answered: set[str]) -> object:
        """`answered` are the ids of the tool calls that get their recorded results."""
        match event:
            case e.TurnStarted():
                return event.question, event.input, event.setup.context
            case e.TurnResumed():
                return list(event.answers.values())
            case e.ModelReplied():  # a client may make up the ids of the message and of its calls
                return event.message.get("content"), [call.get("args") for call in event.message.get("tool_calls", ())]
            case e.ToolFinished() if event.call in answered:
                return event.message.get("content")
            case e.HttpReceived():
                return event.body.text
            case e.MemoryUsed():
                return event.found
            case e.RetrievalFinished(unheard=True):
                return event.documents
        return None


def _ids_in(text: str) -> list[str]:
    """In JSON, where an id at the start of a line follows the letter of an escape."""
    return ANY_ID.findall(re.sub(r"\\+[nrt]", " ", text))


def _look_alike(first: str, second: str) -> bool:
    """Two random ids have one form, and differ in many places. A code that someone corrected differs in few."""
    if first.startswith("0x") and second.startswith("0x"):
        return True
    same_form = len(first) == len(second) and first.isalnum() == second.isalnum()
    return same_form and sum(a != b for a, b in zip(first, second, strict=True)) > 3
