import time
import uuid
from datetime import UTC, datetime, timedelta, timezone

import pytest

from glassloop.config.errors import UsageError
from glassloop.replay.matching.clock import Period
from glassloop.replay.matching.ignoring import Ignoring, patterns_of

THEN, NOW = datetime(2026, 3, 2, 9, 41, 7, 120_000, UTC), datetime(2027, 11, 19, 22, 3, 58, 340_000, UTC)
ORDER, OTHER_ORDER = "0b0a7a52-6d2e-4a0c-9f3e-0c6f1f6f7a11", "f6d1c7e4-1b0f-4c59-8a55-3d1a9be2c0d4"


def ignored_in(old, new, *patterns, then=THEN, now=NOW):
    """What had to be ignored for the two to agree. None if they differ all the same."""
    periods = [Period(moment.timestamp() - 1, moment.timestamp() + 1) for moment in (then, now)]
    ignoring = Ignoring(periods[0], lambda: periods[1], lambda: f"{ORDER} {OTHER_ORDER}", patterns_of(patterns))
    first, second = ignoring.without(old, new, found := [])
    return {each.what for each in found} if first == second else None


DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%B %d, %Y", "%a %b %d, %Y", "%A, %d %B %Y", "%B %Y"]
TIMES = ["%H:%M", "%I:%M %p", "%H:%M:%S.%f"]
BOTH = ["%Y-%m-%dT%H:%M:%S.%f%z", "%Y-%m-%d %H:%M:%S", "%a %b %d %H:%M:%S %Y", "%Y%m%d_%H%M%S", "%d %b %Y %H:%M UTC"]


@pytest.mark.parametrize("hours", [0, -8, 5.5, 13])
@pytest.mark.parametrize("form", [*DATES, *TIMES, *BOTH])
def test_the_clock_is_ignored_in_any_form_and_zone(form, hours):
    old, new = (f"It is {each.astimezone(timezone(timedelta(hours=hours))):{form}}." for each in (THEN, NOW))
    expected = (
        {"today's date"} if form in DATES else {"a timestamp"} if form in TIMES else {"today's date", "a timestamp"}
    )
    assert ignored_in(old, new) == expected


def test_a_recording_from_another_zone_replays_here():
    old = THEN.astimezone(timezone(timedelta(hours=-10)))
    assert ignored_in(old.isoformat(), NOW.astimezone().isoformat()) == {"today's date", "a timestamp"}


@pytest.mark.parametrize("unit", [lambda at: at, int, lambda at: int(at * 1000), lambda at: f"at {at}"])
def test_seconds_since_1970_are_ignored(unit):
    assert ignored_in({"at": unit(THEN.timestamp())}, {"at": unit(NOW.timestamp())}) == {"a timestamp"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Due on 2026-04-01.", "Due on 2026-04-02."),
        ("Due on 2026-04-01.", "Due on 2027-11-19."),
        ("Due on 2026-03-02.", "Due on 2026-03-03."),
        ("Closed on Friday.", "Closed on Saturday."),
        ("We open at 09:00.", "We open at 10:00."),
        ("Refund 500.", "Refund 5."),
        ("Refund 1500000000.", "Refund 1500000001."),
        ("Account 12345678.", "Account 87654321."),
        ("Invoice AB123456.", "Invoice AB123457."),
        ("Paint it #ff0000.", "Paint it #00ff00."),
        ("A decade.", "A facade."),
        (f"Cancel {ORDER}.", f"Cancel {OTHER_ORDER}."),
        ({"amount": 500}, {"amount": 5}),
    ],
)
def test_a_date_an_amount_or_an_id_that_matters_is_a_difference(old, new):
    assert ignored_in(old, new) is None


def test_a_deadline_that_moves_from_today_to_tomorrow_is_a_difference(monkeypatch):
    monkeypatch.setattr(time, "localtime", lambda: time.gmtime())
    assert (
        ignored_in("Due on 2027-11-19.", "Due on 2027-11-20.", then=NOW.replace(hour=12), now=NOW.replace(hour=12))
        is None
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ORDER, "7c9e6679-7425-40de-944b-e07fc1f90ae7"),
        (f"run-{uuid.UUID(ORDER).hex}", "run-7c9e66797425a0de944be07fc1f90ae7"),
        ("ticket 3fa85f64", "ticket 90417733"),
        ("call_Ab3dEf6hIj9kLm2nOp5qRs8t", "call_Zy1xWv4uTs7rQp0oNm3lKj6i"),
        ("<Db at 0x7f3a1c002e50>", "<Db at 0x7f3a1c0031d0>"),
        ({ORDER: "open"}, {"7c9e6679-7425-40de-944b-e07fc1f90ae7": "open"}),
    ],
)
def test_a_generated_id_is_ignored(old, new):
    assert ignored_in(old, new) == {"a generated id"}


def test_a_pattern_ignores_text_or_a_field():
    assert ignored_in("Took 12 ms. Done.", "Done.", r"Took \d+ ms\. ") == {r"what matches Took \d+ ms\. "}
    assert ignored_in({"seed": 1, "n": 2}, {"seed": [7], "n": 2}, "seed") == {"the field seed"}
    assert ignored_in("Took 12 ms. Done.", "Took 9 ms. Failed.", r"\d+ ms") is None
    with pytest.raises(UsageError, match=r"--ignore '\(' is not a regular expression"):
        patterns_of(["("])
