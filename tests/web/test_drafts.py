"""What was typed is kept, and is shown only under the thing that it was typed for."""

import pytest
from playwright.sync_api import expect

from glassloop.web.drafts import Draft
from glassloop.web.widgets import bound
from tests.support.browser import choose, ended, node, press, send, shown


@pytest.fixture
def state(monkeypatch):
    monkeypatch.setattr("streamlit.session_state", state := {})
    return state


def report(state, widget, value):
    state[widget["key"]] = value
    widget["on_change"]()


def test_a_late_report_from_a_replaced_widget_is_no_choice(state):
    choices = []
    old = bound("agent", "scratch", choices.append)
    new = bound("agent", "create_agent", choices.append)
    assert old["key"] != new["key"]
    report(state, old, "scratch")
    report(state, new, "pregel")
    assert choices == ["pregel"]
    assert bound("agent", "pregel", choices.append)["key"] == new["key"], "the user's own change replaces nothing"


def test_text_that_arrives_after_its_form_has_gone_is_kept_for_its_own_subject(state):
    in_a = Draft.of("fork", "a").field("question", "Hi")
    assert Draft.of("fork", "b").field("question", "Hi")["key"] != in_a["key"]
    report(state, in_a, "Typed in A")
    assert (Draft.of("fork", "a")["question"], Draft.of("fork", "b")["question"]) == ("Typed in A", "Hi")


def test_drafts_outlast_a_look_at_something_else(site, page):
    send(page, "Keep my drafts")
    ended(page)
    press(page, "Edit message")
    typed = {"Your message": "An edit", "Edit the request": "{}", "The question": "Another question"}
    page.get_by_label("Your message").fill(typed["Your message"])
    node(page, "agent", "done").click()
    for tab, label in [("Resend", "Edit the request"), ("Fork", "The question")]:
        choose(page, tab)
        page.get_by_label(label).fill(typed[label])
    for tab, label in [("Resend", "Edit the request"), ("Fork", "The question")]:
        choose(page, tab)
        expect(page.get_by_label(label)).to_have_value(typed[label])
    press(page, "Back to the chat")
    expect(page.get_by_label("Your message")).to_have_value(typed["Your message"])

    page.get_by_test_id("stChatInputTextArea").fill("Half a thought")
    page.get_by_role("link", name="Learn").click()
    shown(page, "Start with one call")
    page.get_by_role("link", name="Chat").click()
    expect(page.get_by_test_id("stChatInputTextArea")).to_have_value("Half a thought")
