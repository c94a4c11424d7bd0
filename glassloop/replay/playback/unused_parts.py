"""The parts of a recorded turn that are yet to be handed out."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from glassloop.record.spans import current_run
from glassloop.replay.recorded_turn import RecordedPart, RecordedTurn

Part = TypeVar("Part", bound=RecordedPart)
Found = TypeVar("Found")


class UnusedParts:
    """Give several `versions` of a turn that is still running. A look-up then waits for what is yet to come."""

    def __init__(self, versions: Iterable[RecordedTurn]) -> None:
        self._versions = iter(versions)
        self.recorded = next(self._versions)
        self._used: set[tuple[type, int, str]] = set()
        self._lock = threading.Lock()  # parallel steps ask at once

    def among(self, parts: Sequence[Part]) -> list[Part]:
        return [part for part in parts if (type(part), *part.key) not in self._used]

    def take(self, candidates: Callable[[RecordedTurn], Sequence[Part]], fits: Callable[[Part], bool]) -> Part | None:
        """The first unused candidate that fits. It is not handed out again."""

        def take_one() -> Part | None:
            if part := next(filter(fits, self.among(candidates(self.recorded))), None):
                self.mark_used(part)
            return part

        return self.wait_for(take_one)

    def mark_used(self, part: RecordedPart) -> None:
        self._used.add((type(part), *part.key))

    def wait_for(self, look: Callable[[], Found]) -> Found:
        """What `look` finds, as soon as it finds anything or the turn is whole."""
        while True:
            current_run().sleep(0)
            with self._lock:
                if (found := look()) or self.is_whole():
                    return found

    def is_whole(self) -> bool:
        """Waits a moment for more of the turn."""
        if newer := next(self._versions, None):
            self.recorded = newer
        return not newer
