"""Our own parts pass an axe-core scan in both themes, and the main job works by keyboard."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import at_rest, choose, ended, node, send
from tests.support.server import calls, say


def serious(page):
    at_rest(page)
    found = Axe().run(page, context=".gl, iframe").response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_nothing_serious(site, page, theme):
    page.emulate_media(color_scheme=theme, reduced_motion="reduce")
    page.reload()
    node(page, "agent")
    site.model.will(calls(("add", {"a": 1, "b": 2}), ("nothing", {})), say("[It](http://example.com) is `3`"))
    send(page, "Add")
    ended(page)
    assert serious(page) == []
    page.locator(".gl-step").last.click()
    choose(page, "Messages")
    page.locator(".gl-message.answer").first.wait_for()
    assert serious(page) == []
    for path in ("compare", "learn", "tools"):
        page.goto(site.app.url + path)
        page.get_by_test_id("stMain").locator(".gl").filter(visible=True).first.wait_for()
        assert serious(page) == []


def test_steps_and_nodes_work_by_keyboard(site, page):
    send(page, "Hello")
    ended(page)
    step = page.locator(".gl-step")
    step.press("Enter")
    expect(step).to_have_attribute("aria-current", "true")
    expect(step).to_be_focused()
    node(page, "tools").press("b")
    expect(node(page, "tools")).to_have_attribute("data-breakpoint", "")
