"""Any other provider that LangChain's `init_chat_model` knows."""

from collections.abc import Iterator, Sequence
from typing import Any

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.runnables import Runnable, RunnableBinding

from glassloop.config.errors import UsageError
from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress
from glassloop.models.boundary import Boundary
from glassloop.models.workarounds import Workaround
from glassloop.record.private_api import stream_unreported

from . import NO_KEY


class Wrapped(Boundary):
    """Only `init_chat_model` knows how to build this provider's model, so the boundary holds it and is not mixed in."""

    inner: BaseChatModel

    @property
    def _llm_type(self) -> str:
        return type(self.inner).__name__

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Runnable[LanguageModelInput, AIMessage]:
        bound = self.inner.bind_tools(tools, **options)
        assert isinstance(bound, RunnableBinding)
        return self.bind(**bound.kwargs)

    def send(
        self, messages: list[BaseMessage], workarounds: frozenset[Workaround], **options: Any
    ) -> Iterator[ChatGenerationChunk]:
        return stream_unreported(self.inner, messages, **options)


def create(provider: str, name: str, address: ModelAddress | None, limits: Limits) -> Boundary:
    options: dict[str, Any] = {"api_key": address.key or NO_KEY} if address else {}
    options |= {"base_url": address.url} if address and address.url else {}
    fields = type(init_chat_model(name, model_provider=provider, **options)).model_fields
    accepted = {*fields, *(field.alias for field in fields.values())}
    if "base_url" in options and "base_url" not in accepted:  # the key would go to the provider's own service
        raise UsageError(f"The provider {provider} takes no base URL. If that server speaks OpenAI's API, use openai:.")
    options |= {key: value for key, value in [("timeout", limits.timeout), ("max_retries", 0)] if key in accepted}
    inner = init_chat_model(name, model_provider=provider, **options)
    return Wrapped(inner=inner, profile=inner.profile)
