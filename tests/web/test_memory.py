import shutil
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import choose, ended, node, press, send


def test_the_memory_tab_comes_with_the_first_use_and_shows_the_steps_and_the_store(serve, page, home):
    shutil.copy(Path(__file__).parents[1] / "store/version_1/shop.py", home)
    page.goto(serve("--graph", "shop.py:graph").url)
    node(page, "order")
    expect(page.get_by_text("Memory", exact=True)).to_have_count(0)
    send(page, "tea")
    ended(page)
    choose(page, "Memory")
    entries = page.locator('[data-live="details"] summary')
    expect(entries).to_contain_text(["1 order writes the memory orders/tea", "2 pay searches", 'tea {"price":3}'])

    send(page, "<b>j")
    expect(entries).to_contain_text(["writes the memory orders/<b>j", "2 found", '<b>j {"price":4}', "tea"])
    page.get_by_role("searchbox", name="Search the memories").fill("TEA")
    expect(entries).to_have_count(2)
    expect(entries).to_contain_text(["2 pay searches", 'tea {"price":3}'])

    press(page, "New chat")
    expect(page.locator('[data-action="turn"]')).to_have_count(0)
    choose(page, "Memory")
    expect(entries).to_contain_text(['tea {"price":3}'])
