"""Names for steps and calls that are the same in every run, where their ids are not."""

from collections import Counter
from collections.abc import Callable, Iterable

from glassloop.log import events as e


class StepPaths(dict[str, str]):
    """By a step's id, a path such as `research#2 model#0 `: the first `model` inside the third `research`."""

    def __init__(self, events: Iterable[e.Event] = (), rename: Callable[[str], str] = str) -> None:
        self._counts, self._rename = Counter[tuple[str, str]](), rename
        for event in events:
            self.see(event)

    def see(self, event: e.Event) -> None:
        if isinstance(event, e.StepStarted) and event.step not in self:
            above, node = self.get(event.caller or event.parent, ""), self._rename(event.node)
            self[event.step] = f"{above}{node}#{self._counts[above, node]} "
            self._counts[above, node] += 1


class CallOrder(dict[str, tuple[tuple[int, ...], int]]):
    """By the id of a call: its lane, and how many began before it there."""

    def __init__(self, events: Iterable[e.Event] = ()) -> None:
        self._counts = Counter[object]()
        for event in events:
            self.see(event)

    def see(self, event: e.Event) -> None:
        if isinstance(event, e.ModelStarted | e.HttpSent | e.ToolStarted) and event.call not in self:
            place = type(event), event.step, event.tool, event.lane
            self[event.call] = event.lane, self._counts[place]
            self._counts[place] += 1
