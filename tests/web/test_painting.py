"""The thread that paints a tab, with no browser."""

import json
import threading
from queue import SimpleQueue

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassloop.web.live import LastTurn, event_bursts, tickets
from glassloop.web.live.page_regions import Frame, Part, Screen
from glassloop.web.live.patches import patch
from glassloop.web.live.tab import Tab
from tests.support.server import say

HERE = {"host": "localhost:8501", "origin": "http://localhost:8501"}
ADA = {"_streamlit_user": "chunks-1", "_streamlit_user_1": "ada", "other": "1"}


@given(st.lists(st.dictionaries(st.sampled_from("abcde"), st.sampled_from("xyz"))))
def test_patches_rebuild_every_frame_and_send_only_what_changed(frames):
    has, keys, html = Frame(), [], {}
    for blocks in frames:
        if changes := patch(has, Frame({"region": blocks})).get("regions", {}).get("region"):
            assert all(html.get(key) != new for key, new in changes["html"])
            keys = keys[: changes["keep"]] + changes["then"]
            html = {key: (html | dict(changes["html"]))[key] for key in keys}
        assert list(html.items()) == list(blocks.items())


def test_a_stuck_browser_does_not_hold_up_a_run_and_then_gets_one_patch(chat, server):
    tab, conversation = Tab(chat.store), LastTurn(chat.runner, chat.thread)
    answer = Part(lambda: conversation.turn.answer if conversation.turn else "nothing yet", None)
    tab.shown, tab.conversation = Screen([conversation.catch_up], {"answer": answer}), chat.thread
    sent, unstuck, closed = SimpleQueue(), threading.Event(), threading.Event()
    painter = threading.Thread(target=tab.paint, args=[lambda message: (sent.put(message), unstuck.wait()), closed])
    painter.start()
    try:
        assert "nothing yet" in sent.get(timeout=60)
        server.will(say(*["word "] * 200))
        assert chat.ask().answered
    finally:
        unstuck.set()
    message = json.loads(sent.get(timeout=60))
    tab.close(closed)
    painter.join()
    assert message["regions"]["answer"]["html"] == [["", f"<div>{'word ' * 200}</div>"]]
    assert sent.empty()


def test_text_waits_until_the_run_is_quiet_and_a_token_alone_does_not_wait():
    events = event_bursts.Burst()
    assert events.time_left(moved=False, now=1) == 0
    assert events.time_left(moved=True, now=2) == pytest.approx(event_bursts.QUIET)
    assert events.time_left(moved=False, now=2 + event_bursts.QUIET / 2) == pytest.approx(event_bursts.QUIET / 2)
    assert events.time_left(moved=False, now=2 + event_bursts.QUIET) == 0


@pytest.mark.parametrize("is_urgent", [False, True])
def test_urgent_text_goes_with_the_diagram(is_urgent, chat, monkeypatch):
    monkeypatch.setattr(event_bursts, "QUIET", 3600)
    monkeypatch.setattr(event_bursts, "LONGEST", 3600)
    tab, sent, closed, step = Tab(chat.store), SimpleQueue(), threading.Event(), ["first"]
    regions, marks = {"answer": Part(lambda: step[0], None)}, {"diagram": Part(lambda: step[0], None)}
    tab.shown = Screen(regions=regions, marks=marks, is_urgent=lambda: is_urgent)
    painter = threading.Thread(target=tab.paint, args=[sent.put, closed])
    painter.start()
    try:
        sent.get(timeout=60)
        step[0] = "second"
        tab.wake.set()
        assert json.loads(sent.get(timeout=60)).keys() == ({"marks", "regions"} if is_urgent else {"marks"})
    finally:
        tab.close(closed)
        painter.join()


def test_text_still_shows_in_a_run_that_is_never_quiet():
    events, moments = event_bursts.Burst(), [1 + tick / 1000 for tick in range(1000)]
    painted = [now for now in moments if not events.time_left(moved=True, now=now)]
    assert len(painted) == pytest.approx(1 / event_bursts.LONGEST, abs=1)


def test_a_region_with_a_bug_leaves_the_others_working(caplog):
    screen = Screen(regions={"broken": Part(lambda: 1 / 0, None), "fine": Part(lambda: "text", None)})
    regions = screen.painted_regions()
    assert "a bug in Glassloop" in regions["broken"][""]
    assert regions["fine"] == {"": "<div>text</div>"}
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    ("headers", "cookies", "admitted"),
    [
        (HERE, ADA | {"other": "2"}, True),
        (HERE, ADA | {"_streamlit_user_1": "bob"}, False),
        (HERE, {}, False),
        (HERE | {"origin": "http://localhost:8502"}, ADA, False),
        (HERE | {"origin": "http://[localhost"}, ADA, False),
        (HERE | {"origin": "null"}, ADA, False),
        ({"host": HERE["host"]}, ADA, False),
        ({"host": "rebound.example:8501", "origin": "http://rebound.example:8501"}, ADA, False),
    ],
)
def test_a_ticket_holds_for_one_person_at_one_address(headers, cookies, admitted):
    ticket = tickets.issue(tab := Tab(store=None), HERE, ADA)
    assert tickets.admit(ticket, headers, cookies) is (tab if admitted else None)
