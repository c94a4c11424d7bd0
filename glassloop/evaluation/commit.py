"""The git commit that a folder's code is at."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Untracked files do not count, or the reports of one run would mark the next as changed.
STATUS = ("git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no")


@dataclass(frozen=True)
class Commit:
    id: str = ""  # empty outside a repository
    tree_changed: bool = False


def commit_of(folder: Path) -> Commit:
    try:
        status = subprocess.run(STATUS, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):  # git is not installed
        return Commit()
    if not (found := re.search(rb"^# branch\.oid ([0-9a-f]+)$", status, re.MULTILINE)):
        return Commit()
    return Commit(found[1].decode(), any(not line.startswith(b"#") for line in status.splitlines()))
