"""Real programs under `glassloop watch`: every run is recorded, and the program cannot tell."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from jupyter_client.manager import start_new_kernel

from tests.support.browser import free_port, is_listening
from tests.support.chat import COMMAND, KEY, until

pytestmark = pytest.mark.slow


def priced(*items):
    return sorted((item, f"{item} costs 3") for item in items)


EVERY_WAY = """
    import asyncio, multiprocessing, sys, threading
    from langgraph.func import entrypoint, task
    from shop import asking, graph

    @task
    def double(number): return 2 * number

    @entrypoint()
    def doubler(number): return double(number).result()

    async def later():
        print((await graph.ainvoke(asking("ainvoke")))["messages"][-1].text)
        print([list(part) async for part in graph.astream(asking("astream"))])

    def forked(): graph.invoke(asking("fork"))

    print(graph.invoke(asking(sys.stdin.read()))["messages"][-1].text)
    print([list(part) for part in graph.stream(asking("stream"))])
    print(len(graph.batch([asking("batch 1"), asking("batch 2")])), doubler.invoke(21))
    asyncio.run(later())
    for worker in (threading.Thread(target=graph.invoke, args=[asking("thread")]),
                   multiprocessing.get_context("fork").Process(target=forked)):
        sys.stdout.flush(); worker.start(); worker.join()
    print("to stderr", file=sys.stderr)
    sys.exit(7)
"""


def test_every_way_of_running_a_graph_is_recorded_from_an_environment_without_glassloop(project, server, other_python):
    project.write(EVERY_WAY)
    bare = project.run(other_python, "main.py", input=b"invoke")
    sent, server.bodies = sorted(server.bodies), []
    watched = project.watch(other_python, "main.py", input=b"invoke")
    assert (watched.returncode, watched.stdout) == (bare.returncode, bare.stdout) == (7, bare.stdout)
    ours, theirs = watched.stderr.split(b"\n", 1)
    assert (b"glassloop list" in ours, theirs) == (True, bare.stderr)
    assert sorted(server.bodies) == sent  # so nothing was made to stream

    asked = ("invoke", "stream", "batch 1", "batch 2", "ainvoke", "astream", "thread", "fork")
    assert project.answers() == sorted([*priced(*asked), ("21", "")])
    (conversation, [turn]), *others = project.recorded()
    assert (conversation.origin, conversation.project) == ("watched", project.folder.name)
    assert conversation.command.endswith("python main.py")
    assert [step.node for step in turn.steps.values()] == ["clerk", "tools", "clerk"]
    assert (turn.tokens, [call.result for call in turn.tool_calls.values()]) == ((20, 10), ["invoke costs 3"])
    assert [turn.end.output for _, [turn] in others if turn.question == "21"] == [42]


def test_runs_of_one_thread_make_one_conversation_and_a_resumed_run_continues_its_turn(project):
    project.write("""
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.types import Command, interrupt
        from shop import asking

        def ask(state): return {"messages": [("ai", f"You said {interrupt('Sure?')}")]}

        graph = StateGraph(MessagesState).add_node(ask).add_edge(START, "ask").compile(InMemorySaver())
        config = {"configurable": {"thread_id": 1, "user": "ada", "api_key": "a-secret-of-the-program"}}
        graph.invoke(asking("First"), config)
        graph.invoke(Command(resume="yes"), config)
        graph.invoke(asking("Left waiting"), config)
        graph.invoke(asking("Third, a-secret-of-the-program"), config)
        print(len(graph.get_state(config).values["messages"]))
    """)
    assert project.watch().stdout == b"4\n"
    [(conversation, (first, second, third))] = project.recorded()
    assert (first.answer, second.end.outcome, conversation.outcome) == ("You said yes", "declined", "waiting")
    assert (third.question, json.loads(first.setup.context)) == ("Third, [key hidden]", {"user": "ada"})


def test_a_server_with_two_workers_and_fifty_requests_at_once(project):
    project.write("""
        from fastapi import FastAPI
        from shop import asking, graph

        api = FastAPI()

        @api.get("/{item}")
        async def price(item: str):
            return (await graph.ainvoke(asking(item)))["messages"][-1].text
    """)
    port, items = free_port(), [f"item{number}" for number in range(50)]
    app = project.start(sys.executable, "-m", "uvicorn", "main:api", "--workers=2", f"--port={port}")
    try:
        until(lambda: is_listening(port))
        with ThreadPoolExecutor(50) as pool:
            bodies = list(pool.map(lambda item: urlopen(f"http://127.0.0.1:{port}/{item}").read(), items))
    finally:
        app.terminate()
        app.wait()
    assert bodies == [f'"{item} costs 3"'.encode() for item in items]
    assert project.answers() == priced(*items)
    for _, [turn] in project.recorded():
        assert [call.args for call in turn.tool_calls.values()] == [{"item": turn.question}]


def test_a_pytest_run(project):
    code = """
        from shop import asking, graph
        def test_tea(): assert graph.invoke(asking("tea"))["messages"][-1].text == "tea costs 3"
        def test_jam(): assert graph.invoke(asking("jam"))["messages"][-1].text == "jam costs 4"
    """
    project.write(code, "test_shop.py")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_shop.py"]
    runs = project.run(*command), project.watch(*command)
    bare, watched = ((run.returncode, re.sub(rb" in [\d.]+s.*", b"", run.stdout)) for run in runs)
    assert bare == watched
    assert b"1 failed, 1 passed" in watched[1]
    assert project.answers() == priced("tea", "jam")


def test_a_notebook_records_between_watch_and_stop_and_in_a_with_block(project):
    kernel, client = start_new_kernel(cwd=str(project.folder), startup_timeout=120)
    printed = []

    def cell(code):
        def listen(message):
            if message["content"].get("name") == "stdout":
                printed.append(message["content"]["text"])

        assert client.execute_interactive(code, output_hook=listen, timeout=120)["content"]["status"] == "ok"

    try:
        cell("import glassloop; from shop import asking, graph; graph.invoke(asking('before'))")
        cell("watching = glassloop.watch()")
        cell("watching = glassloop.watch()")
        cell("print((await graph.ainvoke(asking('tea')))['messages'][-1].text)")
        cell("watching.stop(); graph.invoke(asking('between'))")
        cell("with glassloop.watch(project='larder'): graph.invoke(asking('jam'))")
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    assert "".join(printed) == "tea costs 3\n"
    assert project.answers() == priced("tea", "jam")
    assert [(each.command, each.project) for each, _ in project.recorded()][-1] == ("notebook", "larder")


def test_programs_record_to_one_postgresql_under_a_named_owner(project, postgres_url):
    project.write("import sys; from shop import *; graph.invoke(asking(sys.argv[1]), {'thread_id': 't'})")
    flags = ["--owner", "Ada@example.edu ", "--project", "shop"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda item: project.watch(sys.executable, "main.py", item, flags=flags), ("tea", "jam")))
    [(_, turns)] = project.recorded(url=postgres_url, owner="ada@example.edu")
    assert sorted((turn.question, turn.answer) for turn in turns) == priced("tea", "jam")
    assert project.recorded(url=postgres_url) == []


def test_keys_reach_no_file(project):
    project.write("import os; from shop import *; graph.invoke(asking(os.environ['OPENAI_API_KEY']))")
    project.watch(sys.executable, "main.py", "--api-key", "typed-on-the-command-line")
    export = subprocess.check_output([COMMAND, "export", project.recorded()[0][0].id])
    for content in [export, *(file.read_bytes() for file in project.folder.glob("glassloop.db*"))]:
        assert KEY.encode() not in content
        assert b"typed-on-the-command-line" not in content
