"""Which model to call, where and with what key. A `ModelAddress` is never stored."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from .errors import UsageError
from .keys import guard

DEFAULT_OPENAI = "openai:gpt-5.4-mini"


@dataclass(frozen=True)
class ModelAddress:
    """An OpenAI-compatible server. No URL means OpenAI's own."""

    url: str = ""
    key: str = field(default="", repr=False)
    provider: str = "openai"  # whom the key is for

    def __post_init__(self) -> None:
        guard(self.key)
        if not (self.key.isascii() and self.key.isprintable()):
            raise UsageError("The key has a character that no key has, such as a curly quote. Paste it again.")
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if self.url and not valid:
            raise UsageError("The base URL is not valid. Write it like http://localhost:11434/v1.")
        if self.url and parts.password:
            guard(parts.password)


def is_local(spec: str) -> bool:
    return spec.partition(":")[0] == "local"


def split(spec: str) -> tuple[str, str]:
    """The provider and the model's name."""
    provider, _, name = spec.partition(":")
    if not (spec == "local" or (provider and name)):
        raise UsageError(f"The model {spec!r} names no provider. Write openai:{provider or 'NAME'}, or local.")
    return provider, name
