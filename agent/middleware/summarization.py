"""LangChain's SummarizationMiddleware, with the summarize recipe's summariser and a threshold in tokens."""

from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, SummarizationMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool

from ..recipes.summarize import summarizer
from . import Chosen


def create(chosen: Chosen, model: BaseChatModel, tools: Sequence[BaseTool]) -> list[AgentMiddleware[Any, Any]]:
    tokens = chosen.summarize_at
    summarize = summarizer(model, max_characters=max(16_000, 8 * tokens))
    if "retry" in chosen.middleware:  # it wraps only the model node, so this call needs retries of its own
        summarize = summarize.with_retry(retry_if_exception_type=(ConnectionError,))
    return [
        SummarizationMiddleware(
            model,
            trigger=("tokens", tokens),
            keep=("tokens", max(1, tokens // 4)),
            summarizer=summarize,
            trim_tokens_to_summarize=None,
        )
    ]
