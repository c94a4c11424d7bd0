"""Ollama's own API. Unlike its OpenAI-compatible one, it lets a request set the size of the context."""

import re
from collections.abc import Iterator
from typing import Any

import ollama
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_ollama import ChatOllama

from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress, address_in_environment
from glassloop.log.to_json import to_json
from glassloop.models.boundary import Boundary
from glassloop.models.prepare_history import size_of
from glassloop.models.provider_errors import NO_MODEL, too_long
from glassloop.models.workarounds import DROP_IMAGES, DROP_PDFS, Workaround

from . import NO_KEY

CONTEXT = 16_384  # tokens, unless the model has fewer. Many models allow far more than a laptop has memory for.


class Ollama(Boundary, ChatOllama):
    def send(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        # Where other servers refuse a prompt that is too long, Ollama cuts it and says nothing.
        if self._context and size_of(messages) + len(to_json(options.get("tools", ""))) // 4 > self._context:
            raise too_long(self._title, f"or raise --context-tokens from {self._context:,}")
        return self._stream(messages, **options)


def create(name: str, address: ModelAddress | None, limits: Limits) -> Boundary:
    """Asks the server about the model."""
    address = address or address_in_environment("ollama")
    url = (address.url or PROVIDERS["ollama"].url).rstrip("/").removesuffix("/v1")
    client_options: dict[str, Any] = {
        "timeout": limits.timeout,
        "headers": {"Authorization": f"Bearer {address.key or NO_KEY}"},
    }
    about = _about(name, url, client_options)
    trained = next((size for key, size in (about.modelinfo or {}).items() if key.endswith(".context_length")), None)
    in_modelfile = re.search(r"num_ctx\s+(\d+)", about.parameters or "")
    wanted = limits.context_tokens or (int(in_modelfile[1]) if in_modelfile else CONTEXT)
    context, thinks = min(wanted, trained or wanted), "thinking" in (about.capabilities or ())
    model = Ollama(model=name, base_url=url, client_kwargs=client_options, num_ctx=context, reasoning=thinks or None)
    model._context, model._origin = context, f"ollama {name}"
    is_blind = about.capabilities and "vision" not in about.capabilities
    model._workarounds = frozenset({DROP_PDFS, DROP_IMAGES} if is_blind else {DROP_PDFS})
    return model


def _about(name: str, url: str, client_options: dict[str, Any]) -> ollama.ShowResponse:
    try:
        with ollama.Client(url, **client_options) as client:
            about: ollama.ShowResponse = client.show(name)
            return about
    except (ollama.ResponseError, ValueError) as error:
        if NO_MODEL.search(str(error)):
            raise
        return ollama.ShowResponse(model_info={})  # a proxy may pass on nothing but chats
