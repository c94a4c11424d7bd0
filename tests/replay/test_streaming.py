"""Each provider's own client reads a converted reply. `test_any_graph.py` does the same through LangChain's."""

import json

import anthropic
import httpx
import httpx2
import ollama
import openai
import pytest

from glassloop.replay.streaming import converted

ARGUMENTS = {"order": "7"}
CHAT = {
    "id": "c",
    "object": "chat.completion",
    "choices": [
        {
            "index": 0,
            "finish_reason": "tool_calls",
            "message": {
                "role": "assistant",
                "content": "One moment.",
                "tool_calls": [{"id": "a", "type": "function", "function": {"name": "find", "arguments": "{}"}}],
            },
        }
    ],
    "usage": {"prompt_tokens": 3, "completion_tokens": 2, "total_tokens": 5},
}
RESPONSE = {
    "id": "r",
    "status": "completed",
    "output": [
        {
            "type": "reasoning",
            "id": "0",
            "summary": [{"type": "summary_text", "text": "Hm."}],
            "encrypted_content": "x",
        },
        {"type": "message", "id": "1", "content": [{"type": "output_text", "text": "One moment.", "annotations": []}]},
        {"type": "function_call", "id": "2", "call_id": "a", "name": "find", "arguments": json.dumps(ARGUMENTS)},
    ],
}
MESSAGE = {
    "id": "m",
    "type": "message",
    "role": "assistant",
    "content": [
        {"type": "thinking", "thinking": "Hm.", "signature": "x"},
        {"type": "text", "text": "One moment.", "citations": [{"type": "char_location", "cited_text": "moment"}]},
        {"type": "tool_use", "id": "a", "name": "find", "input": ARGUMENTS},
    ],
    "stop_reason": "tool_use",
    "stop_sequence": None,
    "usage": {"input_tokens": 3, "output_tokens": 2},
}


def streaming(api, whole):
    """The options for a client whose server streams this reply."""
    content_type, body = converted(api, json.dumps(whole), streamed=True)
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, headers={"Content-Type": content_type}, text=body))
    return {"api_key": "key", "base_url": "http://127.0.0.1", "http_client": httpx2.Client(transport=transport)}


@pytest.mark.parametrize(
    ("api", "whole"), [("openai-chat", CHAT), ("openai-responses", RESPONSE), ("anthropic", MESSAGE)]
)
def test_a_reply_that_is_split_and_joined_again_is_the_same(api, whole):
    _, streamed = converted(api, json.dumps(whole), streamed=True)
    assert json.loads(converted(api, streamed, streamed=False)[1]) == whole


def test_the_stream_helpers_of_the_clients_build_the_whole_reply():
    client = openai.OpenAI(**streaming("openai-chat", CHAT))
    with client.chat.completions.stream(model="m", messages=[]) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.content, message.tool_calls[0].function.name) == ("One moment.", "find")
    client = openai.OpenAI(**streaming("openai-responses", RESPONSE))
    with client.responses.stream(model="m", input="") as stream:
        assert [event.snapshot for event in stream if event.type == "response.output_text.delta"] == ["One moment."]
    client = anthropic.Anthropic(**streaming("anthropic", MESSAGE))
    with client.messages.stream(model="m", messages=[], max_tokens=9) as stream:
        thought, said, call = stream.get_final_message().content
    assert (thought.signature, said.text, len(said.citations), call.input) == ("x", "One moment.", 1, ARGUMENTS)


def test_ollamas_lines_are_joined():
    call = {"function": {"name": "find", "arguments": ARGUMENTS}}
    pieces = [{"thinking": "Hm."}, {"content": "One "}, {"content": "moment."}, {"tool_calls": [call]}, {"content": ""}]
    lines = "\n".join(json.dumps({"message": {"role": "assistant", **piece}, "eval_count": 2}) for piece in pieces)
    _, body = converted("ollama", lines, streamed=False)
    client = ollama.Client("http://127.0.0.1", transport=httpx.MockTransport(lambda _: httpx.Response(200, text=body)))
    message = client.chat("m", []).message
    assert (message.thinking, message.content, message.tool_calls[0].function.name) == ("Hm.", "One moment.", "find")


def test_a_reply_that_cannot_be_read_is_not_converted():
    assert converted("anthropic", "<html>", streamed=False) is None
    assert converted("openai-embeddings", "{}", streamed=True) is None
