"""What can be asked of a running turn. Commands are data, so they can cross to another process."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from ..setup import Record


class Stop(Record):
    kind: Literal["stop"] = "stop"


class Pace(Record):
    kind: Literal["pace"] = "pace"
    speed: Literal["full", "slow", "step"] = "full"
    breakpoints: tuple[str, ...] = ()  # nodes


class Go(Record):
    """Lets the held steps run. If an edit is refused, none is made and they stay held."""

    kind: Literal["go"] = "go"
    edits: dict[str, Any] = Field(default_factory=dict)  # a tool call's id to its arguments, a message's to its text
    to_the_end: bool = False  # of this turn, past any breakpoint


Command = Annotated[Stop | Pace | Go, Field(discriminator="kind")]


@cache
def _reader() -> TypeAdapter[Command]:
    return TypeAdapter(Command)


def parse_command(text: str | bytes) -> Command:
    return _reader().validate_json(text)
