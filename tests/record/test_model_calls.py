"""Every model call is recorded, whichever client makes it, and can be answered from the recording."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import aiohttp
import anthropic
import httpx
import ollama
import openai
import pytest
import requests
from google import genai
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import BaseChatModel, FakeListChatModel
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from pydantic import BaseModel

from glassloop.log import captions, wire
from glassloop.log import events as e
from glassloop.log.inspection import Inspection
from tests.record.tape import Tape
from tests.support.recording import Recording, graph_of, recorded

KEY = "a-key-that-no-variable-holds"
ASKED = [{"role": "user", "content": "Where?"}]
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
CHAT = {"model": "m", "choices": [{"index": 0, "message": {"role": "assistant", "content": "Oslo"}}], "usage": USAGE}
SAID = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Oslo"}]}
GEMINI = {
    "candidates": [{"content": {"role": "model", "parts": [{"text": "Oslo"}]}}],
    "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 3, "thoughtsTokenCount": 2},
}
CHUNKS = [{"choices": [{"index": 0, "delta": {"content": text}}]} for text in ("Os", "lo")]
REPLIES = {
    "/completions": CHAT,
    "/responses": {"model": "m", "output": [SAID], "usage": {"input_tokens": 10, "output_tokens": 5}},
    "/embeddings": {"data": [{"index": 0, "embedding": [0.5]}], "usage": {"prompt_tokens": 7, "total_tokens": 7}},
    "/messages": {
        "content": [{"type": "text", "text": "Oslo"}],
        "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 5},
    },
    ":generateContent": GEMINI,
    "/api/chat": {"message": {"role": "assistant", "content": "Oslo"}, "prompt_eval_count": 10, "eval_count": 5},
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.server.bodies.append(body := self.rfile.read(int(self.headers["Content-Length"])).decode())
        path, kind = self.path.partition("?")[0], "application/json"
        status, reply = self.server.first.pop(0) if self.server.first else (200, None)
        if json.loads(body).get("stream") or ":stream" in path:
            chunks = [GEMINI] if ":stream" in path else [*CHUNKS, {"choices": [], "usage": USAGE}]
            kind, text = "text/event-stream", "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        else:
            text = json.dumps(reply or next(reply for end, reply in REPLIES.items() if path.endswith(end)))
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", len(packed := gzip.compress(text.encode())))
        self.send_header("retry-after-ms", 1)
        self.end_headers()
        self.wfile.write(packed)


@pytest.fixture
def service():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.bodies, server.first = f"http://127.0.0.1:{server.server_port}", [], []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def chat_model(url, **options):
    return ChatOpenAI(model="m", base_url=url, api_key=KEY, **options)


def completions(url, client=openai.OpenAI):
    return client(base_url=url, api_key=KEY).chat.completions


def gemini(url):
    return genai.Client(api_key=KEY, http_options={"base_url": url})


def text_of(chunks):
    return "".join(chunk.choices[0].delta.content for chunk in chunks if chunk.choices)


def gemini_whole(url):
    client = gemini(url)
    return client.models.generate_content(model="m", contents="Where?").text


def requests_streamed(url):
    response = requests.post(
        f"{url}/chat/completions", json={"model": "m", "messages": ASKED, "stream": True}, stream=True
    )
    chunks = [json.loads(line[6:]) for line in response.iter_lines() if line]
    return "".join(choice["delta"]["content"] for chunk in chunks for choice in chunk["choices"])


SYNC = {
    "langchain": lambda url: chat_model(url).invoke(ASKED).text,
    "langchain streamed": lambda url: "".join(chunk.text for chunk in chat_model(url).stream(ASKED)),
    "openai": lambda url: completions(url).create(model="m", messages=ASKED).choices[0].message.content,
    "openai streamed": lambda url: text_of(completions(url).create(model="m", messages=ASKED, stream=True)),
    "responses": lambda url: (
        openai.OpenAI(base_url=url, api_key=KEY).responses.create(model="m", input="Where?").output_text
    ),
    "anthropic": lambda url: (
        anthropic.Anthropic(base_url=url, api_key=KEY)
        .messages.create(model="m", max_tokens=9, messages=ASKED)
        .content[0]
        .text
    ),
    "gemini": gemini_whole,
    "ollama": lambda url: ollama.Client(url).chat("m", ASKED).message.content,
    "requests": lambda url: requests.post(f"{url}/api/chat?key={KEY}", json={"model": "m", "messages": ASKED}).json()[
        "message"
    ]["content"],
    "requests streamed": requests_streamed,
}


async def langchain_async(url):
    return (await chat_model(url).ainvoke(ASKED)).text


async def openai_async(url):
    chunks = await completions(url, openai.AsyncOpenAI).create(model="m", messages=ASKED, stream=True)
    return text_of([chunk async for chunk in chunks])


async def gemini_async(url):
    async with gemini(url).aio as client:
        return (await client.models.generate_content(model="m", contents="Where?")).text


async def gemini_async_streamed(url):
    async with gemini(url).aio as client:
        return "".join(
            [c.text async for c in await client.models.generate_content_stream(model="m", contents="Where?")]
        )


async def plain_aiohttp(url):
    request = {"model": "m", "messages": ASKED}
    async with aiohttp.ClientSession() as session, session.post(f"{url}/api/chat", json=request) as response:
        response.raise_for_status()
        return (await response.json())["message"]["content"]


ASYNC = {
    ask.__name__: ask for ask in (langchain_async, openai_async, gemini_async, gemini_async_streamed, plain_aiohttp)
}


@pytest.mark.parametrize("client", [*SYNC, *ASYNC])
def test_a_call_is_recorded_as_sent_and_received_and_can_be_replayed(service, client):
    async def ask_async(state):
        return {"messages": [("ai", await ASYNC[client](service.url))]}

    graph = graph_of(ask_async if client in ASYNC else lambda state: {"messages": [("ai", SYNC[client](service.url))]})
    first = recorded(graph, asynchronous=client in ASYNC)
    [reply] = first.turn.replies
    assert (reply.text, reply.tokens, first.turn.answer) == ("Oslo", (10, 5), "Oslo")
    request = Inspection(first.turn, [], []).request(reply.call)
    assert [request.body] == service.bodies
    assert "Where?" in json.dumps(wire.read_request(request.url, request.body).messages)
    assert KEY not in "".join(event.model_dump_json() for event in first.turn.events)

    again = recorded(graph, tape=Tape(first), asynchronous=client in ASYNC)
    assert (again.turn.answer, again.turn.replies[0].replayed, len(service.bodies)) == ("Oslo", True, 1)


def test_embeddings_are_counted_and_are_no_part_of_the_chat(service):
    embeddings = OpenAIEmbeddings(base_url=service.url, api_key=KEY, check_embedding_ctx_length=False)
    turn = recorded(graph_of(lambda state: embeddings.embed_query("Oslo") and {})).turn
    assert (turn.tokens, turn.transcript) == ((7, 0), [])
    assert [captions.doing(step) for step in turn.steps.values()] == ["gets embeddings"]


def test_the_recorder_makes_no_model_stream(service):
    recorded(graph_of(lambda state: {"messages": [chat_model(service.url).invoke(ASKED)]}))
    assert not json.loads(service.bodies[0]).get("stream")


def test_other_requests_and_those_outside_a_run_are_not_recorded(service):
    def post(state):
        httpx.post(f"{service.url}/channels/messages", json={"message": "Hello"})

    recording = recorded(graph_of(post))
    SYNC["openai"](service.url)
    assert len(service.bodies) == 2
    assert not recording.turn.replies


def test_the_clients_own_retry_is_an_attempt_of_the_same_call(service):
    service.first = [(500, {"error": {"message": "Later"}})]
    [reply] = recorded(graph_of(lambda state: {"messages": [chat_model(service.url).invoke(ASKED)]})).turn.replies
    assert ([each.status for each in reply.received], reply.tokens) == ([500, 200], (10, 5))


def test_a_key_that_the_server_quotes_is_hidden(service):
    service.first = [(401, {"error": {"message": f"Wrong key {KEY}"}})]
    turn = Recording().run(graph_of(lambda state: SYNC["openai"](service.url))).turn
    [reply] = turn.replies
    assert reply.cut_off == "The server answered HTTP 401."
    assert "Wrong key [key hidden]" in reply.received[0].text
    assert "Wrong key [key hidden]" in turn.end.message


def test_each_call_of_a_batch_has_its_own_request(service):
    model = chat_model(service.url)
    recording = recorded(graph_of(lambda state: model.batch(["one", "two", "three"]) and {}))
    assert recording.turn.tokens == (30, 15)
    assert len({sent.call for sent in recording.events(e.RequestSent) if sent.url}) == 3


def test_tokens_are_not_counted_again_for_a_cached_reply_or_a_wrapping_model(service):
    inner = chat_model(service.url, cache=InMemoryCache())

    class Wrapper(BaseChatModel):
        _llm_type = property(lambda self: "wrapper")

        def _generate(self, messages, *args, **options):
            return ChatResult(generations=[ChatGeneration(message=inner.invoke(messages))])

    turn = recorded(graph_of(lambda state: {"messages": [Wrapper().invoke(ASKED), inner.invoke(ASKED)]})).turn
    assert (len(service.bodies), turn.tokens) == (1, (10, 5))


def test_the_request_of_a_model_that_uses_no_http_is_rebuilt():
    recording = recorded(graph_of(lambda state: {"messages": [FakeListChatModel(responses=["Oslo"]).invoke(ASKED)]}))
    [sent] = recording.events(e.RequestSent)
    assert (sent.url, json.loads("".join(sent.delta))["messages"]) == ("", ASKED)


def test_structured_output_is_not_a_call_that_did_not_run(service):
    class Place(BaseModel):
        city: str

    call = {"id": "1", "type": "function", "function": {"name": "Place", "arguments": '{"city": "Oslo"}'}}
    service.first = [(200, {"choices": [{"index": 0, "message": {"role": "assistant", "tool_calls": [call]}}]})]
    model = chat_model(service.url).with_structured_output(Place, method="function_calling")
    turn = recorded(graph_of(lambda state: {"messages": [("ai", model.invoke(ASKED).city)]})).turn
    assert (turn.tool_calls, [reply.text for reply in turn.transcript]) == ({}, ["Oslo"])
    assert [captions.doing(step) for step in turn.steps.values()] == ["gets structured output"]
