import os
import re
import sys
from pathlib import Path

from langgraph.graph import START, StateGraph

from agent.shapes import Note


async def act(state: Note):
    what, _, file = state.text.partition(" ")
    if what == "print":
        print('{"id":1,"problem":"not a report"}')
        os.write(1, b"\xff\n")
        return {"text": sys.stdin.read()}
    if what == "crash":
        os._exit(7)
    if what == "hang":
        Path(file).write_text(str(os.getpid()))  # noqa: ASYNC240
        re.match(r"(a+)+$", "a" * 60 + "!")  # not even another thread can run meanwhile
    if what == "raise":
        raise ValueError("it went wrong")
    return {"text": os.environ.get(what, "")}


graph = StateGraph(Note).add_node(act).add_edge(START, "act")
