"""The Learn and Tools pages, in Chromium."""

import pytest

from glassloop.config.agents import AGENTS
from glassloop.web.learn.ladder import LADDER
from tests.support.browser import node, press, shown
from tests.support.chat import Chat, runs_in, until
from tests.support.server import call, say

OFFLINE_TOOLS = [flag for name in ("calculator", "search_flights", "send_email") for flag in ("--tools", name)]
EMAIL = {"subject": "Lunch", "body": "At noon."}

# What the model replies, and what the chat must then show. Any other lesson gets "Done." for each of its prompts.
EFFECTS = {
    "guard": ([], "The guardrail blocked that message."),
    "moderation": ([say("It is confidential.")], "This answer was withheld by moderation."),
    "approve": ([call("send_email", {"to": "sam@example.com", **EMAIL})], "waits for you"),
    "check": ([call("send_email", {"to": "sam@example.org", **EMAIL})], "Only addresses at example.com"),
    "logging": ([call("calculator", {"expression": "1"})], "calculator: success in"),
    "flaky": ([], "Injected fault"),
    "cache": ([], "from the cache"),
    "summarize": ([], "folded"),
}


def test_every_implementation_and_recipe_has_a_lesson_that_says_when_to_use_it():
    lessons = [lesson for rung in LADDER for lesson in rung.lessons]
    assert {lesson.agent for lesson in lessons} == set(AGENTS)
    assert all(lesson.text.startswith("**Use ") and "def " in lesson.source for lesson in lessons)


@pytest.mark.parametrize("rung", LADDER, ids=lambda rung: rung.name)
def test_every_try_button_runs_its_lesson_in_the_chat(serve, page, server, rung):
    page.goto(serve(*OFFLINE_TOOLS).url)
    store = Chat().store
    for lesson in rung.lessons:
        replies, effect = EFFECTS.get(lesson.name, ([], "Done."))
        server.will(*replies)
        page.get_by_role("link", name="Learn").click()
        press(page, rung.need)
        if len(rung.lessons) > 1:
            press(page, lesson.title)
        page.get_by_role("heading", name=lesson.title).wait_for()
        shown(page, f"agent/{lesson.file}")
        shown(page, f"Sends “{lesson.prompts[0]}”")
        node(page, "__start__")
        press(page, "Try it in the chat")
        page.wait_for_url("**/?*c=*")
        for prompt in lesson.prompts[1:]:
            press(page, f"Next: {prompt}")
        shown(page, effect)
        node(page, "__start__", "done")

        conversation, turns = page.url.rpartition("c=")[2], len(lesson.prompts)
        until(lambda c=conversation, n=turns: (turn := store.last_turn(c)).number == n - 1 and not turn.running)
        turn = store.last_turn(conversation)
        assert (turn.setup.agent, turn.setup.middleware) == (lesson.agent, lesson.middleware)
        assert turn.question == lesson.prompts[-1]
        assert turn.pause or turn.answered


def test_the_tools_page_shows_both_kinds_of_schema_calls_a_tool_and_runs_the_lab(serve, page):
    page.goto(serve(*OFFLINE_TOOLS).url + "tools")
    shown(page, "def calculator(")
    shown(page, "Made from the signature and the docstring")
    press(page, "Call")
    shown(page, '"content": "7006652"')

    page.get_by_label("Arguments, as JSON").fill('{"expression": "![x](/leak) <b>bold</b>"}')
    press(page, "Call")
    assert "<b>bold</b>" in shown(page, '"status": "error"').inner_text()

    page.get_by_text("search_flights", exact=True).click()
    shown(page, "class FlightSearch(BaseModel)")
    shown(page, '"format": "date"')

    page.get_by_role("tab", name="Error lab").click()
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="True"))
    row.get_by_text("the bug is hidden").wait_for()
    row.get_by_text("KeyError('totl')").wait_for()


def test_a_bug_is_named_and_a_visitor_cannot_read_the_servers_own_source(serve, page):
    page.goto(serve("--trusted-network").url + "tools")
    page.get_by_text("fail", exact=True).click()
    shown(page, "Raise this error so many times")
    shown(page, "is not shown to visitors")
    assert "def fail" not in page.content()
    page.get_by_label("Arguments, as JSON").fill('{"error": "KeyError"}')
    press(page, "Call")
    shown(page, "The tool has a bug")


def test_a_double_click_makes_one_call_and_a_repeat_is_asked_about(serve, page, home):
    page.goto(serve().url + "tools")
    page.get_by_text("pay", exact=True).click()
    shown(page, "This tool has side effects")
    page.get_by_role("button", name="Call", exact=True).dblclick(delay=30)
    shown(page, '"status": "success"')
    press(page, "Call")
    shown(page, "This call already ran")
    assert len(runs_in(home)) == 1
    page.get_by_role("button", name="Run it again").dblclick(delay=30)
    page.get_by_text("This call already ran").wait_for(state="hidden")
    until(lambda: len(runs_in(home)) > 1)
    press(page, "Call")
    shown(page, "This call already ran")
    assert len(runs_in(home)) == 2
