"""Which model to call, where and with what key. A key is never stored."""

import os
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from .errors import UsageError
from .keys import NAME_OF_A_KEY, guard

DEFAULT_OPENAI = "openai:gpt-5.4-mini"


@dataclass(frozen=True)
class Provider:
    url: str  # of its own service
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", ("OPENAI_BASE_URL",), ("OPENAI_API_KEY",)),
    "anthropic": Provider(
        "https://api.anthropic.com", ("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"), ("ANTHROPIC_API_KEY",)
    ),
    "google_genai": Provider(
        "https://generativelanguage.googleapis.com", ("GOOGLE_GEMINI_BASE_URL",), ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    ),
    "ollama": Provider("http://127.0.0.1:11434", ("OLLAMA_HOST",), ("OLLAMA_API_KEY",)),
}


@dataclass(frozen=True)
class ModelAddress:
    """A server and its key, which are only ever used together. No URL means the provider's own service."""

    url: str = ""
    key: str = field(default="", repr=False)
    provider: str = "openai"  # a model of another provider ignores this address, and takes the environment's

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
            raise UsageError("The base URL is not valid. Write it like http://localhost:8000/v1.")
        in_query = [value for name, value in self.query.items() if NAME_OF_A_KEY.search(name)]
        for secret in (parts.password or "", *in_query):
            guard(secret)

    @property
    def query(self) -> dict[str, str]:
        """Of the URL, such as Azure's `api-version`. OpenAI's client needs it apart, or adds its paths after it."""
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def server_name(self) -> str:
        """The host and port, to show."""
        return urlsplit(self.url).netloc.rpartition("@")[2]


def address_in_environment(provider: str) -> ModelAddress:
    def first_set(names: tuple[str, ...]) -> str:
        return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")

    url, key = first_set(PROVIDERS[provider].url_variables), first_set(PROVIDERS[provider].key_variables)
    if provider == "ollama" and url and "://" not in url:  # OLLAMA_HOST may be only a host, with or without a port
        url = f"http://{url}" if ":" in url.rpartition("]")[2] else f"http://{url}:11434"
    return ModelAddress(url, key, provider)


def is_local(spec: str) -> bool:
    return spec.partition(":")[0] == "local"


def split(spec: str) -> tuple[str, str]:
    """The provider and the model's name."""
    provider, _, name = spec.partition(":")
    if not (spec == "local" or (provider and name)):
        raise UsageError(f"The model {spec!r} names no provider. Write openai:{provider or 'NAME'}, or local.")
    return provider, name
