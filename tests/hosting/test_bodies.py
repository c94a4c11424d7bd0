"""A visitor never sees the bodies of the requests that the operator's graph sends."""

from pathlib import Path

import pytest

from tests.support.browser import ended, node, press, send, shown
from tests.support.service import Service

GRAPH = """
import pathlib, urllib.request
from langgraph.graph import START, MessagesState, StateGraph

def look_up(state):
    urllib.request.urlopen("{url}/staff", pathlib.Path("query.txt").read_bytes()).read()
    return {{"messages": [("ai", "Looked it up.")]}}

graph = StateGraph(MessagesState).add_node(look_up).add_edge(START, "look_up").compile()
"""


@pytest.fixture
def service(home):
    with Service() as server:
        server.replies["/staff"] = [b'{"salary": "private reply"}']
        (home / "staff.py").write_text(GRAPH.format(url=server.url))
        (home / "query.txt").write_text("private query")
        yield server


def test_not_in_the_inspector_an_export_or_a_difference(service, home, serve, page, capsys):
    page.goto(serve("--trusted-network", "--graph", "staff.py:graph").url)
    send(page, "Hello")
    ended(page)
    node(page, "look_up").click()
    shown(page, "Bodies are not shown on a shared server.")
    assert f"{service.url}/staff" in page.content() and "private" not in page.content()

    press(page, "This chat")
    for kind in ("JSON", "Markdown"):
        with page.expect_download() as download:
            press(page, f"Export as {kind}")
        exported = Path(download.value.path()).read_text()
        assert "Looked it up." in exported and "private" not in exported
    page.keyboard.press("Escape")

    (home / "query.txt").write_text("another private query")
    page.goto(page.url.replace("/?", "/compare?").replace("?c=", "?chat="))
    press(page, "Check again")
    shown(page, "/staff differs at body")
    assert "private" not in page.content()
