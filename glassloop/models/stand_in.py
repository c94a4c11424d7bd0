"""A model that writes its requests as a recorded one did, for replays. It has no key, and nothing is sent."""

from typing import Any

from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress, is_local, split

from .boundary import Boundary
from .connect import check_installed
from .providers import NO_KEY, openai
from .workarounds import DROP_EARLIER_FILES, DROP_REASONING, DROP_UNANSWERED, RESPONSES_API, named


def stand_in(spec: str, url: str, request: dict[str, Any], workarounds: object) -> Boundary:
    """Takes a recorded request, and the workarounds that its reply notes. With no URL, it was never captured."""
    provider, name = split(spec)
    if provider in ("anthropic", "google_genai", "ollama") and url:
        check_installed(provider)
        model = _of_provider(provider, name, request)
    else:
        name = str(request.get("model") or "unknown")
        model = openai.create(name, None, Limits(), **({"temperature": 0} if is_local(spec) else {}))
        model._workarounds = frozenset({RESPONSES_API} if url.endswith("/responses") else ())
    model._workarounds |= named(workarounds) - {DROP_REASONING, DROP_EARLIER_FILES, DROP_UNANSWERED}
    model._title = name
    return model


def _of_provider(provider: str, name: str, request: dict[str, Any]) -> Boundary:
    address = ModelAddress(key=NO_KEY, provider=provider)
    if provider == "anthropic":
        from .providers import anthropic

        return anthropic.create(str(request.get("model") or name), address, Limits())
    if provider == "google_genai":
        from .providers import google_genai

        return google_genai.create(name, address, Limits())
    from .providers.ollama import Ollama

    context = (request.get("options") or {}).get("num_ctx")
    return Ollama(model=name, num_ctx=context, reasoning=request.get("think"))
