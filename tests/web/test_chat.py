"""The main job: chat, and watch the graph."""

import sqlite3
from contextlib import closing
from threading import Event

from playwright.sync_api import expect

from glassloop.config.agents import AGENTS
from tests.support.browser import choose, ended, node, press, send, shown
from tests.support.chat import KEY, Chat
from tests.support.server import call, calls, refuse, say


def test_the_highlight_follows_the_loop_on_both_sides_of_the_switch(site, page):
    for turns, (side, model_node) in enumerate([("From scratch", "agent"), ("create_agent", "model")], 1):
        choose(page, side)
        node(page, model_node, "idle")
        drawing = page.locator("iframe").content_frame.locator("svg").element_handle()
        thinking, answering = Event(), Event()
        asking = call("wait_for", {"file": model_node})
        asking.parts.insert(0, thinking)
        site.model.will(asking, say(f"Said by {model_node}", answering, ", at last"))

        send(page, f"Asked of {model_node}")
        node(page, model_node, "active")
        thinking.set()
        node(page, "tools", "active")
        (site.home / model_node).touch()
        shown(page, f"Said by {model_node}")  # before the reply is whole
        node(page, model_node, "active")
        node(page, "tools", "done")
        answering.set()
        ended(page, turns)

        node(page, "__end__", "done")
        assert drawing.evaluate("svg => svg.isConnected"), "the diagram was drawn again"
        expect(page.locator('[data-action="turn"]').last).to_contain_text(f"{side} · 3 steps")
    assert "Said by agent, at last" in str(site.model.requests[-1])


def test_steps_and_messages_show_each_call_with_its_result(site, page):
    site.model.will(calls(("add", {"a": 40, "b": 2}), ("fail", {"error": "ToolException"})), say("Forty-two"))
    send(page, "Add")
    ended(page)
    tools = page.locator(".gl-step").nth(1)
    for words in ("2 calls in parallel", "a=40, b=2", "→ 42", "Try Paris.", "error"):
        expect(tools).to_contain_text(words)
    expect(page.locator(".gl-step").first).to_contain_text("10 in, 5 out")
    choose(page, "Messages")
    expect(page.locator(".gl-message.answer").last).to_contain_text("answers failtool_call_id=c2_1status=error")
    choose(page, "Timeline")
    expect(page.locator(".gl-lane")).to_have_count(4)


def test_a_reload_neither_loses_nor_repeats_a_run_and_stop_keeps_its_text(site, page):
    site.model.will(say("Half an", Event()))
    send(page, "Talk")
    shown(page, "Half an")
    page.reload()
    shown(page, "Half an")
    press(page, "Stop")
    ended(page)
    shown(page, "This answer was cut off.")
    assert len(site.model.bodies) == 1
    send(page, "Again")
    shown(page, "Done.")


def test_a_second_tab_watches_and_its_message_is_not_lost(site, page):
    site.model.will(say("Working", finish := Event(), " and finished"))
    send(page, "First")
    shown(page, "Working")
    other = page.context.new_page()
    other.goto(page.url)
    shown(other, "Working")
    send(other, "Second")
    shown(other, "busy with another turn")
    expect(other.get_by_test_id("stChatInputTextArea")).to_have_value("Second")
    finish.set()
    shown(other, "Working and finished")


def test_text_stays_text(site, page):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    hostile = f"![x]({site.model.url}/pixel) <img src='{site.model.url}/img' onerror='window.ran=1'> $a$ </div>"
    site.model.will(call("echo", {"value": hostile}), say(f"{hostile}\n\n|a|\n|-|\n|1|\n\n```python\nx = 1\n```"))
    send(page, hostile)
    ended(page)
    expect(page.locator(".gl-prose td")).to_have_text("1")
    expect(page.locator(".gl-prose pre")).to_have_text("x = 1")
    expect(page.locator(".gl-prose")).to_contain_text("<img src=")
    assert page.locator(".gl img, .katex").count() == 0
    assert [url for url in fetched if not url.startswith(site.app.url)] == []


def test_a_failure_says_its_cure_and_retry_does_not_repeat_the_question(site, page):
    site.model.will(refuse(401, f"Incorrect key {KEY}"))
    send(page, "Once")
    shown(page, "Set OPENAI_API_KEY")
    node(page, "agent", "failed")
    assert KEY not in page.content()
    press(page, "Retry")
    shown(page, "Done.")
    assert site.model.requests[-1]["messages"][1:] == [{"role": "user", "content": "Once"}]


def test_a_bug_fails_loudly_with_its_traceback(site, page):
    site.model.will(call("fail", {"error": "KeyError"}))
    send(page, "Break")
    shown(page, "The node tools failed")
    node(page, "tools", "failed")
    ended(page)
    shown(page, "In fail, line")
    choose(page, "Whole traceback")
    shown(page, "Traceback (most recent call last)")


def test_source_shows_the_real_file_of_any_implementation(site, page):
    press(page, "More")
    choose(page, "Pregel")
    shown(page, AGENTS["pregel"].caption)
    press(page, "Source")
    expect(page.get_by_test_id("stCode")).to_have_text(AGENTS["pregel"].source)


def test_a_conversation_can_be_renamed_reopened_and_deleted(site, page):
    send(page, "To be renamed")
    ended(page)
    press(page, "This chat")
    page.get_by_label("Name", exact=True).fill("A *new* name")
    page.keyboard.press("Enter")
    listed = page.locator(".gl-chat", has_text="A *new* name")
    listed.wait_for()
    page.keyboard.press("Escape")
    press(page, "New chat")
    shown(page, "Watch an agent think")
    listed.click()
    ended(page)
    press(page, "This chat")
    choose(page, "I want to delete this chat")
    press(page, "Delete for good")
    expect(listed).to_have_count(0, timeout=30_000)


def test_a_long_conversation_survives_a_restart_and_loads_earlier_turns_on_request(home, serve, page):
    chat = Chat()
    for number in range(12):
        chat.ask(f"Question {number}.")
    page.goto(f"{serve().url}?c={chat.thread}")
    ended(page, 10)
    node(page, "agent")
    assert page.locator(".gl-question").all_inner_texts() == [f"Question {number}." for number in range(2, 12)]
    press(page, "Show earlier turns")
    ended(page, 12)
    page.locator('[data-action="turn"]').first.click()
    shown(page, "Turn 1, run by")


def test_coming_back_from_another_page_opens_the_same_conversation(site, page):
    send(page, "Remember me")
    ended(page)
    page.get_by_role("link", name="Learn").click()
    shown(page, "Start with one call")
    page.get_by_role("link", name="Chat").click()
    expect(page.locator(".gl-question")).to_have_text("Remember me")


def test_a_damaged_conversation_says_so_and_can_be_deleted(site, page):
    send(page, "To be damaged")
    ended(page)
    with closing(sqlite3.connect(site.home / "glassloop.db")) as database, database:
        database.execute("UPDATE events SET body = '{' WHERE body LIKE '%To be damaged%'")
    page.reload()
    shown(page, "record is damaged")
    choose(page, "I want to delete this chat")
    press(page, "Delete for good")
    shown(page, "Watch an agent think")
