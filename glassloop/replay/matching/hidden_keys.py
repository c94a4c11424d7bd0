"""A key that is hidden on one side matches any value on the other. A machine that replays has its own, or none."""

import re
from typing import Any

from glassloop.config.keys import HIDDEN

ANY_KEY = r"""[^\s"'&]*"""


def without_hidden_keys(old: Any, new: Any) -> tuple[Any, Any]:
    """Both JSON values, made to agree wherever they differ only in a hidden key."""
    if old == new:
        return old, new
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = [*map(without_hidden_keys, old, new)]
        return [first for first, _ in pairs], [second for _, second in pairs]
    if isinstance(old, dict) and isinstance(new, dict):
        old, new = dict(old), dict(new)
        for name in old | new:
            if HIDDEN in (old.get(name), new.get(name)):
                old[name] = new[name] = HIDDEN
            elif name in old and name in new:
                old[name], new[name] = without_hidden_keys(old[name], new[name])
    elif isinstance(old, str) and isinstance(new, str) and (_fits(old, new) or _fits(new, old)):
        return old, old
    return old, new


def _fits(with_marks: str, text: str) -> bool:
    return HIDDEN in with_marks and bool(re.fullmatch(ANY_KEY.join(map(re.escape, with_marks.split(HIDDEN))), text))
