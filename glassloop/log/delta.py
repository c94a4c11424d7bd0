"""A list of strings as its difference from the one before, so that the log grows with what is new."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence

Delta = tuple[str | tuple[int, int], ...]  # a new string, or a slice of the old list

BETWEEN_OBJECTS = re.compile(r'(?<=\})(?=, ?\{"|\], ?")')


def diff(old: Sequence[str], new: Sequence[str]) -> Delta:
    places: dict[str, deque[int]] = defaultdict(deque)
    for place, line in enumerate(old):
        places[line].append(place)
    parts: list[str | tuple[int, int]] = []
    for line in new:
        if not places.get(line):
            parts.append(line)
            continue
        place = places[line].popleft()
        if parts and isinstance(last := parts[-1], tuple) and last[1] == place:
            parts[-1] = (last[0], place + 1)
        else:
            parts.append((place, place + 1))
    return tuple(parts)


def patch(old: Sequence[str], delta: Delta) -> list[str]:
    new: list[str] = []
    for part in delta:
        new += [part] if isinstance(part, str) else old[part[0] : part[1]]
    return new


def added(delta: Delta) -> list[str]:
    return [part for part in delta if isinstance(part, str)]


def pieces_of(body: str) -> tuple[str, ...]:
    """Cuts a request between its messages. Joined again, the pieces are the same bytes."""
    return tuple(BETWEEN_OBJECTS.split(body))
