"""From a model's spec to a chat model behind the boundary."""

from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import httpx2
from langchain.chat_models import init_chat_model
from langchain.chat_models.base import _BUILTIN_PROVIDERS

from glassloop.config.errors import ExplainedError, UsageError, summary
from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress, split

from . import local
from .boundary import Boundary, capture_request
from .openai_compatible import OpenAICompatible, StreamingClient

EXTRAS = {"anthropic": "anthropic", "google_genai": "google", "ollama": "ollama"}
KEY_NAMES = {"google_genai": "GOOGLE_API_KEY"}
OPENAI = "https://api.openai.com/v1"
NO_KEY = "none"  # the client insists on one, and a server that needs none ignores it


def check_model(spec: str) -> None:
    provider, name = split(spec)
    if provider == "local":
        try:
            local.find(spec)
        except local.LocalModelError as error:
            raise UsageError(str(error)) from error
        return
    if provider not in _BUILTIN_PROVIDERS:
        raise UsageError(
            f"There is no provider {provider!r}. For an OpenAI-compatible server write openai:{spec}; "
            f"other providers are {', '.join(EXTRAS)} and the rest that LangChain knows."
        )
    package = _BUILTIN_PROVIDERS[provider][0]
    try:
        import_module(package)
    except ImportError as error:
        what = f'".[{EXTRAS[provider]}]" in the project\'s folder' if provider in EXTRAS else package.split(".")[0]
        raise UsageError(f"{provider}:{name} needs a package that is not installed. Run: pip install {what}") from error


@lru_cache(maxsize=32)
def connect(spec: str, server: ModelAddress, limits: Limits) -> Boundary:
    """Calls nothing yet. For a local model, `server` is the llama.cpp server that runs it."""
    provider, name = split(spec)
    key = server.key if server.provider == provider else ""
    if provider == "local":
        weights = local.find(spec)
        model = _openai(weights.title, server.url, key, limits.local_timeout, proxies=False, temperature=0)
        model._title, model._context = weights.title, weights.context
    else:
        model = _openai(name, server.url, key, limits.timeout) if provider == "openai" else _other(spec, key, limits)
        model._title, model._context = spec, (model.profile or {}).get("max_input_tokens") or 0
    model._context = limits.context_tokens or model._context
    # With the name, since behind a router each model has signatures of its own.
    model._origin = f"{httpx2.URL(server.url or OPENAI).host} {name}" if provider == "openai" else provider
    model._key_name = KEY_NAMES.get(provider, f"{provider.upper()}_API_KEY")
    return model


def _openai(name: str, url: str, key: str, timeout: float, proxies: bool = True, **options: Any) -> Boundary:
    # The URL and the key are always given, so that the client never pairs either with one from the environment.
    options |= {"base_url": url or OPENAI, "api_key": key or NO_KEY, "timeout": timeout}
    options |= {"http_client": _client(proxies), "max_retries": 0, "stream_usage": True, "use_responses_api": False}
    model = OpenAICompatible(model=name, **options)
    model._captured = True
    return model


def _other(spec: str, key: str, limits: Limits) -> Boundary:
    package, class_name, _ = _BUILTIN_PROVIDERS[split(spec)[0]]
    provider_class = getattr(import_module(package), class_name)
    wanted: dict[str, Any] = {"timeout": limits.timeout, "max_retries": 0, **({"api_key": key} if key else {})}
    if spec.startswith("ollama:"):
        wanted["client_kwargs"] = {"timeout": limits.timeout}
    if captured := spec.startswith("anthropic:"):
        wanted["http_client"] = _client(proxies=True)
    accepted = {name for key, field in provider_class.model_fields.items() for name in (key, field.alias)}
    try:
        model: Any = init_chat_model(spec, **{name: value for name, value in wanted.items() if name in accepted})
    except Exception as error:
        raise ExplainedError(f"{spec} could not be set up. Check its key and settings. {summary(error)}") from error
    guarded = _guarded(model.__class__).model_construct(model.model_fields_set, **dict(model))
    guarded.__pydantic_private__ = (guarded.__pydantic_private__ or {}) | (model.__pydantic_private__ or {})
    guarded._captured = captured
    return guarded


@cache
def _guarded(provider_class: type) -> type[Boundary]:
    return type(provider_class.__name__, (Boundary, provider_class), {"__module__": __name__})


@cache
def _client(proxies: bool) -> httpx2.Client:
    hooks = {"request": [capture_request]}
    return StreamingClient(event_hooks=hooks, trust_env=proxies, limits=httpx2.Limits(max_connections=None))
