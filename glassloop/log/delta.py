"""A list of strings as its difference from the one before, so that the log grows with what is new."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import compress, count
from operator import ne

Delta = tuple[str | tuple[int, int], ...]  # a new string, or a slice of the old list

END_OF_AN_ITEM = re.compile(r'\}(?=, ?\{"|\], ?")')


def diff(old: Sequence[str], new: Sequence[str]) -> Delta:
    # Nearly always, most of the list is a history that has only grown.
    same = next(compress(count(), map(ne, old, new)), min(len(old), len(new)))
    places: dict[str, deque[int]] = defaultdict(deque)
    for place, line in enumerate(old[same:], same):
        places[line].append(place)
    parts: list[str | tuple[int, int]] = [(0, same)] if same else []
    for line in new[same:]:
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


def patch_in_place(lines: list[str], delta: Delta) -> None:
    """Takes time only for what changed, where `patch` copies the whole list."""
    first = delta[0] if delta else ""
    kept = first[1] if isinstance(first, tuple) and first[0] == 0 else 0
    lines[kept:] = patch(lines, delta[1:] if kept else delta)


def added(delta: Delta) -> list[str]:
    return [part for part in delta if isinstance(part, str)]


def pieces_of(body: str) -> tuple[str, ...]:
    """Cuts a request between its messages. Joined again, the pieces are the same bytes."""
    *pieces, last = END_OF_AN_ITEM.split(body)
    return (*(piece + "}" for piece in pieces), last)
