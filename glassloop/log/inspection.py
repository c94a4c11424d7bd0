"""What a turn's log says of one moment: the state then, and the request that went out."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from glassloop.config.model_spec import ModelAddress

from . import events as e
from . import wire
from .delta import patch
from .states import States
from .turn import Turn
from .turn_parts import Step

LONGEST_INLINE_BODY = 50_000  # a shell refuses a much longer argument


@dataclass(frozen=True)
class ModelRequest:
    body: str
    url: str  # empty if the body is rebuilt
    previous: str  # the body of the conversation's request before this one
    replayed: bool

    def curl(self, address: ModelAddress) -> str:
        """An imported request has only a path, since a file must not choose where a key is sent.

        It goes to the server at `address` if that speaks its API, and otherwise to the API's own provider.
        """
        api = wire.api_at(self.url) or wire.APIS["openai-chat"]
        url = self.url
        if url.startswith("/"):
            url = wire.providers_path(url)
            base = address.url if address.provider == api.provider else ""
            if base and api.provider == "openai":  # its base URLs include the version
                url = url.removeprefix(api.prefix)
            url = (base.rstrip("/") or api.host) + url
        short = len(self.body) <= LONGEST_INLINE_BODY
        parts = [f"curl -N --globoff --url {shlex.quote(url)}", "-H 'Content-Type: application/json'"]
        parts += [f"-H {header}" for header in api.headers]
        return " \\\n  ".join(
            [*parts, f"--data-raw {shlex.quote(self.body)}" if short else "--data-binary @request.json"]
        )


@dataclass(frozen=True)
class Inspection:
    turn: Turn
    state_before: list[str]  # as `Store.before` gives them
    request_before: list[str]

    def request(self, call: str) -> ModelRequest | None:
        """The last attempt of a model call."""
        earlier = self.request_before
        found: ModelRequest | None = None
        for event, pieces in self.requests():
            if event.call == call:
                previous = found.previous if found else "".join(earlier)
                found = ModelRequest("".join(pieces), event.url, previous, event.replayed)
            earlier = pieces
        return found

    def requests(self) -> Iterator[tuple[e.RequestSent, list[str]]]:
        """Each request to a model, with the pieces of its body."""
        pieces = self.request_before
        for event in self.turn.events:
            if isinstance(event, e.RequestSent):
                pieces = patch(pieces, event.delta)
                yield event, pieces

    def state(self) -> list[str]:
        """The latest."""
        return [self.state_before, *(lines for _, lines in self._states(""))][-1]

    def states_around(self, step: Step) -> tuple[list[str], list[str] | None]:
        """The state that the step ran on, and the one after its reducers, if there is one yet."""
        places = [place for place, event in enumerate(self.turn.events) if getattr(event, "step", "") == step.id]
        before: list[str] = []
        for place, lines in self._states(step.graph or step.parent):
            if place > places[-1]:
                return before, lines
            before = lines
        return before, None

    def _states(self, graph: str) -> Iterator[tuple[int, list[str]]]:
        states = States(self.state_before)
        for place, event in enumerate(self.turn.events):
            if isinstance(event, e.StateChanged):
                lines = states.read(event)
                if (event.graph or event.inside) == graph:
                    yield place, lines


class RunningTime:
    """A turn's clock, which stands still while the turn waits for a person."""

    def __init__(self, turn: Turn) -> None:
        self._start, self._waits, since = turn.start.at, list[tuple[float, float]](), 0.0
        for event in turn.events:
            if isinstance(event, e.TurnPaused | e.Held):
                since = since or event.at
            elif since and isinstance(event, e.TurnResumed | e.Released | e.TurnEnded):
                self._waits.append((since, event.at))
                since = 0
        self.total = self.at(since or turn.events[-1].at)

    def at(self, time: float) -> float:
        return time - self._start - sum(min(time, end) - begin for begin, end in self._waits if begin < time)


def moments(turn: Turn) -> list[int]:
    """The places worth scrubbing to, each as a number of events: the start, each step's start and end, and the end."""
    found = []
    for place, event in enumerate(turn.events, 1):
        if isinstance(event, e.GraphBuilt | e.StepStarted | e.StepFinished | e.TurnPaused | e.TurnEnded):
            found.append(place)
        elif isinstance(event, e.StateChanged) and found and found[-1] == place - 1:
            found[-1] = place
    return found
