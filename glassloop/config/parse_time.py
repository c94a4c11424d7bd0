"""A time as people type it, in a flag or in a page's address."""

import re
import time
from datetime import datetime

SECONDS = {"h": 3600, "d": 86_400, "w": 7 * 86_400}
WHEN = "an age such as 12h, 30d or 4w, or a date such as 2026-01-31"


def moment(typed: str) -> float:
    """A date or time without a zone is local. Raises `ValueError` for anything else."""
    if age := re.fullmatch(r"(\d{1,5}) ?([hdw])", typed.strip().lower()):
        return max(1, time.time() - int(age[1]) * SECONDS[age[2]])
    try:
        return max(1, datetime.fromisoformat(typed.strip()).timestamp())
    except (ValueError, OverflowError):
        raise ValueError(f"{typed!r} is not {WHEN}") from None
