"""What can be asked of a running turn. Commands are data, so they can cross to another process."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from glassloop.config.frozen import Frozen
from glassloop.log.to_json import jsonable


class Stop(Frozen):
    kind: Literal["stop"] = "stop"


class Pace(Frozen):
    kind: Literal["pace"] = "pace"
    speed: Literal["full", "slow", "step"] = "full"
    breakpoints: tuple[str, ...] = ()  # nodes


class Go(Frozen):
    """Lets the held steps run. If an edit is refused, none is made and they stay held."""

    kind: Literal["go"] = "go"
    # A tool call's id to its arguments, or a message's to its text. They are recorded, so they must be storable.
    edits: dict[str, Annotated[Any, AfterValidator(jsonable)]] = Field(default_factory=dict)
    to_the_end: bool = False  # of this turn, past any breakpoint


Command = Annotated[Stop | Pace | Go, Field(discriminator="kind")]


@cache
def _reader() -> TypeAdapter[Command]:
    return TypeAdapter(Command)


def parse_command(text: str | bytes) -> Command:
    return _reader().validate_json(text)
