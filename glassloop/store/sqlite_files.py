"""Opens SQLite files without harming a damaged one, and says what is wrong with a file that cannot be used."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .database import TAKEN_OVER, StoreError

ALWAYS_CHECKED = 10_000_000  # bytes; a larger file is checked only if something else has changed it
MOVE_IT = "It was left as it is. Restore it from a backup, or move it away to start afresh."
CURES = {
    "SQLITE_FULL": "Free some disk space, then try again.",
    "SQLITE_IOERR": "Check the disk and its free space, then try again.",
    "SQLITE_BUSY": "Close the other program that is writing to it, then try again.",
    "SQLITE_READONLY": "Make it writable, or set GLASSLOOP_HOME to another folder.",
    "SQLITE_CANTOPEN": "Check its permissions, or set GLASSLOOP_HOME to another folder.",
}


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=10, check_same_thread=False, isolation_level="IMMEDIATE")
    # A commit then survives a killed process without waiting for the disk. A power cut may lose the last few.
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA cache_size = -8000")  # in KB; the usual 2 MB does not hold a search among many runs
    return connection


def read_only(path: Path) -> closing[sqlite3.Connection]:
    """It changes nothing, where any other connection would fold the write-ahead log into the file as it closes."""
    if path.with_name(f"{path.name}-journal").exists():  # left by a kill while the file was made; to be rolled back
        mode = "mode=rw"
    else:  # where there is no log, `mode=ro` would leave an empty one behind
        mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True, timeout=10))


def check(path: Path) -> None:
    """Raises if the file is damaged. SQLite alone would write to it until it reached the damaged page."""
    if not path.exists():
        return
    if (size := path.stat().st_size) <= 1:  # SQLite takes one byte for none
        if (log := path.with_name(f"{path.name}-wal")).exists() and log.stat().st_size:
            raise StoreError(f"The database {path} is empty, but its log {log.name} is not. {MOVE_IT}")
        lost = "If it should have held something, stop Glassloop and restore it from a backup."
        print(f"glassloop: {path} was an empty file, so it starts afresh. {lost}", file=sys.stderr)
    elif size < ALWAYS_CHECKED or not _known_sound(path):
        with read_only(path) as connection:
            [(verdict,)] = connection.execute("PRAGMA quick_check(1)")
        if verdict != "ok":
            raise StoreError(f"The database {path} is damaged: its disk image is malformed. {MOVE_IT}")
        note_sound(path)


def note_sound(path: Path) -> None:
    _note(path).write_text(_stamp(path))


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.IntegrityError as error:
        raise StoreError(TAKEN_OVER) from error
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        cure = next((cure for code, cure in CURES.items() if name.startswith(code)), MOVE_IT)
        state = "is damaged" if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) else "cannot be used"
        raise StoreError(f"The database {path} {state}: {error}. {cure}") from error
    except OSError as error:
        cure = "Check its permissions and free space, or set GLASSLOOP_HOME to another folder."
        raise StoreError(f"The folder {path.parent} cannot be written: {error.strerror}. {cure}") from error


def _known_sound(path: Path) -> bool:
    return _note(path).exists() and _note(path).read_text(errors="replace") == _stamp(path)


def _note(path: Path) -> Path:
    return path.parent / "locks" / f"{path.stem}.checked"


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
