"""Replays a LangChain model whose requests the recorder cannot hear: one that runs in the process, or speaks gRPC."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import messages_from_dict
from langchain_core.outputs import ChatGeneration, ChatResult

from . import private_api as private
from .model_calls import model_call
from .patching import Function, wrap


def listen() -> None:
    wrap(BaseChatModel, private.GENERATE, _generate)
    wrap(BaseChatModel, private.AGENERATE, _agenerate)


def _generate(original: Function) -> Function:
    def generate(*args: Any, **options: Any) -> Any:
        return _recorded(options.get("run_manager")) or original(*args, **options)

    return generate


def _agenerate(original: Function) -> Function:
    async def generate(*args: Any, **options: Any) -> Any:
        return _recorded(options.get("run_manager")) or await original(*args, **options)

    return generate


def _recorded(run_manager: Any) -> ChatResult | None:
    call = model_call(run_manager.run_id) if run_manager else None
    if not (call and (message := call.recorded_message())):
        return None
    [revived] = messages_from_dict([{"type": "ai", "data": message | {"type": "ai"}}])
    return ChatResult(generations=[ChatGeneration(message=revived)])
