import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from langchain_core.tools import ToolException

from glassloop.agent.tools import get_weather, weather

BERLIN = {"id": 2950159, "name": "Berlin", "latitude": 52.52437, "longitude": 13.41053, "country": "Germany"}
NOW = {"time": "2027-03-15T12:00", "interval": 900, "temperature_2m": 8.4, "weather_code": 61, "wind_speed_10m": 11.9}


class OpenMeteo(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.queries.append(dict(parse_qsl(url.query)))
        if self.server.replies[url.path] is None:
            self.rfile.read()  # Stay silent until the client gives up.
            return
        status, body = self.server.replies[url.path]
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json; charset=utf-8")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())


@pytest.fixture
def service(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), OpenMeteo) as server:
        server.queries = []
        server.replies = {"/v1/search": (200, {"results": [BERLIN]}), "/v1/forecast": (200, {"current": NOW})}
        monkeypatch.setattr(weather, "GEOCODING_URL", f"http://127.0.0.1:{server.server_port}/v1/search")
        monkeypatch.setattr(weather, "FORECAST_URL", f"http://127.0.0.1:{server.server_port}/v1/forecast")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_it_finds_the_place_then_reads_its_weather_and_gives_credit(service):
    assert get_weather.invoke("Berlin") == f"Berlin, Germany: 8.4 °C, rain, wind 11.9 km/h. {weather.CREDIT}"
    assert service.queries[1] == {
        "latitude": "52.52437",
        "longitude": "13.41053",
        "current": "temperature_2m,weather_code,wind_speed_10m",
    }


def test_a_name_stays_one_query_parameter(service):
    get_weather.invoke("São Paulo&count=9")
    assert service.queries[0] == {"name": "São Paulo&count=9", "count": "1"}


def test_a_place_may_have_no_country(service):
    service.replies["/v1/search"] = (200, {"results": [{"name": "Antarctica", "latitude": -78, "longitude": 16}]})
    assert get_weather.invoke("Antarctica").startswith("Antarctica: 8.4 °C")


def test_a_reply_with_no_results_key_means_an_unknown_place(service):
    service.replies["/v1/search"] = (200, {"generationtime_ms": 0.4})
    with pytest.raises(ToolException, match="No place is called 'Atlantis'"):
        get_weather.invoke("Atlantis")


def test_a_refusal_passes_on_the_reason(service):
    service.replies["/v1/forecast"] = (400, {"error": True, "reason": "Latitude must be in range"})
    with pytest.raises(ToolException, match="Latitude must be in range"):
        get_weather.invoke("Berlin")


@pytest.mark.parametrize("reply", [(429, {"error": True}), (503, "Busy"), (200, "<h1>Sign in to the Wi-Fi</h1>")])
def test_a_busy_or_blocked_service_is_a_fault_that_may_pass(service, reply):
    service.replies["/v1/search"] = reply
    with pytest.raises(ConnectionError, match=f"HTTP {reply[0]}"):
        get_weather.invoke("Berlin")


def test_a_silent_service_times_out(service, monkeypatch):
    monkeypatch.setattr(weather, "TIMEOUT", 0.2)
    service.replies["/v1/search"] = None
    with pytest.raises(TimeoutError, match="did not answer"):
        get_weather.invoke("Berlin")


def test_offline_it_says_so_and_invents_nothing(service):
    service.shutdown()
    service.server_close()
    with pytest.raises(ConnectionError, match="offline"):
        get_weather.invoke("Berlin")
