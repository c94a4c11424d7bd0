"""Between two steps, several events come within milliseconds.

The diagram follows each of them. Text waits for the last, since laying it out each time would make the diagram late.
"""

QUIET = 0.012  # seconds without an event, after which a burst is over
LONGEST = 0.1  # seconds, so that text still shows in a graph that never rests


class Burst:
    def __init__(self) -> None:
        self._ends = self._ends_at_latest = 0.0

    def time_left(self, moved: bool, now: float) -> float:
        """The seconds that text must still wait. `moved` says whether the run has moved on since the last call."""
        if moved:
            self._ends, self._ends_at_latest = now + QUIET, self._ends_at_latest or now + LONGEST
        if (left := min(self._ends, self._ends_at_latest) - now) > 0:
            return left
        self._ends_at_latest = 0
        return 0
