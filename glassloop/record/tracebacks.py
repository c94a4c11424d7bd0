"""Tells the user's own code from that of libraries, and writes a traceback that opens there."""

import os
import sysconfig
import traceback
from pathlib import Path

OURS = f"{Path(__file__).parents[1]}{os.sep}"
NOT_THE_USERS = (sysconfig.get_path("stdlib"), OURS, "<")


def is_users(file: str) -> bool:
    return not (file.startswith(NOT_THE_USERS) or "site-packages" in file or "dist-packages" in file)


def traceback_of(error: BaseException) -> str:
    """The user's frames, then those of the library that the last of them called. With none of the user's, all."""
    report = traceback.TracebackException.from_exception(error)
    _shorten(report)
    return "".join(report.format())


def _shorten(report: traceback.TracebackException) -> None:
    frames = list(report.stack)
    if own := [place for place, frame in enumerate(frames) if is_users(frame.filename)]:
        below = [frame for frame in frames[own[-1] + 1 :] if not frame.filename.startswith(OURS)]
        report.stack[:] = [*(frames[place] for place in own), *below]
    for other in (report.__cause__, report.__context__, *(report.exceptions or ())):
        if other:
            _shorten(other)
