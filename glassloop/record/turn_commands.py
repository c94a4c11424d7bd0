"""What can be asked of a running turn. Commands are data, so they can cross to another process.

A command names the pause or the turn that it is meant for, so a repeated or late one does nothing.
"""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from glassloop.config.frozen import Frozen
from glassloop.log.events import Continued, EarlierCall
from glassloop.log.to_json import jsonable

OVERWRITE = "__overwrite__"  # as a channel's update, {OVERWRITE: value} goes past its reducer


class Stop(Frozen):
    kind: Literal["stop"] = "stop"
    turn: int | None = None  # its number; None stops whichever runs


class Pace(Frozen):
    kind: Literal["pace"] = "pace"
    speed: Literal["full", "slow", "step"] = "full"
    breakpoints: tuple[str, ...] = ()  # nodes


class Go(Frozen):
    """Lets the held steps run. If an edit is refused, none is made and they stay held."""

    kind: Literal["go"] = "go"
    pause: str = ""  # the turn's `pause_id`; empty for whatever is held now
    # A tool call's id to its arguments, or a message's to its text. They are recorded, so they must be storable.
    edits: dict[str, Annotated[Any, AfterValidator(jsonable)]] = Field(default_factory=dict)
    update: dict[str, Annotated[Any, AfterValidator(jsonable)]] = Field(default_factory=dict)  # by channel
    to_the_end: bool = False  # of this turn, past any breakpoint
    stay: bool = False  # only make the edits, and go on holding


class Release(Frozen):
    """What the graph is told of a `Go`, once that is stored."""

    kind: Literal["release"] = "release"
    decision: Continued
    to_the_end: bool = False


class Standing(Frozen):
    """The decisions that were made before a run began, and still hold in it."""

    edits: tuple[Continued, ...] = ()
    earlier_calls: tuple[EarlierCall, ...] = ()  # a step that would repeat one of these is held
    allowed: tuple[str, ...] = ()  # unless the user has let that call, or that step, run
    resumed: tuple[str, ...] = ()  # the steps that go on after an interrupt, and have passed their breakpoints
    asks_again: tuple[str, ...] = ()  # the steps that failed after an answer, which may have been the cause


Command = Annotated[Stop | Pace | Go | Release, Field(discriminator="kind")]


@cache
def _reader() -> TypeAdapter[Command]:
    return TypeAdapter(Command)


def parse_command(text: str | bytes) -> Command:
    return _reader().validate_json(text)
