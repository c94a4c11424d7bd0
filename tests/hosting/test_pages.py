"""The hosted app in Chromium."""

import re
import threading
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.hosting.deployment import nginx, provider
from tests.support.browser import free_port, is_admitted, keep_sockets, node, press, send, shown, ticket_of
from tests.support.chat import KEY, Chat
from tests.support.server import call, say

ADA, BOB, EVE = "ada@example.edu", "bob@example.edu", "eve@elsewhere.example"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:authlib")  # from the provider
BEYOND_LOOPBACK = re.compile(r"^https?://(?!(127\.0\.0\.1|localhost)[:/])")


@pytest.fixture
def visitor(browser):
    """Gives a page in a browser profile of its own."""
    contexts = []

    def new(**options):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 720}, **options))
        contexts[-1].set_default_timeout(45_000)
        contexts[-1].route(BEYOND_LOOPBACK, lambda route: route.abort())  # the provider's page has a style sheet
        return contexts[-1].new_page()

    yield new
    for context in contexts:
        context.close()


def sign_in(page, url, address):
    keep_sockets(page)
    page.goto(url)
    press(page, "Sign in")
    page.get_by_placeholder("sub").fill(address)
    press(page, "Authorize")
    return page


def test_people_sign_in_and_see_only_their_own(home, server, serve, visitor):
    with provider(home, "http://127.0.0.1:{port}/", verified=[ADA, BOB, EVE]):
        app = serve("--allow", "example.edu", "--max-turns-per-minute", "1")
        stranger = visitor()
        stranger.goto(app.url + "tools")  # the first request that the process gets
        shown(stranger, "Sign in", exact=True)
        assert stranger.get_by_role("link", name="Compare").count() == 0

        server.will(say("Ada's answer."))
        ada = sign_in(visitor(), app.url, ADA)
        send(ada, "Ada's question")
        shown(ada, "Ada's answer.")
        shown(ada, f"Signed in as {ADA}")
        send(ada, "One too many")
        shown(ada, "limit here of 1 turn a minute")
        expect(ada.get_by_test_id("stChatInputTextArea")).to_have_value("One too many")
        shown(ada, "Model", exact=True).click()
        shown(ada, "This server runs openai:scripted")
        assert ada.get_by_label("Base URL").count() == 0
        assert KEY not in ada.content()

        bob = sign_in(visitor(), app.url, BOB)
        shown(bob, f"Signed in as {BOB}")
        bob.goto(ada.url)
        shown(bob, f"Signed in as {BOB}")
        send(bob, "Bob's question")
        shown(bob, "Done.")
        assert "Ada's" not in bob.content()
        assert b"Ada's" not in server.bodies[-1]
        bob.goto(app.url + "runs")
        expect(bob.locator(".gl-open")).to_have_text(["Bob's question"])
        expect(bob.locator(".gl-chart b").first).to_have_text("1")
        expect(node(bob, "agent")).to_have_attribute("aria-label", re.compile("ran 1 time,"))

        ada.reload()
        ticket = ticket_of(ada)
        assert not is_admitted(bob, app.url, ticket)
        assert not is_admitted(stranger, app.url, ticket)
        assert is_admitted(ada, app.url, ticket)

        shown(sign_in(stranger, app.url, EVE), f"{EVE} is not on this Glassloop's list")
        shown(sign_in(visitor(), app.url, "unverified@example.edu"), "has not verified")

        press(ada, "Sign out")
        press(ada, "End session")
        shown(ada, "Sign in", exact=True)


def test_behind_nginx_a_person_goes_on_when_their_copy_is_killed(postgres_url, home, server, serve, visitor):
    url = f"https://127.0.0.1:{(port := free_port())}/"
    with provider(home, url, verified=[ADA]):
        copies = [serve("--allow", ADA) for _ in range(2)]
        with nginx(home, port, [copy.port for copy in copies]):
            copies[1].kill()  # so that we know which one runs the turn
            server.will(call("pay", {"to": "Bob"}), say("Partly", threading.Event()), say("Bob was paid."))
            page = sign_in(visitor(ignore_https_errors=True), url, ADA)
            send(page, "Pay Bob")
            shown(page, "Partly")
            copies[1].start()
            copies[0].kill()

            shown(page, "stopped in the middle of this turn")
            send(page, "Did it work?")
            shown(page, "Bob was paid.")
            assert server.told() == ["paid Bob"]
            assert page.request.get(url + "_stcore/health").text() == "ok"


def test_a_proxy_in_front_of_a_copy_with_no_sign_in_gets_no_page(home, serve, visitor):
    app, page = serve(), visitor(ignore_https_errors=True)
    with nginx(home, port := free_port(), [app.port] * 2):
        page.goto(f"https://127.0.0.1:{port}/")
        shown(page, "Glassloop needs sign-in")
        assert page.get_by_test_id("stChatInputTextArea").count() == 0


@pytest.mark.parametrize(
    ("address", "headers", "flags", "admitted"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, [], True),
        ("::1", {"Host": "[::1]:8501"}, [], True),
        ("0.0.0.0", {"Host": "localhost:8501"}, [], False),
        (None, {"Host": "localhost:8501"}, [], False),
        ("127.0.0.1", {"Host": "glassloop.example.edu"}, [], False),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "X-Forwarded-For": "192.0.2.1"}, [], False),
        ("0.0.0.0", {"Host": "glassloop.example.edu"}, ["--trusted-network"], True),
    ],
)
def test_under_streamlit_run_the_page_keeps_the_same_rule(home, monkeypatch, address, headers, flags, admitted):
    """Nothing listens here: the page is only told its address."""
    workspace = Chat(*flags).workspace
    monkeypatch.setattr("streamlit.get_option", {"server.address": address}.get)
    monkeypatch.setattr("streamlit.context", SimpleNamespace(headers=headers))

    def script(workspace):
        import streamlit as st

        from glassloop.web.signin import admit

        admit(workspace)
        st.text("Welcome")

    page = AppTest.from_function(script, args=[workspace], default_timeout=60).run()
    assert not page.exception
    assert bool(page.text) == admitted
    assert any("--trusted-network" in html.proto.body for html in page.get("html")) != admitted
