"""A user's own graph in Chromium."""

import shutil

from playwright.sync_api import expect

from tests.support.browser import ended, node, press, send, shown
from tests.support.server import call, say


def test_from_a_breakpoint_and_a_wrong_answer_to_its_cause_and_a_fork_that_mends_it(serve, page, project, model):
    model.will(call("price", {"item": "tea"}), say("It is 5."), say("It is 9."))
    page.goto(serve("--graph", str(project)).url)
    press(page, "Context")
    page.get_by_label("prompt").fill("Be kind.")
    press(page, "Apply")
    shown(page, "Context (1 set)")
    page.keyboard.press("Escape")
    node(page, "tools").click()
    shown(page, "Breakpoint", exact=True).click()
    press(page, "Back to the chat")

    send(page, "Tea?")
    node(page, "tools", "paused")
    press(page, "Continue")
    shown(page, "It is 5.")
    assert model.requests[0]["messages"][0]["content"] == "Be kind."

    node(page, "think", "done")
    page.locator('[data-action="step"]').last.click()
    page.locator(".st-key-inspector").get_by_text("tea: 5").first.wait_for()
    shown(page, "Fork", exact=True).click()
    page.get_by_label("Result of").fill("tea: 9")
    page.get_by_label("Result of").blur()
    press(page, "Fork and run")
    shown(page, "It is 9.")
    assert (len(model.bodies), model.told()) == (3, ["tea: 9"])

    model.will(call("price", {"item": "bug"}))
    send(page, "And a bug?")
    press(page, "Continue")
    shown(page, "the call to price has no result")
    press(page, "Fork from before turn 2")
    page.get_by_text("the call to price has no result").wait_for(state="detached")
    shown(page, "It is 9.")


def test_a_form_runs_a_graph_without_messages_and_outlasts_a_bad_save(serve, page, project, home):
    source = shutil.copytree(project, home / "copy", ignore=shutil.ignore_patterns(".lang*")) / "src/agent/shapes.py"
    good = source.read_text()
    source.write_text("def (")
    page.goto(serve("--graph", "copy", "--graph-name", "poem").url)
    shown(page, "failed to load at src/agent/shapes.py, line 1")

    source.write_text(good)
    page.get_by_label("topic").fill("rain")
    page.locator(".st-key-input").get_by_role("button", name="Run").click()
    shown(page, "RAIN 0 / RAIN 1")

    source.write_text(good.replace("polish", "shine"))
    node(page, "verse:shine")
    shown(page, "RAIN 0 / RAIN 1")
    assert page.get_by_label("topic").input_value() == "rain"


def test_a_click_that_meets_the_look_for_saved_source_acts_once(serve, page, project, model):
    page.goto(serve("--graph", str(project)).url)
    node(page, "tools")
    # Streamlit sends a click on a timer of 0 ms. Stretching that lets the look always come in between.
    page.evaluate("() => { const set = setTimeout; window.setTimeout = (run, ms) => set(run, ms || 1200) }")
    node(page, "tools").click()
    press(page, "Back to the chat")
    model.will(say("Once."), say("Twice."))
    send(page, "Hello")
    ended(page)
    expect(page.locator(".gl-question")).to_have_count(1)
    expect(page.get_by_test_id("stChatInputTextArea")).to_be_empty()
    assert len(model.bodies) == 1
