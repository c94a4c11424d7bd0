"""Google's Gemini API."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_google_genai import ChatGoogleGenerativeAI

from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress
from glassloop.models.boundary import Boundary
from glassloop.models.images import USUAL
from glassloop.models.prepare_history import with_images_for
from glassloop.models.workarounds import Workaround

from . import NO_KEY

NO_GIF = replace(USUAL, formats=("PNG", "JPEG", "MPO", "WEBP"))

for library in ("google_genai", "langchain_google_genai"):  # they would print what the step already says
    logging.getLogger(library).addHandler(logging.NullHandler())


class Gemini(Boundary, ChatGoogleGenerativeAI):
    def send(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        return self._stream(with_images_for(NO_GIF, messages), **options)


def create(name: str, address: ModelAddress | None, limits: Limits) -> Boundary:
    # This client counts attempts and not retries, and takes 0 to mean its default.
    options: dict[str, Any] = {"model": name, "timeout": limits.timeout, "max_retries": 1}
    if address:
        url = address.url or PROVIDERS["google_genai"].url
        options |= {"base_url": url, "api_key": address.key or NO_KEY, "vertexai": False}
    model = Gemini(**options)
    model.include_thoughts = (model.profile or {}).get("reasoning_output") or None
    return model
