"""Anthropic's Messages API."""

from typing import Any

from langchain_anthropic import ChatAnthropic

from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress
from glassloop.models.boundary import Boundary
from glassloop.models.http_client import http_client

from . import NO_KEY


class Anthropic(Boundary, ChatAnthropic):
    pass


def create(name: str, address: ModelAddress | None, limits: Limits) -> Boundary:
    options: dict[str, Any] = {"model": name, "timeout": limits.timeout, "max_retries": 0, "http_client": http_client()}
    if address:
        options |= {"base_url": address.url or PROVIDERS["anthropic"].url, "api_key": address.key or NO_KEY}
    return Anthropic(**options)
