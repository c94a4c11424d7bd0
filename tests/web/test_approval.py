"""A call that needs approval runs only as the user decided."""

import pytest

from tests.support.browser import choose, ended, node, press, send, shown
from tests.support.chat import runs_in
from tests.support.server import call, calls

PAUSE = "HumanInTheLoopMiddleware.after_model"


@pytest.fixture
def waiting(site, page):
    choose(page, "Middleware")
    press(page, "Switch to create_agent")
    node(page, "model")
    choose(page, "approval")
    node(page, PAUSE, "idle")
    site.model.will(calls(("pay", {"to": "sam"}), ("add", {"a": 1, "b": 1})))
    send(page, "Pay Sam")
    node(page, PAUSE, "paused")
    shown(page, "Run pay?")
    assert site.runs == []
    return site


def paid(runs):
    return [args["to"] for name, args in runs if name == "pay"]


def test_approve_runs_it_once_even_on_a_double_click(waiting, page):
    page.get_by_role("button", name="Approve").dblclick()
    ended(page)
    assert paid(waiting.runs) == ["sam"]


def test_an_edit_runs_with_the_new_arguments_once_they_are_valid(waiting, page):
    page.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_label("Arguments, as JSON").fill('{"to": 5}')
    press(page, "Run with these")
    shown(page, "Wrong arguments for pay")
    page.get_by_label("Arguments, as JSON").fill('{"to": "kim"}')
    press(page, "Run with these")
    ended(page)
    assert paid(waiting.runs) == ["kim"]


def test_reject_tells_the_model_why_even_after_approval_is_switched_off(waiting, page):
    choose(page, "approval")
    press(page, "Reject")
    page.get_by_label("Reason, for the model").fill("Too dear")
    press(page, "Reject the call")
    ended(page)
    assert paid(waiting.runs) == []
    assert "Too dear" in str(waiting.model.told())


def test_a_waiting_call_survives_a_restart(home, server, serve, page):
    app = serve("--agent", "approve")
    page.goto(app.url)
    node(page, PAUSE)
    server.will(call("pay", {"to": "sam"}))
    send(page, "Pay Sam")
    shown(page, "Run pay?")
    url = page.url
    page.goto("about:blank")
    app.kill()
    app.start()
    page.goto(url)
    node(page, PAUSE, "paused")
    press(page, "Approve")
    ended(page)
    assert paid(runs_in(home)) == ["sam"]
