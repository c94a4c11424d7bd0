"""Inspecting, pausing and scrubbing a turn."""

import subprocess
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import at_rest, choose, ended, node, press, send, shown
from tests.support.chat import KEY
from tests.support.server import call, say


def inspect(page, step, tab):
    page.locator(".gl-step").nth(step).click()
    page.locator(".gl-step").nth(step).and_(page.locator("[aria-current]")).wait_for()
    at_rest(page)
    choose(page, tab)
    return page.locator(".st-key-inspector")


def test_the_request_is_the_bytes_that_the_server_got(site, page):
    site.model.will(call("echo", {"value": 'it\'s "é" },{" $(x)'}))
    send(page, f"My key is {KEY}")
    ended(page)
    inspector = inspect(page, 2, "Request")
    expect(inspector.locator(".gl-message.new")).to_have_count(2)  # the call and its result
    with page.expect_download() as download:
        press(page, "request.json")
    assert Path(download.value.path()).read_bytes() == site.model.bodies[1]
    choose(page, "curl")
    command = inspector.get_by_test_id("stCode").filter(has_text="curl -N").locator("code").text_content()
    subprocess.run(command, shell=True, check=True, capture_output=True, env={"OPENAI_API_KEY": "from-the-shell"})
    assert (site.model.bodies[2], site.model.keys[2]) == (site.model.bodies[1], "Bearer from-the-shell")
    assert KEY not in page.content()


def test_a_step_shows_its_repair_state_route_and_source(site, page):
    site.model.will(call("add", {"a": 1, "b": 2}, id=None))
    send(page, "Add")
    ended(page)
    inspector = inspect(page, 0, "Reply")
    expect(inspector).to_contain_text("the id was missing")
    for tab, words in [
        ("State", "1 item → 2 items"),
        ("Route", "The router should_continue returned toolsThat led to tools"),
        ("Source", "def call_model"),
    ]:
        choose(inspector, tab)
        expect(inspector).to_contain_text(words)
    expect(node(page, "agent")).to_have_attribute("data-chosen", "")


def test_a_ten_megabyte_result_is_cut_and_folded(site, page):
    site.model.will(call("echo", {"value": "0123456789", "times": 1_000_000}))
    send(page, "A lot")
    ended(page)
    expect(inspect(page, 1, "Calls")).to_contain_text("cut from 10,000,000 characters")
    assert len(page.content()) < 1_000_000


def test_a_breakpoint_holds_a_call_until_its_edit_is_valid(site, page):
    node(page, "tools").click()
    choose(page, "Breakpoint")
    expect(node(page, "tools")).to_have_attribute("data-breakpoint", "")
    site.model.will(call("add", {"a": 1, "b": 2}))
    send(page, "Add")
    node(page, "tools", "paused")
    choose(page, "Edit before it runs")
    page.get_by_label("Arguments of").fill('{"a": "one", "b": 2}')
    press(page, "Continue")
    shown(page, "is not of type 'integer'")
    assert site.runs == []
    page.get_by_label("Arguments of").fill('{"a": 40, "b": 2}')
    press(page, "Continue")
    ended(page)
    assert site.runs == [["add", {"a": 40, "b": 2}]]
    assert '"a": 40' in site.model.requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"]


def test_step_by_step_waits_before_each_node(site, page):
    press(page, "Full speed")
    choose(page, "Step by step")
    site.model.will(call("add", {"a": 1, "b": 2}))
    send(page, "Add")
    shown(page, "Paused before agent")
    assert site.model.bodies == []
    press(page, "Next step")
    shown(page, "Paused before tools")
    assert site.runs == []
    press(page, "Run to the end")
    ended(page)


def test_scrubbing_moves_the_diagram_the_chat_and_the_state(site, page):
    site.model.will(call("add", {"a": 1, "b": 2}), say("Three"))
    send(page, "Add")
    ended(page)
    choose(page, "Messages")
    choose(page, "Scrub")
    node(page, "agent", "idle")
    chat, state = page.locator(".st-key-transcript"), page.locator(".st-key-details .gl-message")
    expect(state).to_have_count(1)
    for name, mark in [("agent", "active"), ("agent", "done"), ("tools", "active")]:
        page.get_by_role("slider").press("ArrowRight")
        node(page, name, mark)
    expect(state).to_have_count(2)
    expect(chat).to_contain_text("a=1, b=2")
    expect(chat).not_to_contain_text("Three")
    page.get_by_role("slider").press("End")
    expect(chat).to_contain_text("Three")
    expect(state).to_have_count(4)


def test_the_diagram_downloads_as_mermaid_and_as_svg(site, page):
    press(page, "This chat")
    for form, start in [("Mermaid", "%%{init"), ("SVG", "<svg")]:
        with page.expect_download() as download:
            press(page, f"Diagram as {form}")
        saved = Path(download.value.path()).read_text()
        assert saved.startswith(start)
        assert "agent" in saved and "tools" in saved
