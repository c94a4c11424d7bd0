"""The worker makes models stream, and an OpenAI-compatible server counts the tokens of a stream only when asked.

`ChatOpenAI` asks only OpenAI itself. Without this, a call that has a count under plain LangGraph would have none here.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from functools import cache
from typing import Any

from glassloop.record.patching import Function, after_import, wrap


@cache
def ask_for_token_counts() -> None:
    def ask(module: Any) -> None:
        wrap(module.BaseChatOpenAI, "_stream", _stream)
        wrap(module.BaseChatOpenAI, "_astream", _astream)

    after_import("langchain_openai.chat_models.base", ask)


def _stream(original: Function) -> Function:
    def stream(model: Any, *args: Any, **options: Any) -> Iterator[Any]:
        if _is_undecided(model, options):
            try:
                yield from original(model, *args, **options, stream_usage=True)
                return
            except Exception as error:
                if not _refuses_to_count(error):
                    raise
        yield from original(model, *args, **options)

    return stream


def _astream(original: Function) -> Function:
    async def astream(model: Any, *args: Any, **options: Any) -> AsyncIterator[Any]:
        for extra in [{"stream_usage": True}, {}] if _is_undecided(model, options) else [{}]:
            try:
                async with aclosing(original(model, *args, **options, **extra)) as chunks:
                    async for chunk in chunks:
                        yield chunk
                return
            except Exception as error:
                if not (extra and _refuses_to_count(error)):
                    raise

    return astream


def _is_undecided(model: Any, options: dict[str, Any]) -> bool:
    return model.stream_usage is None and {"stream_usage", "stream_options"}.isdisjoint({*options, *model.model_kwargs})


def _refuses_to_count(error: Exception) -> bool:
    return getattr(error, "status_code", None) in (400, 422) and "stream_options" in str(error)
