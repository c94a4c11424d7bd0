"""Calls that time out, race, are cancelled or ask one thing many times. The server keeps "slow" waiting."""

import asyncio
import random
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

import httpx
import openai
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from today import today

model = ChatOpenAI(model="scripted", max_retries=0)


class Unheard(BaseChatModel):
    """It sends no request, and never says the same twice."""

    _llm_type = "unheard"

    def _generate(self, messages, stop=None, run_manager=None):
        if (prompt := messages[-1].text) == "refuse":
            raise PermissionError("No.")
        time.sleep(0.4 if prompt == "slow" else 0)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(f"{prompt} {random.random()}"))])

    def _stream(self, messages, stop=None, run_manager=None):
        yield ChatGenerationChunk(message=AIMessageChunk(self._generate(messages).generations[0].text))


@tool
async def nap(seconds: float) -> str:
    """Sleep."""
    await asyncio.sleep(seconds)
    return f"Slept {seconds}."


@tool
def die() -> float:
    """Roll."""
    return random.random()


def times_out():
    try:
        return ChatOpenAI(model="scripted", max_retries=0, timeout=0.1).invoke(today("prompt", "never")).text
    except openai.APITimeoutError:
        return "Too slow."


def falls_back():
    try:
        return model.invoke(today("prompt", "refuse")).text if today("first_choice", True) else "Refused."
    except openai.AuthenticationError:
        return "Refused."


def is_refused():
    try:
        return httpx.get(today("closed")).text
    except httpx.ConnectError:
        return "Down."


def threads_race():
    with ThreadPoolExecutor(2) as pool:
        return [each.result().text for each in as_completed([pool.submit(model.invoke, x) for x in ("slow", "quick")])]


def gives_up_on_a_thread():
    try:
        return ThreadPoolExecutor(1).submit(model.invoke, "slow").result(timeout=0.1).text
    except TimeoutError:
        return "Gave up."


def calls_while_it_reads():
    return [model.invoke(chunk.text.upper()).text for chunk in model.stream("outer") if chunk.text]


def samples():
    return [reply.text for reply in model.batch(["sample"] * 4, {"max_concurrency": 4})]


def rolls():
    return die.batch([{}] * 4, {"max_concurrency": 4})


async def async_samples():
    return [reply.text for reply in await model.abatch(["sample"] * 4)]


async def is_cancelled():
    try:
        return (await asyncio.wait_for(model.ainvoke("never"), 0.2)).text
    except TimeoutError:
        return "Gave up."


async def tasks_race():
    return [(await each).text for each in asyncio.as_completed([model.ainvoke(x) for x in ("slow", "quick")])]


async def is_cancelled_in_mid_reply():
    heard = []
    with suppress(TimeoutError):
        async with asyncio.timeout(1):
            async for chunk in model.astream("half"):
                heard.append(chunk.text)
        return "It ended."
    return "".join(heard)


async def the_losing_tool_is_cancelled():
    tasks = [asyncio.create_task(nap.ainvoke({"seconds": seconds})) for seconds in (60, 0.05)]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    return [task.result() for task in done]


async def an_unheard_model_does_all_that():
    unheard = Unheard()
    said = [(await each).text for each in asyncio.as_completed([unheard.ainvoke(x) for x in ("slow", "quick")])]
    with suppress(PermissionError):
        said.append(await unheard.ainvoke("refuse"))
    said.append(next(unheard.stream("left early")).text)
    said += ["".join([chunk.text async for chunk in unheard.astream("streams")])]
    return [*said, "".join(chunk.text for chunk in unheard.stream("streams")), model.invoke("heard").text]


def build():
    work = globals()[today("work", "samples")]

    def node(state):
        return {"messages": [("ai", str(work()))]}

    async def async_node(state):
        return {"messages": [("ai", str(await work()))]}

    chosen = async_node if asyncio.iscoroutinefunction(work) else node
    steps = [("work", chosen), ("rest", lambda state: time.sleep(today("rest", 0)))]
    return StateGraph(MessagesState).add_sequence(steps).add_edge(START, "work").compile()
