"""The time, anywhere."""

from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from langchain_core.tools import ToolException, tool


def find_zone(name: str) -> ZoneInfo:
    """Match a zone by its whole name or by its city, in any case."""
    wanted = "/" + name.strip().replace(" ", "_").lower()
    # Etc/GMT+5 is five hours behind GMT, the opposite of what people mean.
    zones = sorted(zone for zone in available_timezones() if not zone.startswith("Etc/GMT") or zone == name)
    matches = [zone for zone in zones if f"/{zone.lower()}".endswith(wanted)]
    if not matches:
        raise ToolException(f"There is no time zone {name!r}. Use an IANA name, in the form Continent/City.")
    return ZoneInfo(min(matches, key=lambda zone: zone.count("/")))


@tool(parse_docstring=True)
def current_time(timezone: str = "UTC") -> str:
    """Get the current time, or the date today.

    Args:
        timezone: IANA time zone name, or UTC if no place is named.
    """
    zone = find_zone(timezone)
    return f"{datetime.now(zone):%H:%M in {zone.key} (%A %Y-%m-%d)}"
