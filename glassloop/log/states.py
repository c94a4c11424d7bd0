"""A turn's states, each stored as its difference from the earlier one that is most like it."""

from .delta import added, diff, patch
from .events import StateChanged


class States:
    """The latest state of the turn's graph, and of each subgraph that it has run."""

    def __init__(self, top: list[str]) -> None:
        self._latest, self._newest = {"": top}, ""

    @property
    def top(self) -> list[str]:
        return self._latest[""]

    def base_of(self, event: StateChanged) -> list[str]:
        return self._latest.get(event.base, []) if event.inside else self.top

    def read(self, event: StateChanged) -> list[str]:
        """The lines of a stored event. Give it every one of the turn, in order."""
        return self._remember(event, patch(self.base_of(event), event.delta))

    def whole(self, event: StateChanged) -> StateChanged:
        """As `read`, but it gives the event with every line in it."""
        return event.model_copy(update={"delta": tuple(self.read(event))})

    def write(self, whole: StateChanged) -> StateChanged:
        """The event to store, for one that has every line. A subgraph's first state is most like the one before it."""
        base = graph if (graph := _graph_of(whole)) in self._latest else self._newest
        old = self._latest[base]
        return whole.model_copy(update={"base": base, "delta": diff(old, self._remember(whole, added(whole.delta)))})

    def _remember(self, event: StateChanged, lines: list[str]) -> list[str]:
        self._newest = _graph_of(event)
        self._latest[self._newest] = lines
        return lines


def _graph_of(event: StateChanged) -> str:
    return event.inside and (event.graph or event.inside)
