import shlex
from pathlib import Path

from playwright.sync_api import expect

from glassloop.cli import run
from tests.support.browser import at_rest, choose, ended, node, press, send, shown
from tests.support.server import call, say

GRAPHS = Path(__file__).with_name("graphs.py")
CASES = "input,expected,tools\nAdd,It is 5,add\n<b>Hi</b>,Hi,none\n"


def test_a_failed_case_opens_in_the_chat_and_is_forked(cases, evaluate, serve, page, server, chat):
    app = serve()
    page.goto(app.url)
    shown(page, "Watch an agent think")
    expect(page.get_by_role("link", name="Evaluations")).to_have_count(0)

    assert evaluate(cases(CASES)).status == 0
    server.will(call("add", {"a": 2, "b": 2}))
    assert evaluate(cases(CASES), "--concurrency=1").status == 1
    page.reload()
    page.get_by_role("link", name="Evaluations").click()
    shown(page, "1 of 2 cases passed")
    shown(page, "1 worse")
    expect(page.locator(".gl-case")).to_have_text(["Add", "<b>Hi</b>"])
    choose(page, "Changed")
    expect(page.locator(".gl-case")).to_have_text(["Add"])
    shown(page, 'The answer does not contain "It is 5".')

    expect(page.locator(".gl-two-answers :is(del, ins)")).to_have_text(["5", "4"])

    page.locator(".gl-case").click()
    expect(page.locator(".gl-opened-case")).to_contain_text('The answer contains "It is 5". It calls add and no other')
    expect(page.locator(".gl-opened-case")).to_contain_text("Why: expected: The answer does not contain")
    page.go_back()
    expect(page.locator(".gl-case")).to_have_text(["Add"])
    page.locator(".gl-case").click()
    node(page, "tools", "done").click()
    choose(page, "Fork")
    page.get_by_label("Result of").fill("5")
    server.will(say("Now it is 5."))
    press(page, "Fork and run")
    shown(page, "Now it is 5.")
    assert [conversation.title for conversation in chat.store.newest(9)] == ["Fork of Add"]

    page.get_by_role("link", name="Evaluations").click()
    shown(page, "1 of 2 cases passed")
    at_rest(page)
    press(page, "Delete")
    press(page, "Delete this run")
    shown(page, "2 of 2 cases passed")
    assert len(chat.store.database.read("SELECT id FROM conversations")) == 3  # the other run's cases, and the fork


def test_a_turn_is_added_to_cases_once_and_passes_as_it_is(cases, evaluate, serve, page, home, server, silence):
    page.goto(serve().url)
    send(page, "Add")
    ended(page)
    press(page, "This chat")
    choose(page, "Add to cases")
    press(page, "Add the row")
    shown(page, "Added.")
    press(page, "Add the row")
    shown(page, "The file has that row already.")
    assert (home / "cases.csv").read_text("utf-8-sig") == "input,expected,tools\nAdd,It is 5.,add\n"
    assert evaluate("cases.csv").status == 0

    page.get_by_role("link", name="Or run it here").click()
    server.will(say(silence))
    press(page, "Run the cases")
    expect(page.get_by_role("progressbar", name="Cases run")).to_be_visible()
    page.reload()
    press(page, "Stop")
    shown(page, "1 did not finish")
    press(page, "Run the failed cases again")
    shown(page, "1 of 1 case passed")
    page.locator(".gl-case").click()
    press(page, "Save as an offline test")
    expect(page.get_by_role("dialog")).to_contain_text("Which tools should run their own code?")


def test_a_graphs_cases_run_from_the_page_and_show_where_two_runs_part(cases, serve, page, home, monkeypatch):
    def run_on_the_page(name):
        page.get_by_label("Name of the run").fill(name)
        press(page, "Run the cases")

    cases("input,expected,__thread,context.user_id\nTea,ann,a,ann\nAnd?,before: Tea,a,\nHi,bo,,bo\n")
    app = serve("--graph", f"{GRAPHS}:remembering")
    page.goto(app.url + "evaluations")
    run_on_the_page("sound")
    shown(page, "3 of 3 cases passed")
    (home / "forget").touch()
    press(page, "New run")
    run_on_the_page("forgets")
    shown(page, "The change may be chance.")
    expect(page.locator(".gl-chart button")).to_have_count(2)
    choose(page, "Failed")
    expect(page.locator(".gl-case")).to_have_text(["And?"])
    page.locator('[data-action="compare"]').click()
    shown(page, "Turn 1 of 2")
    shown(page, "In the node remember, Baseline (sound) stored")
    press(page, "Back to the run")
    expect(page.locator(".gl-case")).to_have_text(["And?"])

    (home / "forget").unlink()
    press(page, "Run the failed cases again")
    shown(page, "2 of 2 cases passed")
    shown(page, "Not tested for chance.")

    page.goto(app.url)
    send(page, "Two\nlines")
    ended(page)
    send(page, "And?")
    ended(page, 2)
    press(page, "This chat")
    choose(page, "Add to cases")
    press(page, "Add the row")
    shown(page, "Say what the answer must contain")
    page.get_by_label("Text", exact=True).fill("message 3, before: Two")
    press(page, "Add the row")
    shown(page, "Added 2 rows.")
    monkeypatch.chdir(home.parent)
    assert run(shlex.split(page.locator(".gl-alert .gl-code").inner_text())[1:]) == 0
