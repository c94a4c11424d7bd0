"""Finds the exports in a folder, among whatever other files it has."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from glassloop.config.errors import UsageError

from .export.json_file import FORMAT

OTHER_PEOPLES = ("node_modules", "site-packages", "__pycache__")
LONGEST_SEARCH = 50_000_000  # bytes of a file


def exports_named(paths: Sequence[Path]) -> list[Path]:
    """The files, with each folder replaced by the exports in it. A folder with none would pass and prove nothing."""
    found = []
    for path in paths:
        if not (files := list(exports_in(path)) if path.is_dir() else [path]):
            raise UsageError(f"{path} has no recording. Save one with: glassloop export ID --test {path}")
        found += files
    return list(dict.fromkeys(found))


def exports_in(folder: Path) -> Iterator[Path]:
    """At any depth, in the order of their names. Hidden folders and installed packages are left out."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in OTHER_PEOPLES)
        paths = [Path(parent, name) for name in sorted(files) if not name.startswith(".")]
        yield from (path for path in paths if path.suffix.lower() == ".json" and is_export(path))


def is_export(path: Path) -> bool:
    """By the format's name, without parsing: a damaged or unreadable one must be reported, and not passed over."""
    try:
        with path.open("rb") as file:
            data = file.read(LONGEST_SEARCH)
    except OSError:
        return True
    return FORMAT.encode() in data.replace(b"\0", b"")  # UTF-16, as PowerShell redirects, has a NUL in each letter
