"""Flights from a small sample timetable. The arguments are described by a Pydantic model, not by the docstring."""

import csv
import datetime
from pathlib import Path

from langchain_core.tools import ToolException, tool
from pydantic import BaseModel, Field

TIMETABLE = Path(__file__).with_name("sample_timetable.csv")
AIRPORTS = {"London": "LHR", "Paris": "CDG", "Berlin": "BER", "Rome": "FCO", "New York": "JFK", "Tokyo": "HND"}


class FlightSearch(BaseModel):
    origin: str = Field(description="Departure city.")
    destination: str = Field(description="Arrival city.")
    date: datetime.date = Field(description="YYYY-MM-DD")


def find_city(place: str) -> str:
    for city, code in AIRPORTS.items():
        if place.partition(",")[0].strip().lower() in (city.lower(), code.lower()):
            return city
    raise ToolException(f"The sample timetable has no airport for {place!r}. It covers {', '.join(AIRPORTS)}.")


@tool(args_schema=FlightSearch)
def search_flights(origin: str, destination: str, date: datetime.date) -> str:
    """Find flights, to fly from one city to another on a date. Sample data."""
    origin, destination = find_city(origin), find_city(destination)
    flights = [
        f"{row['flight']} leaves at {row['departs']} and costs {row['euros']} euros."
        for row in csv.DictReader(TIMETABLE.read_text(encoding="utf-8").splitlines())
        if (row["origin"], row["destination"]) == (origin, destination) and str(date.isoweekday()) in row["weekdays"]
    ]
    heading = f"Sample data, not real flights. {origin} to {destination} on {date}:"
    return "\n".join([heading, *(flights or ["No flights."])])
