"""The difference between what a browser has and what it should show. `static/regions.js` applies it."""

from typing import Any

from .page_regions import Blocks, Frame


def patch(has: Frame, wanted: Frame) -> dict[str, Any]:
    """Also brings `has` up to date. From an empty frame, the patch is a snapshot."""
    regions = {
        name: _region(has.regions.get(name, {}), blocks)
        for name, blocks in wanted.regions.items()
        if not _same(has.regions.get(name), blocks)
    }
    marks = {name: marks for name, marks in wanted.marks.items() if has.marks.get(name) != marks}
    has.regions |= wanted.regions
    has.marks |= wanted.marks
    return {name: changes for name, changes in (("marks", marks), ("regions", regions)) if changes}


def _same(old: Blocks | None, new: Blocks) -> bool:
    return old is new or (old == new and list(old) == list(new))


def _region(old: Blocks, new: Blocks) -> dict[str, Any]:
    """The first `keep` blocks stay in place, and those named in `then` follow. `html` has the new and changed ones."""
    keep = next((place for place, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    changed = [[key, html] for key, html in new.items() if old.get(key) != html]
    return {"keep": keep, "then": list(new)[keep:], "html": changed}
