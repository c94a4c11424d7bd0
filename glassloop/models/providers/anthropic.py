"""Anthropic's Messages API."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from langchain_anthropic import ChatAnthropic
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk

from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress
from glassloop.log.find_attachments import files_in
from glassloop.models.boundary import Boundary
from glassloop.models.http_client import http_client
from glassloop.models.images import USUAL
from glassloop.models.prepare_history import with_images_for
from glassloop.models.workarounds import Workaround

from . import NO_KEY

MANY_IMAGES = 20  # in a request with more, history included, each must be smaller


class Anthropic(Boundary, ChatAnthropic):
    def send(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        images = sum(file.is_image for message in messages for file in files_in(message.content))
        rules = replace(USUAL, longest_side=8000 if images <= MANY_IMAGES else 2000)
        return self._stream(with_images_for(rules, messages), **options)


def create(name: str, address: ModelAddress | None, limits: Limits) -> Boundary:
    options: dict[str, Any] = {"model": name, "timeout": limits.timeout, "max_retries": 0, "http_client": http_client()}
    if address:
        options |= {"base_url": address.url or PROVIDERS["anthropic"].url, "api_key": address.key or NO_KEY}
    return Anthropic(**options)
