import re

from playwright.sync_api import expect

from tests.support.browser import choose, node, press, send, shown
from tests.support.chat import KEY, runs_in, until
from tests.support.server import call, say


def test_compare_gives_a_verdict_that_outlives_a_reload_and_then_finds_one_word(serve, page, server, home):
    server.will(call("wait_for", {"file": "go"}), say("It came."))
    page.goto(serve().url + "compare")
    page.get_by_label("Question").fill("Wait for it")
    press(page, "Compare")
    node(page, "tools", "active", diagram=0), node(page, "tools", "active", diagram=1)
    (home / "go").touch()
    shown(page, "The same 2 requests, byte for byte.")
    page.reload()
    shown(page, "the model was called twice and a tool ran once")
    node(page, "agent", "done", diagram=0), node(page, "model", "done", diagram=1)
    assert (len(server.bodies), len(runs_in(home))) == (2, 1)

    prompt = page.get_by_label("System prompt")
    expect(prompt).to_have_value(re.compile("short"))  # Streamlit draws a text field empty, and then fills it
    prompt.fill(prompt.input_value().replace("short", "long"))
    press(page, "Compare")
    shown(page, "Request 1 differs in the system prompt.")
    expect(page.locator("del, ins")).to_have_text(["short", "long"])
    server.will(say("At length."))
    press(page, "Let it go on live")
    shown(page, "At length.")


def test_a_call_that_waits_for_approval_is_not_shown_as_running_on_another_side(serve, page, server, home):
    server.will(call("pay", {"to": "Bo"}), say("Bo is paid."))
    page.goto(serve("--agent", "create_agent", "--middleware", "approval").url + "compare")
    choose(page, "ToolNode")
    node(page, "tools", diagram=2)
    page.get_by_label("Question").fill("Pay Bo")
    press(page, "Compare")
    shown(page, "asks before it runs this")
    expect(page.locator(".gl-side-step.paused")).to_contain_text(["waits for you"] * 3)
    expect(page.locator(".gl-side-step.active")).to_have_count(0)
    assert runs_in(home) == []
    press(page, "Approve")
    shown(page, "The same 2 requests, byte for byte.")
    assert len(runs_in(home)) == 1


def test_a_fork_with_an_edited_result_is_compared_exported_and_imported(serve, page, server, home):
    server.will(call("pay", {"to": "Bo"}), say("Bo is paid."), say("It bounced."))
    page.goto(serve().url)
    send(page, "Pay Bo")
    shown(page, "3 steps")
    node(page, "tools", "done").click()
    shown(page, "Fork", exact=True).click()
    page.get_by_label("Result of").fill("card declined")
    press(page, "Fork and run")
    shown(page, "It bounced.")
    shown(page, "3 steps")
    assert (server.told(), len(runs_in(home))) == (["card declined"], 1)

    press(page, "This chat")
    with page.expect_download() as download:
        press(page, "Export as JSON")
    download.value.save_as(file := home / download.value.suggested_filename)
    assert file.name == "fork-of-pay-bo.json" and KEY not in file.read_text()
    page.keyboard.press("Escape")
    shown(page, "Compare them").click()
    shown(page, "Request 2 differs in a tool's result")
    shown(page, "result edited")

    page.goto(page.url.partition("compare")[0])
    shown(page, "Import", exact=True).click()
    upload = page.get_by_test_id("stSidebar").locator("input[type=file]")
    upload.set_input_files({"name": "cut.json", "mimeType": "application/json", "buffer": file.read_bytes()[:500]})
    shown(page, "is cut off")
    upload.set_input_files(file)
    page.wait_for_url(re.compile(r"\?c="))
    shown(page, "It bounced.")
    send(page, "And now?")
    shown(page, "Done.")
    assert server.told() == ["card declined"]


def test_the_labels_of_five_sides_can_be_read(serve, page):
    page.goto(serve().url + "compare")
    for sides, name in enumerate(("ToolNode", "Functional API", "Pregel"), 3):
        press(page, name)
        expect(page.locator("iframe")).to_have_count(sides)
    for side in range(5):
        until(lambda side=side: node(page, "tools", diagram=side).locator(".nodeLabel").bounding_box()["height"] >= 12)
