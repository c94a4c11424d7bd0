"""The places that the Model form offers, and the models that each of them has."""

import os
import re
from dataclasses import dataclass
from typing import Any, Literal

from glassloop.config.errors import ExplainedError
from glassloop.config.model_spec import PROVIDERS, ModelAddress, address_in_environment

LISTING_TIMEOUT = 10  # seconds
NOT_FOR_CHAT = re.compile(r"embed|whisper|tts|transcribe|realtime|audio|moderation|dall-e|image|sora|davinci|babbage")
OTHER_TYPES = ("embedding", "image", "video", "audio", "transcribe", "moderation", "rerank")


@dataclass(frozen=True)
class Service:
    title: str
    provider: str  # in a model's spec; empty if the user writes the whole spec
    default_url: str = ""
    key: Literal["needed", "optional", "none"] = "needed"
    url_variable: str = ""
    if_empty: str = "Type a model's name instead."  # what to do if it lists no models

    @property
    def url(self) -> str:
        """The address to fill in."""
        if self.provider in PROVIDERS and self.provider != "openai":
            return address_in_environment(self.provider).url or PROVIDERS[self.provider].url
        return os.environ.get(self.url_variable, "").strip() or self.default_url


OPENAI = Service("OpenAI", "openai", PROVIDERS["openai"].url)
OLLAMA = Service("Ollama", "ollama", key="none", if_empty="Get one with: ollama pull qwen3")
LM_STUDIO = Service(
    "LM Studio", "openai", "http://127.0.0.1:1234/v1", "none", "LM_STUDIO_API_BASE", "Download one in LM Studio."
)
ANOTHER_SERVER = Service("Another server", "openai", key="optional", url_variable="OPENAI_BASE_URL")
ANOTHER_PROVIDER = Service("Another LangChain provider", "", key="optional")
BUILT_IN = Service("Built in", "local", key="none")

SERVICES = (
    OPENAI,
    Service("Anthropic", "anthropic"),
    Service("Gemini", "google_genai"),
    Service("OpenRouter", "openai", "https://openrouter.ai/api/v1", url_variable="OPENROUTER_API_BASE"),
    OLLAMA,
    LM_STUDIO,
    ANOTHER_SERVER,
    ANOTHER_PROVIDER,
    BUILT_IN,
)


def service_of(provider: str, url: str) -> Service:
    offered = [service for service in SERVICES if service.provider == provider]
    if provider == "openai":
        return next((service for service in offered if service.url.rstrip("/") == url.rstrip("/")), ANOTHER_SERVER)
    return offered[0] if offered else ANOTHER_PROVIDER


def list_models(address: ModelAddress) -> list[str]:
    """Asks the server for its chat models. The address must have a URL."""
    from .connect import check_installed
    from .provider_errors import explain_listing

    check_installed(address.provider)
    try:
        return sorted({name for name in _names_at(address) if not NOT_FOR_CHAT.search(name)})
    except Exception as error:
        raise ExplainedError(explain_listing(error, address.server_name)) from error


def _names_at(address: ModelAddress) -> list[str]:
    from .providers import NO_KEY

    url, key = address.url, address.key or NO_KEY
    if address.provider == "anthropic":
        from anthropic import Anthropic

        with Anthropic(base_url=url, api_key=key, timeout=LISTING_TIMEOUT, max_retries=0) as anthropic:
            return [model.id for model in anthropic.models.list(limit=1000).data]
    if address.provider == "google_genai":
        from google.genai import Client, types

        options = types.HttpOptions(base_url=url, api_version="v1beta", timeout=LISTING_TIMEOUT * 1000)
        with Client(api_key=key, vertexai=False, http_options=options) as google:
            models = google.models.list(config={"page_size": 1000}).page
        chat_models = [model for model in models if "generateContent" in (model.supported_actions or ())]
        return [str(model.name).removeprefix("models/") for model in chat_models]
    if address.provider == "ollama":
        import ollama

        headers = {"Authorization": f"Bearer {key}"}
        with ollama.Client(url.removesuffix("/v1"), timeout=LISTING_TIMEOUT, headers=headers) as client:
            return [str(model.model) for model in client.list().models]
    from openai import OpenAI

    url, query = url.partition("?")[0], address.query
    with OpenAI(base_url=url, default_query=query, api_key=key, timeout=LISTING_TIMEOUT, max_retries=0) as openai:
        reply: Any = openai.get("/models", cast_to=object)
    listed = reply if isinstance(reply, list) else reply.get("data") or []  # Together sends a bare list
    return [model["id"] for model in listed if _chats_with_tools(model)]


def _chats_with_tools(model: dict[str, Any]) -> bool:
    """As far as the server says: Together gives each model's type, and OpenRouter the parameters that it takes."""
    return model.get("type") not in OTHER_TYPES and "tools" in model.get("supported_parameters", ["tools"])
