import time
from datetime import date

import pytest
from playwright.sync_api import expect

from glassloop.web.chat.chat_list import heading_of
from tests.store.test_listing import run_of
from tests.support.browser import choose, pick, press, shown
from tests.support.chat import Chat

DAY = 86_400


@pytest.mark.parametrize(
    ("day", "heading"),
    [(31, "Today"), (30, "Yesterday"), (24, "Previous 7 days"), (23, "Previous 30 days"), (1, "Previous 30 days")],
)
def test_headings(day, heading):
    assert heading_of(date(2026, 3, day), date(2026, 3, 31)) == heading
    assert heading_of(date(2026, 2, 28), date(2026, 3, 31)) == "February 2026"


def test_chats_stay_in_sight_among_watched_runs_and_both_are_searched_filtered_and_deleted(serve, page):
    store = Chat().store
    run_of(store, "old", question="Plan a trip to <b>Oslo</b>", updated=time.time() - 3 * DAY)
    run_of(store, "new", question="Add two numbers")
    for number in range(40):
        about = {"project": "shop" if number else "desk", "outcome": "answered" if number else "failed"}
        run_of(store, f"run{number}", question=f'{{"order": {number}}}', origin="watched", **about)
    page.goto(serve().url)
    chats, runs = (page.get_by_role("navigation", name=name) for name in ("Conversations", "Watched runs"))

    expect(chats.locator("> *")).to_have_text(
        ["Today", "Add two numbers", "Previous 7 days", "Plan a trip to <b>Oslo</b>"]
    )
    expect(chats.get_by_text("Add two numbers")).to_be_in_viewport()
    expect(runs.locator(".gl-chat")).to_have_count(10)
    press(page, "Show older runs")
    expect(runs.locator(".gl-chat")).to_have_count(40)

    search = page.get_by_role("searchbox", name="Search")
    search.fill("osl")
    expect(page.locator(".gl-chat")).to_have_text(["Plan a trip to <b>Oslo</b>"])
    search.fill("nowhere")
    shown(page, "Nothing matches.")
    search.fill("")
    expect(chats).to_be_visible()

    press(page, "Filter")
    pick(page, "Project", "shop")
    expect(page.locator(".gl-chat")).to_have_count(39)
    choose(page, "I want to delete 39 watched runs")
    press(page, "Delete for good")
    expect(page.locator(".gl-chat")).to_contain_text(["Add two numbers", "Oslo", "order: 0failed"])
    expect(page.locator(".gl-chat")).to_have_count(3)
