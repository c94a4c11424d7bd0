"""Many people at once: nginx, two copies of the app, PostgreSQL, sign-in and a scripted model, all on loopback.

Run it from the project's folder, on Linux:  python -m benchmarks.load [--users 50] [--seconds 40] [--command PATH]

Each user signs in at the provider and talks to Streamlit's WebSocket and to ours as a browser does. The model sends
its first token at once, so the time from sending a message to getting that token is all ours.
"""

import argparse
import asyncio
import json
import os
import random
import re
import ssl
import statistics
import sys
import tempfile
import time
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from pathlib import Path

import httpx2
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from glassloop.store import open_database
from glassloop.store.conversations import Store
from tests.hosting.deployment import nginx, provider
from tests.store.postgres import PostgresServer
from tests.support.browser import App, free_port
from tests.support.chat import COMMAND, environment
from tests.support.server import ModelServer, call, say

PACE = 10  # seconds between one user's turns, give or take two
WORDS, WORD_TIME = 20, 0.05
SLACK = 180  # seconds past the planned end, after which the benchmark gives up
MARK = re.compile(r"\bu(\d+)t\d+\b")  # in every question and answer: the user and the turn


def reply(request):
    """Every other question asks for the calculator."""
    question = next(message["content"] for message in reversed(request["messages"]) if message["role"] == "user")
    mark = MARK.search(question)[0]
    if request["messages"][-1]["role"] == "user" and "calculate" in question:
        script = call("calculator", {"expression": "6 * 7"})
        script.parts.insert(0, {"content": f"First {mark} "})
        return script
    return say(f"First {mark} ", *[WORD_TIME, "word "] * WORDS, f"Last {mark}")


class User:
    def __init__(self, number, url, tls):
        self.number, self.address, self.url, self.tls = number, address_of(number), url, tls
        self.http = httpx2.AsyncClient(verify=tls, follow_redirects=True, trust_env=False, timeout=SLACK)
        self.asked, self.delays, self.answers_seen, self.strays = [], [], 0, 0
        self.query, self.page, self.widgets, self.cached = "", "", {}, {}
        self.connection = None  # the address and ticket of the live route, which the first release lacks
        self.login, self.turns_ended = "", 0
        self.seen, self.drawn, self.news = set(), False, asyncio.Event()

    async def sign_in(self):
        await self.http.get(self.url + "_stcore/health")  # for its cookies
        async with self.tab():
            await self.rerun("button", trigger_value=True)
            await self.until(lambda: self.login)
        form = await self.http.get(httpx2.URL(self.url).join(self.login))
        (await self.http.post(form.url, data={"sub": self.address})).raise_for_status()

    def connect(self, copy, path, protocols):
        """Through the proxy, unless a copy is named."""
        cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.http.cookies.jar)
        direct = {"host": "127.0.0.1", "port": copy.port, "ssl": None} if copy else {"ssl": self.tls}
        return connect(
            self.url.replace("https", "ws" if copy else "wss", 1) + path,
            origin=self.url.rstrip("/"),
            subprotocols=protocols,
            additional_headers={"Cookie": cookies},
            proxy=None,
            max_size=None,
            open_timeout=SLACK,
            ping_interval=None,
            **direct,
        )

    @asynccontextmanager
    async def tab(self, copy=None):
        async with AsyncExitStack() as stack:
            protocols = ["streamlit", self.http.cookies["_streamlit_xsrf"]]
            self.socket = await stack.enter_async_context(self.connect(copy, "_stcore/stream", protocols))
            readers = await stack.enter_async_context(asyncio.TaskGroup())
            stack.callback(readers.create_task(self.read_streamlit()).cancel)
            await self.rerun()
            await self.until(lambda: self.drawn)
            if self.connection:
                address, protocols = self.connection["address"], ["glassloop", self.connection["ticket"]]
                live = await stack.enter_async_context(self.connect(copy, address, protocols))
                stack.callback(readers.create_task(self.read_patches(live)).cancel)
            yield

    async def rerun(self, widget="", **value):
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.page_script_hash = self.query, self.page
        state.cached_message_hashes.extend(self.cached)
        if widget:
            widget_id, state.fragment_id = self.widgets[widget]
            state.widget_states.widgets.add(id=widget_id, **value)
        self.drawn = False
        await self.socket.send(message.SerializeToString())

    async def read_streamlit(self):
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            if message.ref_hash:
                message = self.cached[message.ref_hash]
            elif message.metadata.cacheable:
                self.cached[message.hash] = message
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            if message.HasField("script_finished"):
                self.drawn = message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self.page, self.login = (
                message.navigation.page_script_hash or self.page,
                message.auth_redirect.url or self.login,
            )
            element = message.delta.new_element
            if (kind := element.WhichOneof("type")) in ("button", "chat_input"):
                self.widgets[kind] = getattr(element, kind).id, message.delta.fragment_id
            elif kind == "bidi_component" and "ticket" in element.bidi_component.json:
                self.connection = json.loads(json.loads(element.bidi_component.json)["json"])["connection"]
            assert kind != "exception", element.exception
            self.see(element.html.body)

    async def read_patches(self, live):
        async for patch in live:
            self.turns_ended += "gl-footer" in patch and self.turns_ended < len(self.asked)
            self.see(patch)
            if json.loads(patch).get("redraw"):
                await self.rerun()

    def see(self, html):
        self.strays += sum(int(number) != self.number for number in MARK.findall(html))
        self.seen.update(re.findall(r"(?:First|Last) u\d+t\d+", html))
        self.news.set()

    async def until(self, condition):
        while not condition():
            self.news.clear()
            await self.news.wait()

    async def ask(self):
        mark = f"u{self.number}t{len(self.asked)}"
        self.asked.append(f"Please {'calculate' if (self.number + len(self.asked)) % 2 else 'chat'} {mark}")
        sent = time.monotonic()
        await self.rerun("chat_input", chat_input_value={"data": self.asked[-1]})
        await self.until(lambda: f"First {mark}" in self.seen)
        self.delays.append(time.monotonic() - sent)
        await self.until(lambda: f"Last {mark}" in self.seen)
        self.answers_seen += 1
        await self.until(lambda: self.drawn and (not self.connection or self.turns_ended == len(self.asked)))

    async def chat(self, seconds, everyone_done):
        chance = random.Random(self.number)
        await asyncio.sleep(chance.uniform(0, PACE))
        async with self.tab():
            await asyncio.sleep(chance.uniform(PACE / 2, PACE))  # to read the page, and to type
            for _ in range(max(1, seconds // PACE)):
                pause = asyncio.create_task(asyncio.sleep(chance.uniform(PACE - 2, PACE + 2)))
                await self.ask()
                await pause
            await everyone_done.wait()


def address_of(number):
    return f"user{number}@example.edu"


def usage(copies):
    """Megabytes resident, and seconds of CPU, of the copies together."""
    stats = [Path(f"/proc/{copy.process.pid}/stat").read_text().rpartition(")")[2].split() for copy in copies]
    memory = sum(int(stat[21]) for stat in stats) * os.sysconf("SC_PAGE_SIZE") / 1e6
    return memory, sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


async def drive(users, warmers, copies, seconds):
    """Gives the memory before the users come and while they are all there, and the CPU that their chats took."""
    for user, copy in zip(warmers, copies, strict=True):
        await user.sign_in()
        async with user.tab(copy):
            await user.ask()
            await user.ask()
    idle_memory, _ = usage(copies)
    for user in users:
        await user.sign_in()
    (_, cpu_before), everyone_done = usage(copies), asyncio.Barrier(len(users) + 1)
    async with asyncio.TaskGroup() as group:
        for user in users:
            group.create_task(user.chat(seconds, everyone_done))
        await everyone_done.wait()
        memory, cpu = usage(copies)
    return idle_memory, memory, cpu - cpu_before


def audit(users, database, model):
    """The turns that were lost, doubled, or shown to the wrong person."""
    lost = doubled = 0
    openings = [last["content"] for request in model.requests if (last := request["messages"][-1])["role"] == "user"]
    for user in users:
        store = Store(database, user.address)
        turns = [turn for conversation in store.newest(100) for turn in store.turns(conversation.id)]
        for number, question in enumerate(user.asked):
            kept = [turn for turn in turns if turn.question == question]
            whole = any(turn.answered and turn.answer.endswith(MARK.search(question)[0]) for turn in kept)
            lost += not whole or number >= user.answers_seen
            doubled += len(kept) > 1 or openings.count(question) > 1
    return lost, doubled, sum(user.strays for user in users)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=40, help="for which each user chats")
    parser.add_argument("--command", type=os.path.abspath, default=COMMAND, help="another checkout's glassloop")
    flags = parser.parse_args()
    load = os.getloadavg()[0]
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(closing(PostgresServer(durable=True)))
        model = stack.enter_context(closing(ModelServer()))
        model.otherwise = reply
        database_url, url = postgres.new_database(), f"https://127.0.0.1:{(port := free_port())}/"
        stack.enter_context(provider(home, url, [address_of(number) for number in range(flags.users + 2)]))
        env = {name: value for name, value in os.environ.items() if not name.startswith(("GLASSLOOP_", "LANG"))}
        env |= environment(model, home) | {"GLASSLOOP_DATABASE_URL": database_url}
        rules = ["--allow", "example.edu", "--max-runs", "2", "--max-turns-per-minute", "20", "--tools", "calculator"]
        copies = []
        for _ in range(2):
            copies.append(App(*rules, env=env, cwd=home, command=flags.command))
            stack.callback(copies[-1].kill)
        stack.enter_context(nginx(home, port, [copy.port for copy in copies]))

        tls = ssl.create_default_context(cafile=home / "cert.pem")
        *users, first, second = [User(number, url, tls) for number in range(flags.users + 2)]
        work = asyncio.wait_for(drive(users, [first, second], copies, flags.seconds), flags.seconds + 2 * PACE + SLACK)
        try:
            idle_memory, memory, cpu = asyncio.run(work)
        except TimeoutError:
            waiting = sum(len(user.asked) - user.answers_seen for user in users)
            sys.exit(f"The benchmark ran out of time, with {waiting} turns unanswered.")
        for copy in copies:  # the audit may migrate their database
            copy.kill()
        faults = audit(users, stack.enter_context(closing(open_database(home, database_url))), model)
        [(stored,)] = postgres.sql("SELECT pg_total_relation_size('events')", database_url)

    delays = [delay for user in users for delay in user.delays]
    cuts = statistics.quantiles(delays, n=100, method="inclusive")
    print("| Figure | Value |\n|---|---|")
    print(f"| Machine | {os.cpu_count()} cores for everything, load average {load:.1f} before the run |")
    print(f"| Users, turns | {flags.users}, {len(delays)} |")
    print(f"| Lost, doubled, shown to the wrong person | {', '.join(map(str, faults))} |")
    print(f"| Delay to the first token, p50 and p95 | {cuts[49]:.2f} s and {cuts[94]:.2f} s |")
    print(f"| Memory of an idle copy | {idle_memory / len(copies):.0f} MB |")
    print(f"| Memory per user | {(memory - idle_memory) / flags.users:.1f} MB |")
    print(f"| CPU per turn, in the copies | {cpu / len(delays):.2f} s |")
    print(f"| Users who would fill one core | {PACE * len(delays) / cpu:.0f} |")
    print(f"| Stored per turn | {stored / (len(delays) + 4) / 1000:.0f} kB |")
    sys.exit(any(faults))


if __name__ == "__main__":
    main()
