"""A hundred short conversations, replayed and under plain LangGraph: python -m benchmarks.replay

Each is one tool turn of `create_agent`. Plain LangGraph gets an instant model on loopback, and a replay gets none.
Both are timed as whole processes, imports included, in turn and several times over.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from glassloop.replay.export import export_of
from glassloop.replay.saved_test import as_recording
from tests.support.chat import COMMAND, Chat, environment
from tests.support.server import ModelServer, call, say

ROUNDS, CONVERSATIONS = 3, 100

GRAPH = '''
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def look_up(order: str) -> str:
    """Find an order."""
    return f"Order {order} is late."


graph = create_agent(ChatOpenAI(model="scripted"), [look_up], system_prompt="You work in a shop.")
'''
PLAIN = f"""
from shop import graph

for number in range({CONVERSATIONS}):
    assert len(graph.invoke({{"messages": [("user", f"Where is order {{number}}?")]}})["messages"]) == 4
"""


def clerk(request):
    return say("It is late.") if request["messages"][-1]["role"] == "tool" else call("look_up", {"order": "7"})


def record():
    chat, files = Chat("--graph", "shop.py:graph"), []
    for number in range(CONVERSATIONS):
        chat.thread = f"order-{number}"
        assert chat.ask(f"Where is order {number}?").answered
        files.append(file := Path(f"{chat.thread}.json"))
        file.write_text(as_recording(export_of(chat.store, chat.thread)))
    chat.workspace.graphs().close()
    return files


def seconds(*command):
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main():
    server, plain, replayed = ModelServer(), [], []
    server.otherwise = clerk
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(environment(server, folder))
        Path("shop.py").write_text(GRAPH)
        files = record()
        for _ in range(ROUNDS):
            plain.append(seconds(sys.executable, "-c", PLAIN))
            asked = len(server.bodies)
            replayed.append(seconds(COMMAND, "replay", *files, "--graph", "shop.py:graph"))
            assert len(server.bodies) == asked
    for name, times in (("Plain LangGraph", plain), ("glassloop replay", replayed)):
        print(f"{name:<17} {median(times):5.1f} s  ({min(times):.1f} to {max(times):.1f})")
    print(f"Ratio             {median(replayed) / median(plain):5.2f}")


if __name__ == "__main__":
    main()
