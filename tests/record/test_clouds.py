"""Models on Bedrock, Vertex and Azure, through their real clients. Each has made-up credentials and a loopback URL."""

import json

import anthropic
import botocore.session
import openai
import pytest
from botocore.config import Config
from langchain_core.embeddings import Embeddings

from glassloop.log import events as e
from glassloop.log import wire
from glassloop.log.wire import event_stream
from tests.record.tape import Tape
from tests.record.test_http import run, service  # noqa: F401

KEY = "made-up-key-6b1d8f3a0c5e"
ASKED = {"messages": [{"role": "user", "content": "Where?"}], "max_tokens": 9}
CLAUDE = "anthropic.claude-sonnet-4-5-20250929-v1:0"
USAGE = {"input_tokens": 10, "output_tokens": 5}


def chunks(*texts):
    deltas = ({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": t}} for t in texts)
    start = {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": USAGE}}
    return "".join(f"{json.dumps(chunk)}\n" for chunk in (start, *deltas, {"type": "message_stop"}))


def ask_bedrock(url):
    client = anthropic.AnthropicBedrock(api_key=KEY, aws_region="us-east-1", base_url=url)
    stream = client.messages.create(model=CLAUDE, stream=True, **ASKED)
    return "".join(chunk.delta.text for chunk in stream if chunk.type == "content_block_delta")


@pytest.mark.parametrize(("said", "kept"), [(("Os", "lo"), "Oslo"), ((KEY[:9], KEY[9:]), "[key hidden]")])
def test_bedrocks_binary_stream_is_kept_exactly_but_for_a_key(said, kept, service):  # noqa: F811
    frames = event_stream.from_lines(chunks(*said))
    service.replies[f"/model/{CLAUDE}/invoke-with-response-stream"] = [frames, event_stream.CONTENT_TYPE]
    recording, got = run(lambda: ask_bedrock(service.url))
    [reply], [sent] = recording.turn.replies, recording.events(e.RequestSent)
    assert (got, reply.text, reply.tokens, wire.model_in(sent.url)) == ("".join(said), kept, (10, 5), CLAUDE)
    assert (reply.received[0].data == frames) == (got == kept)
    assert run(lambda: ask_bedrock(service.url), Tape(recording))[1] == kept
    assert len(service.seen) == 1


def test_claude_on_vertex_is_read_as_anthropics(service):  # noqa: F811
    path = "/publishers/anthropic/models/claude-sonnet-4-5@20250929:rawPredict"
    answer = {"content": [{"type": "text", "text": "Oslo"}], "usage": USAGE}
    service.replies[f"/projects/p/locations/global{path}"] = [json.dumps(answer).encode()]
    client = anthropic.AnthropicVertex(region="global", project_id="p", access_token=KEY, base_url=service.url)
    recording, _ = run(lambda: client.messages.create(model="claude-sonnet-4-5@20250929", system="Be brief", **ASKED))
    [reply], [sent] = recording.turn.replies, recording.events(e.RequestSent)
    assert (reply.text, reply.tokens, wire.portable_path(sent.url)) == ("Oslo", (10, 5), path)
    prompt = wire.read_request(path, service.seen[0][2].decode())
    assert (prompt.model, prompt.messages[0]["content"]) == ("claude-sonnet-4-5@20250929", "Be brief")


def test_an_azure_deployment_is_the_model_in_an_export_too(service):  # noqa: F811
    client = openai.AzureOpenAI(azure_endpoint=service.url, api_version="2024-10-21", api_key=KEY)
    [sent] = run(lambda: client.chat.completions.create(model="large", **ASKED))[0].events(e.RequestSent)
    exported = wire.portable_path(sent.url)
    assert exported == "/openai/deployments/large/chat/completions?api-version=2024-10-21" == service.seen[0][1]
    assert (wire.portable_path(exported), wire.model_in(exported)) == (exported, "large")


def test_an_embedder_on_botocore_is_recorded_and_gives_its_recorded_vectors(service):  # noqa: F811
    credentials = {"aws_access_key_id": "MADEUP", "aws_secret_access_key": KEY, "region_name": "us-east-1"}
    settings = {"endpoint_url": service.url, "config": Config(defaults_mode="legacy"), **credentials}
    client = botocore.session.Session().create_client("bedrock-runtime", **settings)

    class Titan(Embeddings):
        def embed_documents(self, texts):
            return [*map(self.embed_query, texts)]

        def embed_query(self, text):
            reply = client.invoke_model(modelId="titan", body=json.dumps({"inputText": text}))
            return json.load(reply["body"])["embedding"]

    service.replies["/model/titan/invoke"] = [b'{"embedding": [0.1, 0.2]}']
    recording, vectors = run(lambda: Titan().embed_documents(["tea"]))
    embedding, request = recording.turn.outside_calls.values()
    assert (vectors, embedding.start.texts, embedding.inner) == ([[0.1, 0.2]], ("tea",), [request])
    assert (request.start.body.text, request.end.body.text) == ('{"inputText": "tea"}', '{"embedding": [0.1, 0.2]}')
    client = None
    assert run(lambda: Titan().embed_documents(["tea"]), Tape(recording))[1] == vectors
