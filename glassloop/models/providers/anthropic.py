"""Anthropic's Messages API."""

from collections.abc import Iterator
from typing import Any

from langchain_anthropic import ChatAnthropic
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatGenerationChunk

from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress
from glassloop.log.files import file_in, files_in
from glassloop.models.boundary import Boundary
from glassloop.models.http_client import http_client
from glassloop.models.images import scaled_down
from glassloop.models.workarounds import Workaround

from . import NO_KEY


class Anthropic(Boundary, ChatAnthropic):
    def send(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        return self._stream(list(map(_with_small_images, messages)), **options)


def _with_small_images(message: BaseMessage) -> BaseMessage:
    """Anthropic refuses an image of over 5 MB in base64 or 8,000 pixels a side, as many photos and screenshots are."""

    def small(block: Any) -> Any:
        file = file_in(block)
        scaled = file and file.is_image and scaled_down(file, 2000, over_side=8000, over_bytes=3_700_000)
        return scaled.block() if scaled else block

    if not files_in(message.content):
        return message
    return message.model_copy(update={"content": list(map(small, message.content))})


def create(name: str, address: ModelAddress | None, limits: Limits) -> Boundary:
    options: dict[str, Any] = {"model": name, "timeout": limits.timeout, "max_retries": 0, "http_client": http_client()}
    if address:
        options |= {"base_url": address.url or PROVIDERS["anthropic"].url, "api_key": address.key or NO_KEY}
    return Anthropic(**options)
