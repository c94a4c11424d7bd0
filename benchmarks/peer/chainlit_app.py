"""The peer: the least Chainlit app that streams the from-scratch graph. It stores nothing and draws no diagram."""

import runpy
import time
from pathlib import Path

import chainlit as cl
from langchain_core.messages import AIMessageChunk, HumanMessage
from langchain_openai import ChatOpenAI

ROOT = Path(__file__).parents[2]
build = runpy.run_path(str(ROOT / "agent/graphs/scratch.py"))["build"]
probes = runpy.run_path(str(ROOT / "tests/support/probes.py"))
graph = build(ChatOpenAI(model="scripted"), [probes[name] for name in ("add", "pay", "echo", "fail", "wait_for")])


@cl.on_message
async def answer(message: cl.Message):
    history, reply = cl.user_session.get("history", []), cl.Message("")
    given = {"messages": [*history, HumanMessage(message.content)]}
    modes = ["messages", "values", "tasks"] if "steps" in message.content else ["messages", "values"]
    async for mode, data in graph.astream(given, stream_mode=modes):
        if mode == "values":
            cl.user_session.set("history", data["messages"])
        elif mode == "tasks":
            if "input" in data:  # its start. The name is a word that probe.js notes.
                await cl.Step(f"w{data['name']}_{len(history)}_{time.time_ns() // 1000}x").send()
        elif isinstance(data[0], AIMessageChunk) and data[0].content:
            await reply.stream_token(data[0].content)
    await reply.send()
