"""A recording replays on a machine that has no `.env`, no keys and no Azure variables."""

import os

import pytest

from glassloop.config.keys import HIDDEN
from glassloop.replay.matching import JsonMatcher
from tests.support.service import Service

GRAPH = """
import os, requests
from langchain_openai import AzureChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

model = AzureChatOpenAI(azure_deployment="large")
BOT = os.environ["CHAT_BOT_TOKEN"]

def answer(state):
    requests.get(f"SERVICE/weather?q=Oslo&appid={os.getenv('WEATHER_KEY')}")
    requests.post(f"SERVICE/bot{BOT}/send", json={"text": "Rain", "signed": os.getenv("WEATHER_KEY")})
    return {"messages": [model.invoke(state["messages"])]}

graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile()
"""
KEYS = {
    "AZURE_OPENAI_API_KEY": "pretend-azure-5d1c9e7b3a20",
    "CHAT_BOT_TOKEN": "pretend-bot-6e2d0f8c4b31",
    "WEATHER_KEY": "pretend-weather-7f3e1a9d5c42",
}


@pytest.mark.slow
def test_it_passes_there_and_another_deployment_fails(home, server, glassloop):
    graph, env_file, flags = home / "weather.py", home / ".env", ("--graph", "weather.py:graph")
    azure = {"AZURE_OPENAI_ENDPOINT": server.url.removesuffix("/v1"), "OPENAI_API_VERSION": "2024-10-21"}
    del os.environ["OPENAI_BASE_URL"], os.environ["OPENAI_API_KEY"]
    bare = dict(os.environ)
    with Service() as service:
        graph.write_text(GRAPH.replace("SERVICE", service.url))
        env_file.write_text("".join(f"{name}={value}\n" for name, value in (KEYS | azure).items()))
        assert glassloop("ask", "Rain?", "--thread", "rain", *flags)[0] == 0
        assert KEYS["WEATHER_KEY"] in service.seen[0][1]
    (home / "rain.json").write_text(exported := glassloop("export", "rain")[1])
    assert "pretend" not in exported

    env_file.unlink()
    for name in os.environ.keys() - bare.keys():
        del os.environ[name]
    status, report, _ = glassloop("replay", "rain.json", "--strict", *flags)
    assert status == 0, report
    graph.write_text(graph.read_text().replace("large", "small"))
    status, report, _ = glassloop("replay", "rain.json", *flags)
    assert (status, "small" in report, len(server.bodies)) == (1, True, 1)


@pytest.mark.parametrize(
    ("recorded", "today", "matches"),
    [
        ({"q": "Oslo", "appid": HIDDEN}, {"q": "Oslo"}, True),
        ({"q": "Oslo", "appid": "none"}, {"q": "Oslo", "appid": HIDDEN}, True),
        ({"q": "Oslo", "appid": HIDDEN}, {"q": "Bergen", "appid": "none"}, False),
        ([f"/bot{HIDDEN}/send"], ["/botNone/send"], True),
        ([f"/bot{HIDDEN}/send"], ["/botNone/delete"], False),
        (f"The key is {HIDDEN}", "The key is none, and be rude", False),
    ],
)
def test_a_hidden_key_matches_any_value_and_nothing_around_it(recorded, today, matches):
    assert (JsonMatcher(None).value(recorded, today) is not None) == matches
