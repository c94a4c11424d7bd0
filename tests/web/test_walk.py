"""A seeded walk through the chat page. After each move, the page shows what the next request uses.

WALK_MOVES and WALK_SEED make it longer, or another walk.
"""

import itertools
import os
import random
import re
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

from playwright.sync_api import expect

from glassloop.agent.prompt import SYSTEM_PROMPT
from tests.support.browser import at_rest, pick, press
from tests.support.chat import KEY, runs_in
from tests.support.server import ModelServer, call, say

MOVES, SEED = int(os.environ.get("WALK_MOVES", "12")), int(os.environ.get("WALK_SEED", "1"))
EMAIL = "ada@example.com"
ANY = object()
# In one call, since each call to the browser costs as much as reading it all.
READ_THE_PAGE = """() => {
    const one = (selector) => document.querySelector(selector);
    const tick = (name) => one(`[class*="st-key-${name}"] input`).checked;
    const typed = (name) => one(`:is(input, textarea)[aria-label="${name}"]`).value;
    const settings = [
        one('.st-key-header [aria-checked="true"]').innerText, tick("middleware-pii"), typed("System prompt"),
        tick("middleware-approval"), tick("tool-add"), typed("Model"), typed("Base URL"),
    ];
    const texts = [".st-key-header", ".st-key-section-Model"].map((part) => one(part).textContent);
    return [settings, ...texts, one('[data-testid="stException"]')?.textContent];
}"""


@dataclass(frozen=True)
class Settings:
    agent: str
    pii: bool
    prompt: str
    approval: bool
    has_add: bool
    model: str
    url: str


class Walk:
    def __init__(self, page, url, home, servers, preset):
        self.page, self.url, self.home, self.servers, self.preset = page, url, home, servers, preset
        self.dice, self.numbers = random.Random(SEED), itertools.count()
        # What the person has chosen, and what the open chat must show. A move sets to ANY what it leaves to the page.
        self.chosen = self.wanted = Settings(
            "From scratch", False, SYSTEM_PROMPT, False, True, "scripted", servers[0].url
        )
        self.keys = {servers[0].url: KEY}
        self.with_own_settings = set()
        self.chat = None  # the first question of the open chat
        self.chats = []
        self.preset_visits = 0

    def click(self, element):
        """For what a second click does not undo."""
        element.dblclick() if self.dice.random() < 0.4 else element.click()

    def change(self, **changes):
        self.chosen, self.wanted = replace(self.chosen, **changes), replace(self.wanted, **changes)

    def field(self, name):
        return self.page.locator(f':is(input, textarea)[aria-label="{name}"]').first

    def open_sections(self):
        for title, inside in (("Model", "prompt"), ("Tools", "tool-add"), ("Middleware", "middleware-pii")):
            section = self.page.locator(f".st-key-section-{title}")
            if section.locator("details").first.get_attribute("open") is None:
                section.locator("summary").click()
            section.locator(f'[class*="st-key-{inside}"]').wait_for()

    # The moves

    def flip_the_switch(self):
        agent = self.dice.choice([name for name in ("From scratch", "create_agent") if name != self.wanted.agent])
        self.click(self.page.locator(".st-key-header").get_by_role("radio", name=agent))
        self.change(agent=agent)

    def pick_from_more(self):
        agent = self.dice.choice(["ToolNode", "Pregel"])
        press(self.page, "More")
        self.page.get_by_role("menuitem", name=agent, exact=True).click()
        self.change(agent=agent)

    def flip(self, name, setting):
        label = self.page.locator(f'[class*="st-key-{name}"] label').first
        if self.dice.random() < 0.3:
            label.dblclick()
            self.change(**{setting: getattr(self.wanted, setting)})
            if setting == "pii":  # the two clicks may come as one report, and then nothing is chosen
                self.chosen = replace(self.chosen, pii=ANY)
        else:
            label.click()
            self.change(**{setting: not getattr(self.wanted, setting)})

    def flip_approval(self):
        self.flip("middleware-approval", "approval")

    def flip_redaction(self):
        self.flip("middleware-pii", "pii")
        self.wanted = replace(self.wanted, agent=ANY)

    def flip_a_tool(self):
        self.flip("tool-add", "has_add")

    def type_a_prompt(self):
        """It is not confirmed: leaving the field is enough."""
        self.field("System prompt").fill(prompt := f"Be number {next(self.numbers)}.")
        self.change(prompt=prompt)

    def use_another_model(self):
        if self.dice.random() < 0.5:
            pick(self.page, "Provider", "LM Studio")
            self.page.locator('input[aria-label^="Pick from"]').first.wait_for()
            expect(self.field("Base URL")).to_have_value(self.preset.url)
            self.preset_visits += 1
        url, model = self.dice.choice(self.servers).url, f"model-{next(self.numbers)}"
        self.field("Base URL").fill(url)
        self.field("Model").fill(model)
        if self.dice.random() < 0.5:
            self.keys[url] = f"a-typed-key-{next(self.numbers):05}"
            self.field("Key").fill(self.keys[url])
        self.click(self.page.locator(".st-key-use-sidebar button"))
        self.change(model=model, url=url)

    def start_a_chat(self):
        self.click(self.page.locator(".st-key-new-chat button"))
        self.chat, self.wanted = None, replace(self.chosen, agent=ANY)

    def open_an_older_chat(self):
        """Sometimes by way of another, with no wait between the two clicks."""
        for chat in self.dice.choices(self.chats[-8:], k=self.dice.choice([1, 2])):
            self.click(self.page.locator(".gl-chat", has_text=chat))
            self.chat = chat
        self.wanted = replace(self.chosen, agent=ANY)
        if self.chat in self.with_own_settings:
            self.wanted = replace(self.wanted, pii=ANY, prompt=ANY)

    def go_back_to_a_chats_settings(self):
        self.open_an_older_chat()
        expect(self.page.locator(".gl-chat[aria-current]")).to_contain_text(self.chat)
        at_rest(self.page)
        if (button := self.page.get_by_role("button", name="Use the chat's settings")).count():
            self.click(button)
            self.with_own_settings.add(self.chat)
            self.wanted = replace(self.wanted, pii=ANY, prompt=ANY)

    def try_a_lesson(self):
        lesson, agent = self.dice.choice([("pii", "create_agent"), ("scratch", "From scratch")])
        self.page.goto(f"{self.url}learn?lesson={lesson}")
        press(self.page, "Try it in the chat")
        self.page.locator('[data-action="turn"]').wait_for()
        press(self.page, "This chat")
        self.chat = f"Lesson {next(self.numbers)}."
        self.field("Name").fill(self.chat)
        self.field("Name").press("Enter")
        self.page.locator(".gl-chat", has_text=self.chat).wait_for()
        self.page.keyboard.press("Escape")
        expect(self.field("Name")).to_have_count(0)
        self.chats.append(self.chat)
        self.with_own_settings.add(self.chat)
        self.wanted = replace(self.chosen, agent=agent, pii=lesson == "pii" or self.chosen.pii)
        self.open_sections()

    def reload(self):
        self.page.reload()
        self.open_sections()

    MOVES = (
        *(flip_the_switch, pick_from_more, flip_approval, flip_redaction, flip_a_tool, type_a_prompt),
        *(use_another_model, start_a_chat, open_an_older_chat, go_back_to_a_chats_settings, try_a_lesson, reload),
    )

    def moves(self):
        """Every kind comes once, so that even a short walk leaves none out. What is slow is rarer after that."""
        yield from self.dice.sample(self.MOVES, len(self.MOVES))
        while True:
            weights = {Walk.reload: 1, Walk.try_a_lesson: 1, Walk.flip_approval: 12 if self.wanted.approval else 3}
            yield from self.dice.choices(self.MOVES, [weights.get(move, 4) for move in self.MOVES])

    # The check

    def send(self):
        """At once, or after a pause in which the page gets ready to send by its own socket. Gives what was used."""
        number = next(self.numbers)
        question, paid_before = f"Question {number}. {EMAIL}", len(runs_in(self.home))
        box = self.page.get_by_test_id("stChatInputTextArea")
        box.fill(question)
        if self.dice.random() < 0.5:
            self.page.wait_for_function("glassloop.composer.seen === glassloop.composer.done")
        box.press("Enter")
        answer = self.page.locator(".st-key-transcript .gl-prose", has_text=f"Answer {number}.")
        approve = self.page.locator('[class*="st-key-card-"] button', has_text="Approve")
        answer.or_(approve).first.wait_for()
        if was_asked := bool(approve.count()):
            assert len(runs_in(self.home)) == paid_before
            self.click(approve)
        self.page.locator(f'.gl-stack:has-text("Answer {number}.") + .gl-stack .gl-footer').wait_for()
        assert runs_in(self.home)[paid_before:] == [["pay", {"to": str(number)}]]
        if not self.chat:
            self.chats.append(chat := f"Question {number}.")
            self.chat = chat

        [server] = [server for server in self.servers if server.bodies]
        request, _ = server.requests
        assert server.keys[-1] == f"Bearer {self.keys.get(server.url, 'none')}"
        server.bodies.clear()
        return Settings(
            agent=re.split(r" [+·] ", self.page.locator('[data-action="turn"]').last.inner_text())[0],
            pii=EMAIL not in request["messages"][-1]["content"],
            prompt=request["messages"][0]["content"],
            approval=was_asked,
            has_add="add" in [tool["function"]["name"] for tool in request["tools"]],
            model=request["model"],
            url=server.url,
        )

    def check(self):
        for server in self.servers:
            server.bodies.clear()
        used = self.send()
        expect(self.page.locator(".gl-chat[aria-current]")).to_have_text(re.compile(f"^{self.chat}"))
        at_rest(self.page)
        settings, header, model_section, exception = self.page.evaluate(READ_THE_PAGE)
        on_page = Settings(*settings)
        assert used == replace(on_page, pii=on_page.pii and on_page.agent == "create_agent")
        assert on_page == replace(on_page, **{name: it for name, it in vars(self.wanted).items() if it is not ANY})
        assert header.count("Approval is on") == on_page.approval
        assert f"In use: openai:{on_page.model} at {on_page.url.split('/')[2]}" in model_section
        assert len(self.preset.visits) == self.preset_visits, "a server was contacted unasked"
        assert not exception
        self.wanted = on_page
        if self.chat not in self.with_own_settings:
            self.chosen = on_page


def pay_and_answer(request):
    last = request["messages"][-1]
    if last["role"] == "tool":
        return say(f"Answer {last['content'].removeprefix('paid ')}.")
    asked = re.match(r"Question (\d+)", last["content"])
    return call("pay", {"to": asked[1]}) if asked else say("Hello.")


def test_the_page_always_shows_what_the_next_request_uses(home, server, serve, page):
    with ExitStack() as stack:
        other, preset = (stack.enter_context(closing(ModelServer())) for _ in range(2))
        server.otherwise = other.otherwise = pay_and_answer
        os.environ["LM_STUDIO_API_BASE"] = preset.url
        walk = Walk(page, serve().url, home, [server, other], preset)
        page.emulate_media(reduced_motion="reduce")
        page.goto(walk.url)
        walk.open_sections()
        walk.check()
        for number, move in enumerate(itertools.islice(walk.moves(), MOVES), 1):
            print(number, move.__name__, flush=True)
            move(walk)
            walk.check()
