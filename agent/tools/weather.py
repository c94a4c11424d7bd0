"""The weather from Open-Meteo: one request finds the place, and a second reads its weather."""

from typing import Any

from langchain_core.tools import ToolException, tool

GEOCODING_URL = "https://geocoding-api.open-meteo.com/v1/search"
FORECAST_URL = "https://api.open-meteo.com/v1/forecast"
CREDIT = "Weather data by https://open-meteo.com"
TIMEOUT = 10
WMO_CODES = {
    "clear": (0, 1),
    "partly cloudy": (2,),
    "overcast": (3,),
    "fog": (45, 48),
    "drizzle": (51, 53, 55),
    "freezing rain": (56, 57, 66, 67),
    "rain": (61, 63, 65, 80, 81, 82),
    "snow": (71, 73, 75, 77, 85, 86),
    "thunderstorm": (95, 96, 99),
}


def fetch(url: str, **params: str | float) -> Any:
    import httpx2

    try:
        reply = httpx2.get(url, params=params, timeout=TIMEOUT)
    except httpx2.TimeoutException as error:
        raise TimeoutError(f"Open-Meteo did not answer in {TIMEOUT} s.") from error
    except httpx2.RequestError as error:
        raise ConnectionError("Open-Meteo cannot be reached. This machine may be offline.") from error
    if reply.status_code == 400:
        raise ToolException(f"Open-Meteo refused the request: {reply.text[:200]}. Check the city's name.")
    if not reply.is_success or "json" not in reply.headers.get("content-type", ""):
        raise ConnectionError(f"Open-Meteo sent no weather (HTTP {reply.status_code}). It may be busy or blocked.")
    return reply.json()


@tool(parse_docstring=True)
def get_weather(city: str) -> str:
    """Get the weather in a city right now: temperature, rain and wind.

    Args:
        city: The city's name.
    """
    places = fetch(GEOCODING_URL, name=city, count=1).get("results")  # It is left out if nothing matches.
    if not places:
        raise ToolException(f"No place is called {city!r}. Check the spelling, and put a comma before a country.")
    place = places[0]
    now = fetch(
        FORECAST_URL,
        latitude=place["latitude"],
        longitude=place["longitude"],
        current="temperature_2m,weather_code,wind_speed_10m",
    )["current"]
    name = ", ".join(place[part] for part in ("name", "country") if part in place)
    sky = next((words for words, codes in WMO_CODES.items() if now["weather_code"] in codes), "sky unknown")
    return f"{name}: {now['temperature_2m']} °C, {sky}, wind {now['wind_speed_10m']} km/h. {CREDIT}"
