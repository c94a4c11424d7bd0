"""A hundred short conversations under plain LangGraph, replayed, and as saved tests: python -m benchmarks.replay

Each is one tool turn of `create_agent`. Plain LangGraph gets an instant model on loopback, and a replay gets none.
All are timed as whole processes, imports included, in turn and several times over. pytest loads no plugins, as in a
project that has none. A number after the command is the count of conversations.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from glassloop.replay.export import export_of
from glassloop.replay.saved_test import saved_test_of
from tests.support.chat import COMMAND, Chat, environment
from tests.support.server import ModelServer, call, say

ROUNDS, CONVERSATIONS = 3, int(sys.argv[1]) if sys.argv[1:] else 100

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
    chat = Chat("--graph", "shop.py:graph")
    for number in range(CONVERSATIONS):
        chat.thread = f"order-{number}"
        assert chat.ask(f"Where is order {number}?").answered
        saved_test_of(export_of(chat.store, chat.thread), chat.settings).write(Path("tests"))
    chat.workspace.graphs().close()


def seconds(*command):
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main():
    server, plain, replayed, tested = ModelServer(), [], [], []
    server.otherwise = clerk
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(environment(server, folder))
        Path("shop.py").write_text(GRAPH)
        os.environ["PATH"] = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        record()
        for _ in range(ROUNDS):
            plain.append(seconds(sys.executable, "-c", PLAIN))
            asked = len(server.bodies)
            replayed.append(seconds(COMMAND, "replay", "tests", "--graph", "shop.py:graph"))
            tested.append(seconds(sys.executable, "-m", "pytest", "tests"))
            assert len(server.bodies) == asked
    for name, times in (("Plain LangGraph", plain), ("glassloop replay", replayed), ("pytest", tested)):
        print(f"{name:<17} {median(times):5.1f} s  ({min(times):.1f} to {max(times):.1f})")
    print(f"Ratio             {median(replayed) / median(plain):5.2f}")
    print(f"pytest adds       {median(tested) - median(replayed):5.1f} s")


if __name__ == "__main__":
    main()
