"""Builds the chat model that a spec such as `openai:gpt-5.4-mini` names."""

import re
from functools import cache, lru_cache
from importlib import import_module

from glassloop.config.errors import ExplainedError, UsageError, summary
from glassloop.config.install import install_hint
from glassloop.config.limits import Limits
from glassloop.config.model_spec import PROVIDERS, ModelAddress, address_in_environment, split

from . import local
from .boundary import Boundary
from .http_client import http_client
from .provider_errors import explain
from .providers import openai, other
from .workarounds import DROP_IMAGES, DROP_PDFS

LANGCHAINS_ADVICE = re.compile(r"pip install ['\"]?([\w\[\]-]+)")  # which would miss a tool's own environment


def check_model(spec: str) -> None:
    """Raises `UsageError` if the provider is unknown or not installed. It contacts no server."""
    provider, name = split(spec)
    if provider == "local":
        try:
            local.find(spec)
        except local.LocalModelError as error:
            raise UsageError(str(error)) from error
    elif provider in PROVIDERS:
        check_installed(provider)
    else:
        _check_other(provider, name)


def check_installed(provider: str) -> None:
    try:
        import_module(f".providers.{provider}", __package__)
    except ImportError as error:
        hint = install_hint(provider.partition("_")[0])  # the extra of google_genai is google
        raise UsageError(f"This provider needs a package that is not installed. {hint}") from error


@cache
def _check_other(provider: str, name: str) -> None:
    try:
        other.create(provider, name, None, Limits())
    except ImportError as error:
        hint = install_hint(advised[1]) if (advised := LANGCHAINS_ADVICE.search(str(error))) else error
        raise UsageError(f"{provider}:{name} needs a package that is not installed. {hint}") from error
    except Exception as error:  # any other may be cured by the key or the URL that the turn is given
        if "Unsupported provider" in str(error):
            raise UsageError(
                f"There is no provider {provider!r}. For an OpenAI-compatible server write openai:{provider}:{name}; "
                f"the providers are {', '.join(PROVIDERS)} and the rest that LangChain knows."
            ) from error


@lru_cache(maxsize=32)
def connect(spec: str, address: ModelAddress, limits: Limits) -> Boundary:
    """For a local model, `address` is the llama.cpp server that runs it."""
    provider, _ = split(spec)
    key_name = key_variable(spec, address)
    try:
        model = _create(spec, address if address.provider == provider else None, limits)
    except ExplainedError:
        raise
    except Exception as error:
        if (explained := explain(error, spec, key_name)) is error:
            explained = ExplainedError(f"{spec} could not be set up. Check its key and settings. {summary(error)}")
        raise explained from error
    model._title, model._origin, model._key_name = model._title or spec, model._origin or provider, key_name
    cannot_read = {DROP_IMAGES: "image_inputs", DROP_PDFS: "pdf_inputs"}
    model._workarounds |= {drop for drop, kind in cannot_read.items() if (model.profile or {}).get(kind) is False}
    model._context = model._context or limits.context_tokens or (model.profile or {}).get("max_input_tokens") or 0
    return model


def key_variable(spec: str, address: ModelAddress) -> str:
    """The variable that this model's key comes from. Empty for a server or a key that was typed, which gets none."""
    provider, _ = split(spec)
    if provider not in PROVIDERS:
        return "" if address.provider == provider and address.key else f"{provider.upper()}_API_KEY"

    def place(address: ModelAddress) -> tuple[str, str]:
        return (address.url or PROVIDERS[provider].url).rstrip("/"), address.key

    is_typed = address.provider == provider and place(address) != place(address_in_environment(provider))
    return "" if is_typed else PROVIDERS[provider].key_variables[0]


def _create(spec: str, address: ModelAddress | None, limits: Limits) -> Boundary:
    """With no address, a provider's own variables are used."""
    provider, name = split(spec)
    if provider == "local":
        weights = local.find(spec)
        options = {"timeout": limits.local_timeout, "http_client": http_client(proxies=False), "temperature": 0}
        model = openai.create(weights.title, address, limits, **options)
        model._title, model._origin, model._context = weights.title, provider, limits.context_tokens or weights.context
        model._workarounds = frozenset({DROP_IMAGES, DROP_PDFS})
    elif provider == "openai":
        model = openai.create(name, address or address_in_environment(provider), limits)
    elif provider in PROVIDERS:
        model = import_module(f".providers.{provider}", __package__).create(name, address, limits)
    else:
        model = other.create(provider, name, address, limits)
    return model
