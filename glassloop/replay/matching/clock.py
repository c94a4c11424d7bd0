"""Finds dates and times in text, and tells whether two of them were both read from the clock.

That is how a timestamp or today's date is told apart from a date that matters, such as a deadline.
"""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

HOUR, DAY = 3600, 86_400
SLACK = 90  # seconds; a time may be cut to the minute, and read a little before it is used
ZONES = range(-12 * HOUR, 14 * HOUR + 1, HOUR // 4)  # seconds ahead of UTC

MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTH, _WEEKDAY = ("|".join(f"{name}|{name[:3]}" for name in names.split()) for names in (MONTHS, WEEKDAYS))
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"20\d\d"

DATE = (
    rf"(?<![\d.])(?:{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:20)?\d\d|{_YEAR}[01]\d[0-3]\d)(?!\d)"
    rf"|\b(?:(?:{_MONTH}) +{_DAY}(?:,? {_YEAR})?|(?:{_DAY}[ -](?:of )?)?(?:{_MONTH}),?[ -]{_YEAR}"
    rf"|{_DAY} (?:of )?(?:{_MONTH})|{_WEEKDAY}|{_YEAR})\b"
)
TIME = (
    r"(?:(?<![\d:])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?|(?<=\d{8}[T_-])\d{6})(?!\d)"
    r"(?: ?[AaPp][Mm]\b)?(?:Z| ?[+-]\d\d:?\d\d\b)?(?: (?:UTC|[A-Z]{2,3}T)\b)?"
)
EPOCH = r"(?<![\d.])[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?(?!\d)"  # since 1970, in seconds or in parts of one


@dataclass(frozen=True)
class RunPeriod:
    start: float  # seconds since 1970
    end: float

    def shows(self, kind: str, text: str, zone: int) -> bool:
        """Whether a clock in this zone showed that date, time or epoch at some moment of the period."""
        start, end = self.start - SLACK, self.end + SLACK
        if kind == "epoch":
            return start <= int(text[:10]) <= end
        if kind == "time":
            return (_second_of_day(text) - start - zone) % DAY <= end - start
        return any(_is_written(day, text) for day in _days(start + zone, end + zone))


def both_read_the_clock(kind: str, recorded: str, then: RunPeriod, today: str, now: RunPeriod) -> bool:
    """The recording does not say what its time zone was, and code may choose any."""
    here = {0, time.localtime().tm_gmtoff}
    if any(now.shows(kind, today, zone) for zone in here):
        earlier = RunPeriod(then.start - DAY, then.end)  # a prompt may have been made when its module was imported
        return any(earlier.shows(kind, recorded, zone) for zone in (ZONES[0], ZONES[-1]))
    summer_time = (-HOUR, 0, HOUR) if now.start - then.end > DAY else (0,)
    zones = (zone for zone in ZONES if now.shows(kind, today, zone))
    return any(then.shows(kind, recorded, zone + shift) for zone in zones for shift in summer_time)


def both_count_from_the_clock(kind: str, recorded: str, then: RunPeriod, today: str, now: RunPeriod) -> bool:
    """Whether a date or a time has moved on just as the clock has, as "in seven days" does."""
    least, most = now.start - then.end, now.end - then.start  # seconds between the two readings
    if kind == "epoch":
        return least - 1 <= int(today[:10]) - int(recorded[:10]) <= most + 1
    if kind == "time":  # one that has its seconds: a whole minute may as well be an hour of business
        moved = _second_of_day(today) - _second_of_day(recorded)
        to_the_second = all(re.match(r"\d+:\d\d:(?!00(?![.,]))", text) for text in (recorded, today))
        return to_the_second and (moved - least + 1) % DAY <= most - least + 2
    try:
        days = (date.fromisoformat(today) - date.fromisoformat(recorded)).days
    except ValueError:
        return False
    zones = {0, time.localtime().tm_gmtoff}
    return any(
        (now.start + zone) // DAY - (then.end + zone) // DAY
        <= days
        <= (now.end + zone) // DAY - (then.start + zone) // DAY
        for zone in zones
    )


def _days(start: float, end: float) -> Iterator[date]:
    first, last = (datetime.fromtimestamp(moment, UTC).date() for moment in (start, end))
    return (last - timedelta(days) for days in range(min((last - first).days + 1, 1000)))


def _is_written(day: date, text: str) -> bool:
    """In any order of day, month and year."""
    if text.isalpha():
        return WEEKDAYS.split()[day.weekday()].startswith(text)
    if text.isdigit():
        return text in (f"{day:%Y%m%d}", f"{day:%Y}")
    numbers = sorted(map(int, re.findall(r"\d+", text)))
    if month := re.search(_MONTH, text):
        in_month = MONTHS.split()[day.month - 1].startswith(month[0])
        return in_month and numbers in ([day.day], [day.year], [day.day, day.year])
    return any(numbers == sorted([day.day, day.month, year]) for year in (day.year, day.year % 100))


def _second_of_day(text: str) -> int:
    found = re.match(r"(\d\d?):?(\d\d)(?::?(\d\d))?(?:[.,]\d+)? ?([ap]m)?", text.lower())
    assert found
    hour = int(found[1]) % 12 + 12 * (found[4] == "pm") if found[4] else int(found[1])
    return hour * HOUR + int(found[2]) * 60 + int(found[3] or 0)
