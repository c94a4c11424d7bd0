import time
import uuid
from datetime import UTC, datetime, timedelta, timezone

import pytest

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.log import events as e
from glassloop.log.turn import Turn
from glassloop.replay.matching.clock import RunPeriod
from glassloop.replay.matching.ids import GeneratedIds
from glassloop.replay.matching.ignoring import Ignoring, patterns_of
from glassloop.replay.recorded_turn import read_turns

THEN, NOW = datetime(2026, 3, 2, 9, 41, 7, 120_000, UTC), datetime(2027, 11, 19, 22, 3, 58, 340_000, UTC)
ORDER, OTHER_ORDER = "0b0a7a52-6d2e-4a0c-9f3e-0c6f1f6f7a11", "f6d1c7e4-1b0f-4c59-8a55-3d1a9be2c0d4"
ASKED_FOR, IN_THE_SOURCE = "5a2c91de-77b3-4f08-a6c4-e19d03b8f2a7", "c83f5b16-90ad-4e72-b1d5-7a46e2f09c3b"
SOURCE = f'PROJECT = "{IN_THE_SOURCE}"'
EVENTS = [
    e.TurnStarted(question=f"Where is this?\n{ASKED_FOR}", setup=AgentSetup(graph="shop")),
    e.StepStarted(step="1", node="open"),
    e.StepFinished(step="1", writes={"orders": [ORDER, OTHER_ORDER, ASKED_FOR]}),
    e.TurnResumed(answers={"which": ORDER}),
]
RECORDED = list(read_turns([Turn(0, EVENTS)]))


def ignored_in(old, new, *patterns, then=THEN, now=NOW):
    """What had to be ignored for the two to agree. None if they differ all the same."""
    periods = [RunPeriod(moment.timestamp() - 1, moment.timestamp() + 1) for moment in (then, now)]
    ignoring = Ignoring(periods[0], lambda: periods[1], GeneratedIds(RECORDED, lambda: SOURCE), patterns_of(patterns))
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
        (f"Cancel {ASKED_FOR}.", "Cancel 7c9e6679-7425-40de-944b-e07fc1f90ae7."),
        (f"In project {ORDER}.", f"In project {IN_THE_SOURCE}."),
        ({"amount": 500}, {"amount": 5}),
    ],
)
def test_a_date_an_amount_or_an_id_that_matters_is_a_difference(old, new):
    assert ignored_in(old, new) is None


@pytest.mark.parametrize("written", [datetime.isoformat, datetime.timestamp, lambda at: f"By {at.date()}."])
def test_a_time_that_is_counted_from_now_is_ignored_unless_the_count_changes(written):
    later = timedelta(days=7, minutes=5)
    assert ignored_in(written(THEN + later), written(NOW + later)) == {"a time counted from now"}
    assert ignored_in(written(THEN + later), written(NOW + 2 * later)) is None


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
