"""The live regions and handlers that one run of a page's script registered."""

import itertools
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from glassloop.config.errors import ExplainedError
from glassloop.web import safe_html

Blocks = dict[str, str]  # one HTML element for each key, in order
Html = str | Blocks
# It takes an event to set when there is news, and gives the seconds after which to look anyway, if it needs that.
CatchUp = Callable[[threading.Event], float | None]
# It takes the value that the browser sent, and gives the answer to send back, if any.
Handler = Callable[[Any], object]
T = TypeVar("T")

_numbers = itertools.count(1)


@dataclass
class Part(Generic[T]):
    paint: Callable[[], T]
    changes_with: Callable[[], object] | None
    _last: tuple[object, T] | None = None

    def painted(self) -> T:
        version = self.changes_with() if self.changes_with else object()
        if not self._last or self._last[0] != version:
            self._last = version, self.paint()
        return self._last[1]


@dataclass
class Frame:
    regions: dict[str, Blocks] = field(default_factory=dict)
    marks: dict[str, object] = field(default_factory=dict)


@dataclass
class Screen:
    """The script may still add to it while it is painted, so each collection is copied before it is read."""

    sources: list[CatchUp] = field(default_factory=list)
    regions: dict[str, Part[Html]] = field(default_factory=dict)
    marks: dict[str, Part[object]] = field(default_factory=dict)
    widgets: list[tuple[Callable[[], object], object]] = field(default_factory=list)  # each with its value when drawn
    handlers: dict[str, Handler] = field(default_factory=dict)  # for what comes up the socket, by action
    is_urgent: Callable[[], bool] = lambda: False  # text then does not wait for the end of a burst of events
    number: int = field(default_factory=lambda: next(_numbers))

    def catch_up(self, wake: threading.Event) -> list[float | None]:
        return [source(wake) for source in self.sources.copy()]

    def painted_marks(self) -> dict[str, object]:
        return {name: part.painted() for name, part in self.marks.copy().items()}

    def painted_regions(self) -> dict[str, Blocks]:
        return {name: _blocks(part) for name, part in self.regions.copy().items()}

    @property
    def needs_redraw(self) -> bool:
        return any(value() != drawn for value, drawn in self.widgets.copy())


def _blocks(part: Part[Html]) -> Blocks:
    """A region that fails says so in its own place, and the rest of the page goes on."""
    try:
        html = part.painted()
    except ExplainedError as problem:
        html = safe_html.alert(str(problem))
    except Exception:
        logging.getLogger(__name__).exception("A part of the page could not be painted")
        html = safe_html.alert(
            "This part could not be shown, because of a bug in Glassloop. The server's log has more."
        )
    return html if isinstance(html, dict) else {"": f"<div>{html}</div>"} if html else {}
