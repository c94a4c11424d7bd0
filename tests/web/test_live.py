"""A run is pushed to every tab that may see it, and to no one else."""

import os
import re
import subprocess
import sys
from threading import Event

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from glassloop.web.launch import APP
from tests.support.browser import (
    at_rest,
    ended,
    free_port,
    is_admitted,
    is_listening,
    keep_sockets,
    node,
    press,
    send,
    shown,
    ticket_of,
)
from tests.support.chat import COMMAND, PROBES, environment, until
from tests.support.server import call, say

A_MINUTE_PASSES = '''
import time
from types import SimpleNamespace

from langchain_core.tools import tool

from glassloop.web.live import tickets


@tool
def wait_a_minute() -> str:
    """Moves the clock of the tickets on."""
    tickets.time = SimpleNamespace(monotonic=lambda: time.monotonic() + 61)
    return "waited"
'''


def test_neither_a_message_nor_its_run_nor_stop_runs_the_page_again(site, page, silence):
    messages = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: messages.append(frame)))
    page.reload()
    node(page, "agent", "idle")
    at_rest(page)
    messages.clear()
    site.model.will(call("add", {"a": 1, "b": 2}), say("It is ", "three"), say("Half", silence))
    send(page, "Add")
    ended(page)
    expect(page).to_have_url(re.compile(r"\?c="))
    send(page, "Talk")
    shown(page, "Half")
    press(page, "Stop")
    ended(page, 2)
    page.locator(".gl-chat[aria-current]", has_text="Add").wait_for()
    received = [ForwardMsg.FromString(message) for message in messages if isinstance(message, bytes)]
    assert not [message for message in received if message.HasField("script_finished")]

    press(page, "New chat")
    expect(page).to_have_url(site.app.url)
    page.go_back()
    ended(page, 2)


def test_a_message_for_settings_that_no_longer_hold_comes_back_unsent(site, page):
    at_rest(page)
    page.evaluate("glassloop.composer.shown = 'what the page showed before'")
    send(page, "Too late")
    shown(page, "so it was not sent")
    expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("Too late")
    assert not site.model.bodies


def test_an_idle_tab_shows_the_runs_of_another_tab_and_of_another_process(site, page):
    send(page, "First")
    ended(page)
    other = page.context.new_page()
    other.goto(page.url)
    ended(other)
    site.model.will(say("Half", finish := Event(), " and the rest"))
    send(page, "Second")
    shown(other, "Half")
    node(other, "agent", "active")
    finish.set()
    ended(other, 2)

    site.model.will(call("wait_for", {"file": "asked"}), say("From the terminal"))
    ask = [COMMAND, "ask", "Third", "--thread", page.url.partition("c=")[2], "--tools", PROBES]
    with subprocess.Popen(ask, env=os.environ | environment(site.model, site.home), stdout=subprocess.DEVNULL):
        try:
            node(other, "tools", "active")
        finally:
            (site.home / "asked").touch()
    shown(other, "From the terminal")


def test_a_socket_that_drops_in_mid_answer_catches_up(site, page):
    keep_sockets(page)
    page.reload()
    site.model.will(say("One", dropped := Event(), " two", back := Event(), " three"))
    send(page, "Count")
    shown(page, "One", exact=True)
    page.evaluate("sockets.at(-1).close()")
    dropped.set()
    shown(page, "One two", exact=True)
    back.set()
    ended(page)
    expect(page.locator(".gl-prose")).to_have_text(["One two three"])
    expect(page.locator(".gl-question")).to_have_text(["Count"])
    assert page.evaluate("sockets.length") > 1


def test_a_ticket_is_refused_from_another_origin_and_for_another_conversation(site, page):
    keep_sockets(page)
    page.reload()
    ticket = ticket_of(page)
    assert is_admitted(page, site.app.url, ticket)
    assert not is_admitted(page, site.app.url, "0" * len(ticket))

    foreign = page.context.new_page()
    foreign.goto(f"{site.model.url}/models")  # the same host, but another port
    assert not is_admitted(foreign, site.app.url, ticket)

    send(page, "Hello")
    ended(page)
    page.get_by_role("button", name="New chat").click()
    shown(page, "Watch an agent think")
    assert not is_admitted(page, site.app.url, ticket)


def test_an_expired_ticket_is_refused_and_the_page_gets_a_new_one(home, server, serve, page):
    (home / "clock.py").write_text(A_MINUTE_PASSES)
    app = serve("--tools", "clock.py")
    keep_sockets(page)
    page.goto(app.url)
    ticket = ticket_of(page)
    server.will(call("wait_a_minute"), say("Late", dropped := Event(), " but whole"))
    send(page, "Wait")
    shown(page, "Late")
    assert not is_admitted(page, app.url, ticket)
    page.evaluate("sockets.at(-1).close()")
    dropped.set()
    shown(page, "Late but whole")


def test_streamlit_run_is_pushed_too(home, server, page):
    port = free_port()
    options = [f"--server.port={port}", "--server.headless=true", "--server.baseUrlPath=under/here"]
    with subprocess.Popen([sys.executable, "-m", "streamlit", "run", APP, *options], stdout=subprocess.DEVNULL) as app:
        try:
            until(lambda: is_listening(port))
            page.goto(f"http://127.0.0.1:{port}/under/here/")
            server.will(say("Half", finish := Event(), " and the rest"))
            send(page, "Hello")
            shown(page, "Half")
            node(page, "agent", "active")
            finish.set()
            ended(page)
        finally:
            app.kill()
