"""The expected figures are worked out from the list prices, in dollars for a million tokens, given beside each."""

import json
import subprocess
import sys
import time

import pytest

from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.log import wire
from glassloop.log.cost import Cost, call_cost, cost_of
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply

OPENAI, LOOPBACK = "https://api.openai.com/v1/responses", "http://localhost:11434/v1/chat/completions"
MILLION = {"input_tokens": 1_000_000, "output_tokens": 1_000_000}


def turn(spec, url, usage=MILLION, name="", replayed=False, graph=""):
    message = {"type": "ai", "content": "", "usage_metadata": usage, "response_metadata": {"model_name": name}}
    events = [
        e.TurnStarted(question="", setup=AgentSetup(model=spec, graph=graph)),
        e.ModelStarted(call="c", step=""),
        e.RequestSent(call="c", delta=[], url=url, replayed=replayed),
        e.ModelReplied(call="c", message=message),
    ]
    return Turn(0, events)


@pytest.mark.parametrize("url", [OPENAI, LOOPBACK, "/v1/responses"], ids=["direct", "proxy", "imported"])
def test_cached_tokens_are_cheaper_and_reasoning_is_counted_once(url):
    details = {"input_token_details": {"cache_read": 400_000}, "output_token_details": {"reasoning": 900_000}}
    cost = cost_of(turn("openai:gpt-4o-mini", url, MILLION | details))  # 0.15 in, 0.075 cached, 0.60 out
    assert cost.dollars == pytest.approx(0.6 * 0.15 + 0.4 * 0.075 + 0.60)
    assert str(cost) == "est. $0.72"


def test_writing_to_anthropics_cache_costs_more():
    written = {"cache_creation": 0, "ephemeral_5m_input_tokens": 10_000, "ephemeral_1h_input_tokens": 20_000}
    usage = {"input_tokens": 100_000, "output_tokens": 0, "input_token_details": written}
    cost = cost_of(turn("anthropic:claude-haiku-4-5", "/v1/messages", usage))  # 1 in, 1.25 and 2 to write
    assert cost.dollars == pytest.approx(0.07 + 0.0125 + 0.04)


@pytest.mark.parametrize(("tier", "dollars"), [("default", 2.25), ("flex", 1.125), ("priority", 4.05), ("new", 2.25)])
def test_the_service_tier_that_answered_sets_the_price(tier, dollars):
    reply = {"model": "gpt-5-mini", "service_tier": tier, "usage": MILLION}  # 0.25 in and 2 out; half; 0.45 and 3.60
    message = wire.read_reply("openai-responses", json.dumps(reply))
    assert call_cost(Reply(original=message, started=time.time()), "", OPENAI).dollars == pytest.approx(dollars)


@pytest.mark.parametrize(("region", "dollars"), [("global", 6), ("us", 6.6)])  # 1 in and 5 out; a tenth more
def test_bedrock_is_priced_by_the_models_id(region, dollars):
    model = f"{region}.anthropic.claude-haiku-4-5-20251001-v1:0"
    path = f"/model/{model.replace(':', '%3A')}/invoke-with-response-stream"
    ways = [
        turn("local", f"https://bedrock-runtime.us-east-1.amazonaws.com{path}", name="claude-haiku-4-5", graph="mine"),
        turn("local", path, name="claude-haiku-4-5", graph="mine"),
        turn(f"bedrock_converse:{model}", ""),
    ]
    assert [cost_of(each).dollars for each in ways] == pytest.approx([dollars] * 3)


def test_a_users_graph_is_priced_by_the_model_that_answered():
    assert cost_of(turn("local", OPENAI, name="gpt-4o-mini-2024-07-18", graph="mine")).dollars == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("spec", "url"),
    [
        ("local", LOOPBACK),
        ("ollama:gpt-oss:20b", ""),
        ("openai:gpt-oss-120b", LOOPBACK),
        ("openai:mistral-small-latest", LOOPBACK),
        ("openai:no-such-model", OPENAI),
    ],
)
def test_nothing_is_shown_without_a_known_price(spec, url):
    assert str(cost_of(turn(spec, url))) == ""


def test_a_replayed_call_is_free_and_a_partial_sum_says_so():
    paid = turn("openai:gpt-4o-mini", OPENAI)
    assert cost_of(paid, turn("openai:gpt-4o-mini", OPENAI, replayed=True)) == cost_of(paid)
    assert str(cost_of(paid, turn("local", LOOPBACK))) == "est. $0.75 (some calls have no known price)"
    assert [str(Cost(dollars, 1)) for dollars in (0.00004, 0.01234)] == ["est. under $0.0001", "est. $0.0123"]


def test_the_price_list_is_not_loaded_at_the_start():
    check = "import sys, glassloop.log.cost; sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
