"""Reads the requests and replies of model providers, streamed or not. What it cannot read, it leaves empty."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from ..to_json import Message
from . import anthropic, gemini, ollama, openai
from .common import Api, Json, PartialReply, Prompt, as_list

__all__ = [
    "APIS",
    "MALFORMED",
    "Api",
    "Prompt",
    "api_at",
    "chunks_of",
    "is_in_a_cloud",
    "model_in",
    "portable_path",
    "providers_path",
    "read_reply",
    "read_request",
]

APIS = {api.name: api for api in (*ollama.APIS, *openai.APIS, *anthropic.APIS, *gemini.APIS)}
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)

# A cloud that hosts another provider's models speaks that provider's API, at a path that names the model.
_MODEL = r"(?P<model>[\w.@:%-]+)"
CLOUD_PATHS = {
    f"/openai/deployments/{_MODEL}/(chat/)?completions": "openai-chat",  # Azure
    f"/openai/deployments/{_MODEL}/embeddings": "openai-embeddings",
    f"/model/(?=[^/]*(anthropic|arn)){_MODEL}/invoke(-with-response-stream)?": "anthropic",  # Bedrock
    f"/publishers/anthropic/models/(?!count-tokens){_MODEL}:(rawPredict|streamRawPredict)": "anthropic",  # Vertex
}
STREAMING_PATHS = (":streamGenerateContent", "/invoke-with-response-stream")


@lru_cache(maxsize=100)  # it is asked several times for each request
def api_at(url: str) -> Api | None:
    if in_cloud := _in_cloud(url):
        return APIS[CLOUD_PATHS[in_cloud.re.pattern.removesuffix("$")]]
    return next((api for api in APIS.values() if _match(api, url)), None)


def portable_path(url: str) -> str:
    """The path of the request at its provider or its cloud. It tells nothing of the server that it was sent to."""
    if in_cloud := _in_cloud(url):
        version = parse_qs(urlsplit(url).query).get("api-version", [""])[0]
        return in_cloud[0] + (f"?api-version={version}" if re.fullmatch(r"[\w.-]+", version) else "")
    return providers_path(url)


def providers_path(url: str) -> str:
    """The path that the request would have at the provider whose API it speaks, even if it went to a cloud."""
    api = api_at(url)
    if not (api and (found := _match(api, url))):
        return "/v1/messages" if api and api.name == "anthropic" else "/v1/chat/completions"
    return api.prefix + found[0] + ("?alt=sse" if found[0].endswith(":streamGenerateContent") else "")


def model_in(url: str) -> str:
    """Gemini and the clouds have the model's name in the URL; Azure calls it a deployment. Otherwise this is empty."""
    if in_cloud := _in_cloud(url):
        return unquote(in_cloud["model"])
    found = _match(api, url) if (api := api_at(url)) else None
    return found.groupdict().get("model", "") if found else ""


def is_in_a_cloud(url: str) -> bool:
    return _in_cloud(url) is not None


def read_request(url: str, body: str) -> Prompt:
    """A request to an unknown address, or to none, is read as one for OpenAI's Chat Completions."""
    api = api_at(url) or APIS["openai-chat"]
    try:
        options = _object(body)
        messages = [each if isinstance(each, dict) else {"content": each} for each in api.take_messages(options)]
    except MALFORMED:
        options, messages = _object(body), []
    tools = as_list(options.pop("tools", None))
    streams = bool(options.get("stream", api.name == "ollama" or any(path in url for path in STREAMING_PATHS)))
    return Prompt(api.name, model_in(url) or str(options.get("model", "")), messages, tools, options, streams)


def read_reply(api: str, text: str) -> Message:
    """As an AI message, with `usage_metadata` if the server counted the tokens."""
    draft = PartialReply()
    with suppress(*MALFORMED):  # what was read before still counts
        APIS[api].read_chunks(chunks_of(text), draft)
    return draft.message()


def _match(api: Api, url: str) -> re.Match[str] | None:
    return re.search(f"(?:{api.path})$", _path(url), re.ASCII)


def _in_cloud(url: str) -> re.Match[str] | None:
    path = _path(url)
    return next(filter(None, (re.search(f"{pattern}$", path, re.ASCII) for pattern in CLOUD_PATHS)), None)


def _path(url: str) -> str:
    try:
        return urlsplit(url).path
    except ValueError:
        return ""


def chunks_of(text: str) -> list[Json]:
    """The objects of a JSON document, of JSON Lines, or of server-sent events."""
    whole = _parsed(text)
    values = as_list(whole) if whole else [_parsed(line.removeprefix("data:")) for line in text.split("\n")]
    return [value for value in values if isinstance(value, dict)]


def _object(text: str) -> Json:
    return value if isinstance(value := _parsed(text), dict) else {}


def _parsed(text: str) -> Any:
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None
