"""The Runs page, and findings and marks in the chat. One app serves these tests, with runs that a service made."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from glassloop.log.events import StepFinished, StepStarted
from glassloop.store import open_database
from glassloop.store.conversations import Conversation, Store
from glassloop.store.marks import marks_of
from tests.support import shop_runs
from tests.support.browser import App, at_rest, choose, node, press, shown
from tests.support.chat import COMMAND, environment, until
from tests.support.server import ModelServer
from tests.support.shop_runs import add_run, events_of

RUNS = int(os.environ.get("RUNS", 100))
SERVICE = f"""
from graph import graph

for number in range({RUNS}):
    route = ["refund", "broken"] if number % 100 in (10, 40, 70) else ["sloppy"] if number == 5 else ["answer"]
    who = {{"thread_id": f"t{{number}}", "user_id": f"u{{number % 7}}"}}
    try:
        graph.invoke({{"route": route}}, {{"configurable": who, "metadata": {{"n": number}}}})
    except KeyError:
        pass
"""
GRAPH = Path(shop_runs.__file__).with_name("shop_graph.py").read_text()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    model, home = ModelServer(), tmp_path_factory.mktemp("runs") / "shop"
    home.mkdir()
    env = os.environ | environment(model, home)
    (home / "graph.py").write_text(GRAPH)
    (home / "main.py").write_text(SERVICE)
    app = App("--graph", "graph.py:graph", env=env, cwd=home)
    subprocess.run([COMMAND, "watch", "--", sys.executable, "main.py"], env=env, cwd=home, check=True)
    app.env, app.home, app.store = env, home, Store(open_database(home, ""))
    yield app
    app.kill()
    model.close()


def open_runs(page, service, query=""):
    page.goto(f"{service.url}runs{query}")
    page.locator(".gl-runs tbody tr").first.wait_for()
    node(page, "triage")


def expect_total(page, total):
    expect(page.locator(".gl-pager")).to_contain_text(f"of {total:,}")


def test_three_clicks_reach_the_step_that_failed(service, page):
    open_runs(page, service)
    expect_total(page, RUNS)
    failed = RUNS * 3 // 100
    expect(node(page, "broken").locator(".sign text")).to_have_text(f"{failed} failed")
    node(page, "unused", "unreached")
    assert str(RUNS - failed - 1) in page.locator("iframe").content_frame.locator(".count").all_text_contents()

    node(page, "broken").click()
    expect_total(page, failed)
    assert "node=broken" in page.url
    page.locator(".gl-open").first.click()
    expect(page.locator(".st-key-inspector h2")).to_have_text("broken")
    shown(page, "KeyError")

    for total in (failed, RUNS):
        page.go_back()
        expect_total(page, total)
    [pid] = {
        each.pid for each in psutil.net_connections() if each.laddr.port == service.port and each.status == "LISTEN"
    }
    assert not [each for each in psutil.Process(pid).memory_maps() if "pandas" in each.path]


def test_an_edge_a_failure_and_the_address_filter_the_table(service, page):
    open_runs(page, service, "?metadata=n%3D5")
    expect_total(page, 1)
    press(page, "Remove the filter metadata")
    expect_total(page, RUNS)
    page.locator("iframe").content_frame.locator('[data-edge-name="triage → refund"]').press("Enter")
    expect_total(page, RUNS * 3 // 100)
    open_runs(page, service, "?sort=user&order=up&page=2")
    expect(page.locator(".gl-pager")).to_contain_text("26 to 50")
    page.locator(".gl-group.failure").click()
    expect(page.locator(".gl-pager")).to_contain_text(f"1 to {RUNS * 3 // 100} ")
    page.locator(".gl-chart button:has(.failures)").first.click()
    expect(page.locator(".gl-chip")).to_contain_text(["since", "before", "failure"])
    page.goto(f"{service.url}runs?since=whenever")
    shown(page, "'whenever' is not an age")


def test_a_new_run_arrives_and_can_be_marked_and_kept(service, page):
    open_runs(page, service)
    add_run(service.store, "late", ["answer"], at=time.time(), question="<b>Late</b>")
    row = page.locator("tbody tr", has_text="<b>Late</b>")
    row.get_by_role("button", name="Mark as bad").click()
    row.get_by_role("button", name="Note").click()
    page.get_by_label("Why is it bad?").fill("Too curt")
    press(page, "Save the note")
    until(lambda: page.wait_for_timeout(20) or marks_of(service.store, "late")[0].note == "Too curt")
    expect(page.get_by_role("dialog")).to_have_count(0)
    service.store.delete("late")
    expect(row).to_have_count(0)

    for place in (1, 2):
        page.locator("tbody").get_by_role("checkbox").nth(place).click()
        shown(page, f"{place} conversation")
    press(page, "Add to cases")
    page.get_by_placeholder("What to check").fill("answer")
    press(page, "Add the rows")
    shown(page, "To run the file")
    assert "route" in (service.home / "cases.csv").read_text()
    page.keyboard.press("Escape")
    press(page, "Save as tests")
    press(page, "Save the tests")
    shown(page, "Saved 2 tests")
    assert len(list(service.home.glob("tests/recorded/test_*.py"))) in (1, 2)  # equal recordings are one test
    page.keyboard.press("Escape")
    choose(page, "Saved tests")
    expect(node(page, "refund", "unreached").locator(".sign text")).to_have_text("no test")
    node(page, "answer", "reached")


def test_a_finding_stands_on_its_step_and_node_until_it_is_muted(service, page):
    open_runs(page, service, "?finding=dropped_write")
    page.locator(".gl-open").click()
    expect(page.locator("[data-finding]")).to_contain_text("sloppy returned 'oops'")
    expect(page.locator(".gl-step .gl-finding")).to_contain_text("Dropped write")
    expect(node(page, "sloppy").locator(".finding")).to_be_visible()
    press(page, "Mute for this project")
    expect(page.locator(".gl-finding")).to_have_count(0)
    expect(node(page, "sloppy").locator(".finding")).to_be_hidden()
    at_rest(page)
    page.get_by_role("link", name="Runs").click()
    shown(page, "No run matches")
    press(page, "Unmute")
    expect_total(page, 1)


def test_a_badge_has_room_for_its_number(service, page):
    events = events_of(["answer"])
    steps = [each for each in events if isinstance(each, StepStarted | StepFinished)][:2]
    copies = [each.model_copy(update={"step": str(number)}) for number in range(1998) for each in steps]
    service.store.create(Conversation("long", "", origin="watched"), [[*events[:-1], *copies, events[-1]]])
    page.goto(f"{service.url}?c=long")
    badge = node(page, "triage").locator(".sign")
    expect(badge.locator("text")).to_have_text("\N{MULTIPLICATION SIGN}2000")
    assert badge.locator("text").bounding_box()["width"] < badge.locator("rect").bounding_box()["width"]
    service.store.delete("long")


def test_with_a_graph_the_pages_for_learners_step_back(service, page):
    add_run(service.store, "elsewhere", ["answer"], project="other", at=time.time(), question="Another project's")
    page.goto(service.url)
    page.locator(".gl-chats.watched").wait_for()
    expect(page.get_by_test_id("stSidebarNavLink")).to_have_text(
        [re.compile(name) for name in ("Chat", "Runs", "Compare")]
    )
    expect(page.get_by_text("Another project's")).to_have_count(0)
    press(page, "Clear")
    shown(page, "Another project's")
    service.store.delete("elsewhere")
    page.goto(f"{service.url}learn")
    shown(page, "Prebuilt or by hand?")


def test_the_map_shows_the_failed_cases_of_an_evaluation(service, page):
    cases = [(["answer"], "answer"), (["refund"], "refund"), (["refund", "answer"], "sorry")]
    rows = [json.dumps({"input": json.dumps({"route": route}), "expected": expected}) for route, expected in cases]
    (service.home / "cases.jsonl").write_text("\n".join(rows))
    command = [COMMAND, "eval", "cases.jsonl", "--graph", "graph.py:graph"]
    assert subprocess.run(command, env=service.env, cwd=service.home, check=False).returncode == 1
    page.goto(f"{service.url}evaluations")
    page.get_by_role("link", name="On the map").click()
    expect(node(page, "triage").locator(".sign text")).to_have_text("1 of 3")
    expect(node(page, "refund").locator(".sign text")).to_have_text("1 of 2")
    expect(page.locator("tbody tr", has_text="case failed")).to_contain_text(["sorry"])


def test_the_page_appears_with_the_first_watched_run(site, page):
    link, store = page.get_by_role("link", name="Runs"), Store(open_database(site.home, ""))
    at_rest(page)
    expect(link).to_have_count(0)
    add_run(store, "first", ["answer"])
    try:
        expect(link).to_be_visible()
    finally:
        store.delete("first")
