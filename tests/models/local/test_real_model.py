"""The smallest built-in model itself. The first run downloads it into the usual caches."""

import re
from dataclasses import replace

import httpx2
import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from glassloop.agent.prompt import SYSTEM_PROMPT
from glassloop.agent.tools import BUILT_IN
from glassloop.log.events import parse_event
from glassloop.models import local
from glassloop.store.conversations import Conversation
from glassloop.web.chat.sample_run import FILE as SAMPLE_RUN
from tests.support.browser import choose, node, shown

TOOLS = list(BUILT_IN.values())

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def model():
    local.prepare(model := local.find("local:smollm2"), lambda progress: None)
    return model


@pytest.fixture(scope="module")
def endpoint(model):
    local.warm(model, SYSTEM_PROMPT, TOOLS)
    return local.serve(model)


def test_it_calls_the_calculator_and_answers_with_the_result(endpoint):
    chat = ChatOpenAI(base_url=endpoint.url, api_key=endpoint.key, streaming=True, stream_usage=True)
    agent = create_agent(chat, TOOLS, system_prompt=SYSTEM_PROMPT)
    _, request, result, answer = agent.invoke({"messages": ["What is 1234 * 5678?"]})["messages"]

    assert [call["name"] for call in request.tool_calls] == ["calculator"]
    assert result.text == "7006652"
    assert "7006652" in answer.text.replace(",", "")
    # After the warm-up, only the question was left to read.
    usage = request.usage_metadata
    assert usage["input_tokens"] - usage["input_token_details"]["cache_read"] < 30


def test_the_server_is_on_loopback_and_wants_its_key(endpoint):
    assert endpoint.url.startswith("http://127.0.0.1:")
    assert httpx2.post(f"{endpoint.url}/chat/completions", json={}, trust_env=False).status_code == 401
    assert endpoint.key not in repr(endpoint)


def test_the_default_models_prompt_has_the_tools_and_the_calls_and_no_examples(model):
    """llama.cpp applies the template, for which any weights will do."""
    add = {"name": "add", "description": "Add.", "parameters": {"type": "object"}}
    call = {"id": "1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1}'}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Go"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "2"},
    ]
    as_default = replace(model, template=local.DEFAULT.model.template, thinks=False, guesses_ahead=False)
    prompt = local.prompt_for(as_default, {"messages": messages, "tools": [{"type": "function", "function": add}]})
    system, *turns = prompt.split("<|im_end|>\n")
    assert "Be brief." in system
    assert '<tools>\n{"name": "add", "description": "Add."' in system
    reply = "<|im_start|>assistant\n<think>\n\n</think>\n"
    assert turns == [
        "<|im_start|>user\nGo",
        reply + '<tool_call>\n{"name": "add", "arguments": {"a": 1}}\n</tool_call>',
        "<|im_start|>user\n<tool_response>\n2\n</tool_response>",
        reply,
    ]


def test_the_inspector_shows_the_prompt_as_the_model_reads_it(model, chat, serve, page):
    recorded = re.sub(r"SmolLM[\w. ]+B", model.title, SAMPLE_RUN.read_text(encoding="utf-8"))
    chat.store.create(Conversation("sample", "Sample"), [[*map(parse_event, recorded.splitlines())]])
    page.goto(serve().url + "?c=sample")
    node(page, "agent", "done").click()
    choose(page, "Request")
    choose(page, "Prompt")
    assert '<tools>[{"name": "calculator"' in shown(page, "<|im_start|>system").inner_text()
