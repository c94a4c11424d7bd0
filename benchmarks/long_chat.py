"""CPU for a turn with one tool call after 2,000 such turns, beside the bare graph on the same history.

    python -m benchmarks.long_chat [--turns N] [--repeats N]

The bare graph is `agent/graphs/scratch.py` with a plain `ChatOpenAI`. The scripted model is in another process.
"""

import argparse
import gc
import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from multiprocessing.queues import Queue
from pathlib import Path
from typing import Any
from uuid import uuid4

from langchain_core.messages import HumanMessage, messages_from_dict
from langchain_openai import ChatOpenAI

from glassloop.agent.graphs import scratch
from glassloop.log import events as e
from glassloop.log.to_json import messages_of, state_of
from glassloop.log.turn import Turn
from glassloop.store.conversations import Conversation
from tests.support.chat import Chat, environment
from tests.support.probes import add
from tests.support.server import ModelServer, call, say


def serve(urls: "Queue[str]") -> None:
    server = ModelServer()

    def reply(request: dict[str, Any]) -> Any:
        server.bodies.clear()
        asked = request["messages"][-1]["role"] == "user"
        return call("add", {"a": 1, "b": 2}, id=uuid4().hex) if asked else say("It is ", "3.")

    server.otherwise = reply
    urls.put(server.url)
    time.sleep(3600)


def fill(chat: Chat, turns: int) -> None:
    """Stores copies of a real turn, each with ids of its own, since running them all would take minutes."""
    first, second = (chat.ask("What is 1 + 2?") for _ in range(2))
    state = chat.store.before(chat.thread, 1)[0]
    messages = messages_of(state_of(chat.store.before(chat.thread)[0]))[len(state) :]
    ids = [*(message["id"] for message in messages), *second.tool_calls]
    copies = [_copy_of(second, ids, number * len(messages)) for number in range(turns - 1)]
    chat.thread = "long"
    chat.store.create(Conversation(chat.thread, "Long"), [first.events, *copies])


def _copy_of(turn: Turn, ids: list[str], more: int) -> list[e.Event]:
    fresh, events = {old: uuid4().hex for old in ids}, []
    for event in turn.events:
        if isinstance(event, e.StateChanged):  # it keeps all of the state before it, which is longer now
            delta = tuple(part if isinstance(part, str) else (0, part[1] + more) for part in event.delta)
            event = event.model_copy(update={"delta": delta})
        text = event.model_dump_json()
        for old, new in fresh.items():
            text = text.replace(old, new)
        events.append(e.parse_event(text))
    return events


def cpu_of(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(chat: Chat, repeats: int) -> tuple[float, float, float]:
    """Seconds of CPU: for the first turn after a start, for a later one, and for the bare graph."""
    stored = messages_of(state_of(chat.store.before(chat.thread)[0]))
    history = messages_from_dict([{"type": message["type"], "data": message} for message in stored])
    bare = scratch.build(ChatOpenAI(model="scripted", streaming=True), [add])

    def run_ours() -> None:
        assert chat.ask("What is 1 + 2?").answer == "It is 3."

    def run_bare() -> None:
        assert bare.invoke({"messages": [*history, HumanMessage("What is 1 + 2?")]})["messages"][-1].text == "It is 3."

    run_bare()
    first, pairs = cpu_of(run_ours), [(cpu_of(run_ours), cpu_of(run_bare)) for _ in range(repeats)]
    return first, statistics.median(ours for ours, _ in pairs), statistics.median(bare for _, bare in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5)
    flags, urls = parser.parse_args(), multiprocessing.Queue()  # type: ignore[var-annotated]
    multiprocessing.Process(target=serve, args=[urls], daemon=True).start()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(environment(argparse.Namespace(url=urls.get()), Path(home)))
        fill(chat := Chat(), flags.turns)
        first, ours, bare = measure(chat, flags.repeats)
    print(
        f"CPU for a turn after {flags.turns:,} turns: {ours:.2f} s, {ours / bare:.2f} x the bare graph's {bare:.2f} s"
    )
    print(f"The first turn after a start: {first:.2f} s")


if __name__ == "__main__":
    main()
