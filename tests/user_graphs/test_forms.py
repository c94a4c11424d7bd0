"""The forms for a graph's inputs, in Chromium."""

import pytest
from playwright.sync_api import expect

from glassloop.config.errors import UsageError
from glassloop.log.question import message_and_inputs, with_inputs
from glassloop.web.user_graph.fields import emptied, fields_of
from tests.support.browser import at_rest, ended, press, send, shown

GRAPHS = """
from typing import Annotated, Literal

from langgraph.graph import START, StateGraph, add_messages
from pydantic import BaseModel
from typing_extensions import TypedDict


class Trip(BaseModel):
    note: str | None = None
    days: int = 3
    pace: Literal["slow", "fast"] = "slow"
    city: str
    plan: str = ""


class Desk(TypedDict):
    messages: Annotated[list, add_messages]
    language: str


def plan(state: Trip):
    return {"plan": f"{state.days} days in {state.city}, noting {state.note}"}


def answer(state: Desk):
    return {"messages": [("ai", f"{state['messages'][-1].text} in [{state.get('language')}]")]}


trip = StateGraph(Trip).add_node(plan).add_edge(START, "plan").compile()
desk = StateGraph(Desk).add_node(answer).add_edge(START, "answer").compile()
"""


@pytest.fixture
def open_graph(serve, page, home):
    (home / "mine.py").write_text(GRAPHS)
    return lambda name: page.goto(serve("--graph", f"mine.py:{name}").url)


def test_a_form_marks_what_is_required_has_room_and_forgets_what_was_cleared(open_graph, page):
    open_graph("trip")
    run = page.locator(".st-key-input").get_by_role("button", name="Run")
    expect(page.get_by_label("days")).to_have_value("3")
    expect(page.get_by_text("(required)")).to_have_count(1)
    expect(page.locator(".st-key-input label").first).to_have_text("city (required)")
    expect(page.get_by_label("plan")).to_be_in_viewport(ratio=1)
    run.click()
    shown(page, "The graph needs a value for city.")
    for name, value in {"city": "Oslo", "note": "rain", "days": "7"}.items():
        page.get_by_label(name).fill(value)
    run.click()
    shown(page, "7 days in Oslo, noting rain")
    page.get_by_label("note").clear()
    page.get_by_label("days").clear()
    run.click()
    shown(page, "3 days in Oslo, noting None")

    press(page, "New chat")
    expect(page.get_by_label("city").last).to_have_value("")
    page.get_by_label("city").fill("Bergen")
    page.keyboard.press("Enter")
    shown(page, "3 days in Bergen")
    page.get_by_label("note").fill("not yet run")
    expect(page.locator(".gl-chat")).to_have_count(2)  # or the new row could move in under the click
    for city, note in (("Oslo", ""), ("Bergen", "not yet run")):
        page.locator(".gl-chat", has_text=city).click()
        expect(page.get_by_label("city").last).to_have_value(city)  # the old field stays for a moment, below the new
        expect(page.get_by_label("note").last).to_have_value(note)


def close_inputs(page):
    """And waits until it has closed, so that nothing takes the focus from the chat input."""
    at_rest(page)
    page.keyboard.press("Escape")
    expect(page.get_by_label("language")).to_be_hidden()
    at_rest(page)


def test_a_chats_other_inputs_go_with_each_message_until_they_are_cleared(open_graph, page):
    open_graph("desk")
    page.get_by_role("button", name="Inputs").first.click()
    page.get_by_label("language").fill("Welsh")
    press(page, "Apply")
    shown(page, "Inputs (1 set)")
    close_inputs(page)
    send(page, "Hello")
    shown(page, "Hello in [Welsh]")
    expect(page.locator(".gl-question")).to_have_text("Hello")
    ended(page)

    page.reload()
    press(page, "Inputs (1 set)")
    press(page, "Reset")
    expect(page.get_by_text("Inputs (1 set)")).to_have_count(0)
    close_inputs(page)
    send(page, "Again")
    shown(page, "Again in []")


def test_a_value_that_has_no_empty_form_cannot_be_cleared_silently():
    with pytest.raises(UsageError, match="already has a value for count"):
        emptied(fields_of({"properties": {"count": {"type": "integer"}}}), {"count": 2}, {})


@pytest.mark.parametrize(("message", "inputs"), [("Hi", {"a": 1}), ("Hi", {}), ('{"messages": 1', {})])
def test_a_message_and_its_inputs_come_apart_again(message, inputs):
    assert message_and_inputs(with_inputs(message, inputs)) == (message, inputs)
