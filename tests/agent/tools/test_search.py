"""The real `ddgs` client, with one engine that points at loopback."""

import json
import socket
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import ddgs
import pytest
from ddgs.engines import ENGINES
from ddgs.engines.duckduckgo import Duckduckgo
from langchain_core.tools import ToolException

from glassloop.agent.tools import web_search


class Engine(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.query = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["q"]
        if self.server.status is None:
            self.rfile.read()  # Stay silent until the client gives up.
            return
        hits = "".join(
            f'<div class="body"><h2>Title {n}</h2><a href="https://example.com/{n}">Text <b>{n}</b></a></div>'
            for n in range(self.server.hits)
        )
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(f"<html><body>{hits}</body></html>".encode())


@pytest.fixture(autouse=True)
def engine(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        server.status, server.hits = 200, 5
        monkeypatch.setitem(ENGINES, "text", {"duckduckgo": Duckduckgo})
        monkeypatch.setattr(Duckduckgo, "search_url", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_it_gives_three_hits_with_their_links(engine):
    hits = web_search.invoke("tea & café").split("\n\n")
    assert hits == [f"Title {n} (https://example.com/{n})\nText {n}" for n in range(3)]
    assert engine.query == ["tea & café"]


@pytest.mark.parametrize("status", [200, 403])
def test_no_hits_and_a_block_look_the_same(engine, status):
    engine.status, engine.hits = status, 0
    with pytest.raises(ToolException, match="found nothing, or was blocked"):
        web_search.invoke("tea")


@pytest.mark.parametrize("status", [200, 403])
def test_one_dead_engine_is_not_taken_for_no_network(engine, monkeypatch, status):
    engine.status, engine.hits = status, 0
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # and does not listen
        fields = {"name": "dead", "provider": "dead", "search_url": f"http://127.0.0.1:{ours.getsockname()[1]}/"}
        monkeypatch.setitem(ENGINES["text"], "dead", type("Dead", (Duckduckgo,), fields))
        with pytest.raises(ToolException, match="found nothing, or was blocked"):
            web_search.invoke("tea")


def test_a_page_that_an_engine_cannot_read_is_a_block(monkeypatch):
    monkeypatch.setattr(Duckduckgo, "extract_results", lambda self, page: json.loads(page))
    with pytest.raises(ToolException, match="found nothing, or was blocked"):
        web_search.invoke("tea")


def test_an_empty_query_is_refused():
    with pytest.raises(ToolException, match="query is empty"):
        web_search.invoke(" ")


def test_silent_engines_time_out(engine, monkeypatch):
    monkeypatch.setattr(ddgs, "DDGS", partial(ddgs.DDGS, timeout=1))
    engine.status = None
    with pytest.raises(TimeoutError, match="did not answer"):
        web_search.invoke("tea")


def test_offline_it_says_so_and_invents_nothing(engine):
    engine.shutdown()
    engine.server_close()
    with pytest.raises(ConnectionError, match="offline"):
        web_search.invoke("tea")
