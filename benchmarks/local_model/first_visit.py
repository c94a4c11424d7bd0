"""A newcomer's first visit, in Chromium: "Hello" and the four suggested questions, on both sides of the switch.

    python -m benchmarks.local_model.first_visit [--empty-cache]

It runs the default model with no key, and exits with 1 if any answer is wrong. With --empty-cache the first message
also downloads the model, into a folder that is deleted afterwards.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from glassloop.agent.prompt import EXAMPLES
from glassloop.agent.tools import BUILT_IN
from glassloop.store import open_database
from glassloop.store.conversations import Store
from tests.support.browser import App, at_rest, choose, ended, launch_chromium, press, send, shown

# The real six, in their order. Weather and search keep their descriptions, but reach no network.
TOOLS = """
from glassloop.agent.tools import BUILT_IN
globals().update(BUILT_IN)
for name in ("get_weather", "web_search"):
    BUILT_IN[name].func = lambda *args, **kwargs: "Nothing was found."
"""
# For each question: its calls, a pattern for what their results say, and one for what of that the answer repeats.
EXPECTED = {
    "Hello": ([], "", ""),
    EXAMPLES[0]: (["calculator"], "7006652", "7006652"),
    EXAMPLES[1]: (["current_time"] * 2, "(?=.*Asia/Tokyo)(?=.*Europe/London)", r"\d\d:\d\d"),
    EXAMPLES[2]: (["search_flights"], "London to Paris on 2027-03-15", r"GL\d+|\d\d:\d\d"),
    EXAMPLES[3]: (["send_email"], "sam@example.com is saved", ""),
}


def in_24_hours(text):
    return re.sub(r"(\d+)(:\d\d) ?([AP])M", lambda at: f"{int(at[1]) % 12 + 12 * (at[3] == 'P'):02}{at[2]}", text)


def is_right(turn):
    names, in_results, repeated = EXPECTED[turn.question]
    calls, answer = list(turn.tool_calls.values()), in_24_hours(turn.answer.replace(",", ""))
    results = " ".join(call.result for call in calls)
    return bool(
        [call.name for call in calls] == names
        and re.search(in_results, results)
        and all(fact.lstrip("0") in answer for fact in re.findall(repeated, results))
        and answer
        and "{" not in answer
    )


def visit(page, store):
    """Each question starts a chat of its own, by a click on its suggestion."""
    for side in ("From scratch", "create_agent"):
        for question in EXPECTED:
            press(page, "New chat")
            shown(page, "Watch an agent think")
            choose(page, side)
            at_rest(page)
            started = time.perf_counter()
            if question in EXAMPLES:
                page.locator(".gl-welcome").get_by_role("button", name=question).click()
            else:
                send(page, question)
            ended(page)
            turn = store.last_turn(store.newest(1)[0].id)
            verdict = "right" if turn.question == question and is_right(turn) else "WRONG"
            print(f"{verdict} {time.perf_counter() - started:5.1f} s  {turn.setup.agent}: {question}", flush=True)
            print(f"{'':15}{turn.answer!r}", flush=True)
            yield verdict == "right"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--empty-cache", action="store_true")
    empty = ("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE") if parser.parse_args().empty_cache else ()
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        env = {name: text for name, text in os.environ.items() if not re.match("GLASSLOOP_|OPENAI_|.*_API_KEY", name)}
        (tools := Path(home, "offline_tools.py")).write_text(TOOLS)
        named = [f"--tools={name}" for name in BUILT_IN]  # so that the page suggests their questions
        app = App("--tools", str(tools), *named, env=env | dict.fromkeys(("GLASSLOOP_HOME", *empty), home), cwd=home)
        try:
            page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(3_600_000)
            page.goto(app.url)
            verdicts = list(visit(page, Store(open_database(Path(home), ""))))
        finally:
            app.kill()
    print(f"{sum(verdicts)} of {len(verdicts)} right")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
