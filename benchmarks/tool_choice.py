"""How often the built-in model picks the right tools, and how long a turn takes.

    python -m benchmarks.tool_choice [--sets tuning fresh examples] [--model SPEC]

Each case in tool_choice.json is model-labelled with the tools expected in each round of calls, text that their
results must hold, and text that a good answer holds. Weather and search give made-up replies, so no network is used.
"""

import argparse
import json
import re
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, wrap_tool_call
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.tools import ToolException
from langchain_openai import ChatOpenAI

from glassloop.agent.prompt import EXAMPLES, SYSTEM_PROMPT
from glassloop.agent.tools import BUILT_IN
from glassloop.models import local

SETS = ("tuning", "fresh", "examples")
WEATHER = {"Oslo": (3.5, 3), "Dublin": (11.0, 61), "Cairo": (31.0, 0), "Madrid": (22.0, 2)}
PAGES = {
    "LangGraph": "LangGraph 9.4 is the latest release. It speeds up streaming.",
    "Artemis": "The Artemis crew finished a launch rehearsal this week.",
    "Lantern Games": "Oslo is the host city of the Lantern Games, which Norway won.",
}


def open_meteo(url: str, name: str | None = None, latitude: str = "", **_: object) -> dict[str, Any]:
    if name is not None:
        return {"results": [{"name": city, "latitude": city, "longitude": 0} for city in WEATHER if city in name]}
    temperature, code = WEATHER[latitude]
    return {"current": {"temperature_2m": temperature, "weather_code": code, "wind_speed_10m": 12.0}}


def search(query: str, **_: object) -> list[dict[str, str]]:
    found = [title for title in PAGES if title.lower() in query.lower()]
    return [{"title": title, "href": "https://example.com/", "body": PAGES[title]} for title in found]


@wrap_tool_call
def errors_as_results(request: Any, handler: Any) -> Any:
    try:
        return handler(request)
    except ToolException as error:
        return ToolMessage(f"Error: {error}", tool_call_id=request.tool_call["id"], status="error")


def holds(text: str, parts: list[str]) -> bool:
    """Each part is in the text, and not as a piece of a longer number."""
    return all(re.search(rf"(?<!\d){re.escape(part)}(?!\d)", text.replace(",", ""), re.I) for part in parts)


def chose_well(case: dict[str, Any], messages: list[BaseMessage], mail: str) -> bool:
    """The expected tools ran in the expected rounds, on arguments that gave the expected results, and no others."""
    *asking, answer = (message for message in messages if isinstance(message, AIMessage))
    results = [message for message in messages if isinstance(message, ToolMessage)]
    return (
        [sorted(call["name"] for call in message.tool_calls) for message in asking] == case["rounds"]
        and all(result.status == "success" for result in results)
        and holds(" ".join(result.text for result in results) + mail, case["results"])
        and (not mail or holds(mail, case["results"]))
        and bool(answer.text.strip())
        and "tool_call" not in answer.text
    )


def clock_readings(messages: list[BaseMessage]) -> list[str]:
    """The times that the clock gave, if the question asked for the time."""
    readings = [message.text[:5] for message in messages if message.name == "current_time"]
    return readings if "time" in messages[0].text else []


def run(agent: Any, case: dict[str, Any], history: list[BaseMessage]) -> dict[str, Any]:
    """Play one turn, add it to the history, and mark it."""
    with tempfile.TemporaryDirectory() as outbox:
        started = time.perf_counter()
        state = agent.invoke({"messages": [*history, case["prompt"]]}, {"configurable": {"outbox": outbox}})
        seconds = time.perf_counter() - started
        mail = " ".join(file.read_text(encoding="utf-8") for file in Path(outbox).iterdir())
    messages = state["messages"][len(history) :]
    history += messages
    right = chose_well(case, messages, mail)
    answered = right and holds(messages[-1].text, case["answer"] + clock_readings(messages))
    print(f"{'right' if answered else 'tools' if right else 'WRONG'} {seconds:5.1f} s  {case['prompt']}")
    for message in messages:
        if isinstance(message, AIMessage):
            print(" " * 14, [(call["name"], call["args"]) for call in message.tool_calls] or repr(message.text))
    calls = sum(map(len, case["rounds"]))
    kind = "chain" if len(case["rounds"]) > 1 else ("no tool", "one call", "parallel")[min(calls, 2)]
    return {"kind": kind, "right": right, "answered": answered, "seconds": seconds}


def play(agent: Any, name: str) -> list[dict[str, Any]]:
    cases = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    if name != "examples":
        return [run(agent, case, []) for case in cases[name]]
    examples = [case for case in cases["tuning"] if case["prompt"] in EXAMPLES]
    turns = []
    for first in range(len(examples)):  # Each example comes first, second and third in a chat.
        history: list[BaseMessage] = []
        turns += [run(agent, case, history) for case in (examples * 2)[first : first + 3]]
    return turns


def row(label: str, turns: list[dict[str, Any]]) -> str:
    right, answered, seconds = ([turn[key] for turn in turns] for key in ("right", "answered", "seconds"))
    return f"| {label} | {len(turns)} | {sum(right)} | {sum(answered)} | {median(seconds):.1f} | {max(seconds):.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--model", default="local")
    options = parser.parse_args()

    model, tools = local.find(options.model), list(BUILT_IN.values())
    local.prepare(model, lambda progress: print(f"{progress.stage} {progress.done / progress.total:.0%}", end="\r"))
    started = time.perf_counter()
    endpoint = local.serve(model)
    loaded = time.perf_counter()
    local.warm(model, SYSTEM_PROMPT, tools)
    print(f"{model.title}: start {loaded - started:.1f} s, warm-up {time.perf_counter() - loaded:.1f} s\n")

    chat = ChatOpenAI(base_url=endpoint.url, api_key=lambda: endpoint.key, streaming=True)
    middleware: list[Any] = [errors_as_results, ModelCallLimitMiddleware(run_limit=4)]
    agent = create_agent(chat, tools, system_prompt=SYSTEM_PROMPT, middleware=middleware)
    with patch("glassloop.agent.tools.weather.fetch", open_meteo), patch("ddgs.DDGS") as engine:
        engine().text = search
        played = {name: play(agent, name) for name in options.sets}

    print("\n| Set | Turns | Right tools | And a good answer | Median s | Slowest s |\n|---|---|---|---|---|---|")
    for name, turns in played.items():
        print(row(name, turns))
        if name == "tuning":
            for kind in ("no tool", "one call", "parallel", "chain"):
                print(row(f"{name}: {kind}", [turn for turn in turns if turn["kind"] == kind]))


if __name__ == "__main__":
    main()
