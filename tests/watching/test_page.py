"""Watched runs in Chromium."""

import subprocess
from threading import Event

from playwright.sync_api import expect

from tests.support.browser import choose, node, pick, press, shown
from tests.support.server import call, say

PROGRAM = """
    import sys
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import StateGraph
    from langgraph.types import interrupt
    from shop import asking, graph

    graph.invoke(asking("tea"))
    sys.stdin.readline()
    asks = StateGraph(dict).add_node("confirm", lambda state: interrupt("Sure?")).set_entry_point("confirm")
    asks.compile(InMemorySaver()).invoke({"order": 1}, {"configurable": {"thread_id": "1"}})
"""


def test_an_open_page_shows_a_watched_run_as_it_goes_and_follows_to_the_next(project, server, serve, page):
    page.goto(serve().url)
    node(page, "agent")
    asking = call("price", {"item": "tea"})
    asking.parts.insert(0, thinking := Event())
    server.will(asking, say(answering := Event(), "Tea costs 3."))
    project.write(PROGRAM)
    with project.start(stdin=subprocess.PIPE) as program:
        try:
            shown(page, "started a run: tea")
            press(page, "Follow new runs")
            node(page, "clerk", "active")
            node(page, "tools", "idle")
            expect(page.locator(".st-key-watched")).to_contain_text("main.py")
            expect(page.get_by_test_id("stChatInputTextArea")).to_have_count(0)
            thinking.set()
            node(page, "tools", "done")
            node(page, "clerk", "active")
            answering.set()
            shown(page, "Tea costs 3.")
        finally:
            thinking.set()
            answering.set()
            program.communicate(b"\n")

    node(page, "confirm", "paused")
    shown(page, "Only the watched program can answer it")
    expect(page.get_by_label("Your answer")).to_have_count(0)

    press(page, "New chat")
    page.get_by_test_id("stChatInputTextArea").wait_for()
    assert "follow" not in page.url


def test_a_watched_run_is_forked_with_one_of_several_graphs(project, server, serve, page):
    server.will(say("Tea costs 3."), say("Tea costs 4."))
    project.write("from shop import asking, graph\ngraph.invoke(asking('tea'))")
    project.write('{"graphs": {"first": "./shop.py:graph", "second": "./shop.py:graph"}}', "langgraph.json")
    assert project.watch().returncode == 0
    page.goto(serve("--graph", ".").url)
    page.locator(".gl-chats.watched .gl-chat").click()
    shown(page, "Tea costs 3.")
    expect(page.get_by_role("combobox", name="Graph")).to_have_count(0)
    node(page, "clerk", "done").click()
    choose(page, "curl")
    shown(page, "curl -N")
    expect(page.get_by_text("The built-in model's server is private")).to_have_count(0)  # it was never called
    choose(page, "Fork")
    pick(page, "Which of your graphs", "second")
    press(page, "Fork and run")
    shown(page, "Tea costs 4.")
    shown(page, "run by second")
