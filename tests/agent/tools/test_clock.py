from datetime import UTC, datetime

import pytest
from langchain_core.tools import ToolException

from glassloop.agent.tools import clock, current_time


@pytest.fixture(autouse=True)
def late_on_new_years_eve(monkeypatch):
    class Stopped(datetime):
        @classmethod
        def now(cls, tz):
            return datetime(2026, 12, 31, 23, 30, tzinfo=UTC).astimezone(tz)

    monkeypatch.setattr(clock, "datetime", Stopped)


@pytest.mark.parametrize(
    ("timezone", "time"),
    [
        ("Asia/Tokyo", "08:30 in Asia/Tokyo (Friday 2027-01-01)"),
        ("asia/kolkata", "05:00 in Asia/Kolkata (Friday 2027-01-01)"),
        (" new york ", "18:30 in America/New_York (Thursday 2026-12-31)"),
        ("UTC", "23:30 in UTC (Thursday 2026-12-31)"),
    ],
)
def test_a_zone_is_found_by_its_name_or_its_city(timezone, time):
    assert current_time.invoke({"timezone": timezone}) == time


def test_the_default_zone_is_utc():
    assert current_time.invoke({}) == "23:30 in UTC (Thursday 2026-12-31)"


# Etc/GMT+5 exists, but it is five hours behind GMT: the opposite of what people mean.
@pytest.mark.parametrize("timezone", ["", "Mars/Olympus", "Asia", "../UTC", "GMT+5", "GMT-5"])
def test_an_unknown_zone_is_refused_with_the_form_to_use(timezone):
    with pytest.raises(ToolException, match="Continent/City"):
        current_time.invoke({"timezone": timezone})
