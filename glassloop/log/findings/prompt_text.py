"""A request as the text that the model reads. Two kinds of finding measure it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .. import wire
from ..find_attachments import without_files

CHARACTERS_PER_TOKEN = 4  # roughly, in English
BETWEEN_MESSAGES = "\0"
NOT_READ = ("role", "type", "cache_control")


@dataclass(frozen=True)
class PromptText:
    model: str
    tools: str  # providers put them first
    messages: str


def prompt_text(url: str, pieces: list[str]) -> PromptText:
    prompt = wire.read_request(url, "".join(pieces))
    messages = (" ".join(_texts(without_files(message, []))) for message in prompt.messages)
    return PromptText(prompt.model, " ".join(_texts(prompt.tools)), BETWEEN_MESSAGES.join(messages))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [item for name, item in value.items() if name not in NOT_READ]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)
