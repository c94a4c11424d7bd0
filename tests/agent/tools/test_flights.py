from itertools import permutations

import pytest
from langchain_core.tools import ToolException
from pydantic import ValidationError

from glassloop.agent.tools import search_flights
from glassloop.agent.tools.flights import AIRPORTS

MONDAY, SUNDAY = "2027-03-15", "2027-03-21"


def search(origin="London", destination="Paris", date=MONDAY):
    return search_flights.invoke({"origin": origin, "destination": destination, "date": date})


def test_flights_are_labelled_as_sample_data():
    assert search().splitlines() == [
        "Sample data, not real flights. London to Paris on 2027-03-15:",
        "GL101 leaves at 12:00 and costs 71 euros.",
        "GL102 leaves at 15:25 and costs 166 euros.",
    ]


def test_a_weekday_flight_does_not_fly_on_sunday():
    assert "GL101" in search(date=SUNDAY)
    assert "GL102" not in search(date=SUNDAY)


@pytest.mark.parametrize("origin", ["london", " LHR ", "London, UK"])
def test_a_city_is_found_as_people_write_it(origin):
    assert search(origin) == search("London")


def test_every_pair_of_cities_has_a_flight():
    assert all("GL" in search(*pair) for pair in permutations(AIRPORTS, 2))


def test_a_route_with_no_flights_says_so():
    assert search("Paris", "Paris").endswith("No flights.")


def test_an_unknown_city_is_refused_with_the_known_ones():
    with pytest.raises(ToolException, match=r"'Lima'.*London, Paris"):
        search("Lima")


@pytest.mark.parametrize("date", ["tomorrow", "2027-02-30", "03/04/2027"])
def test_the_schema_refuses_a_date_that_is_not_iso(date):
    with pytest.raises(ValidationError, match="date"):
        search(date=date)
