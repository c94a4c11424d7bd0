"""The smallest built-in model itself. The first run downloads it into the usual caches."""

import httpx2
import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from glassloop.agent.prompt import SYSTEM_PROMPT
from glassloop.agent.tools import BUILT_IN
from glassloop.models import local

TOOLS = list(BUILT_IN.values())

pytestmark = pytest.mark.real_model


@pytest.fixture(scope="module")
def endpoint():
    model = local.find("local:smollm2")
    local.prepare(model, lambda progress: None)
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
