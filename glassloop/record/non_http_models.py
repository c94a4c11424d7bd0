"""Replays a LangChain model whose requests the recorder cannot hear: one in the process, on botocore or on gRPC."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from . import private_api as private
from .kept_values import revived_error
from .model_calls import ModelCall, model_call, sending_call
from .patching import Function, wrap
from .spans import current_span
from .tape import HttpReply

Fields = dict[str, Any]  # of a message, without its type


def listen() -> None:
    wrap(BaseChatModel, private.GENERATE, _generate)
    wrap(BaseChatModel, private.AGENERATE, _agenerate)
    for name in ("stream", "astream"):
        wrap(BaseChatModel, name, _listening_to_its_class)


def _generate(original: Function) -> Function:
    def generate(*args: Any, **options: Any) -> Any:
        fields = _recorded(_call_of(options.get("run_manager")))
        return _result(fields) if fields else original(*args, **options)

    return generate


def _agenerate(original: Function) -> Function:
    async def generate(*args: Any, **options: Any) -> Any:
        fields = await _recorded_async(_call_of(options.get("run_manager")))
        return _result(fields) if fields else await original(*args, **options)

    return generate


def _listening_to_its_class(original: Function) -> Function:
    """`stream` calls a method of the model's own class. LangChain tells by that whether the model can stream."""

    def stream(model: BaseChatModel, *args: Any, **options: Any) -> Any:
        for name, hook in (("_stream", _stream), ("_astream", _astream)):
            if getattr(type(model), name) is not getattr(BaseChatModel, name):
                wrap(type(model), name, hook)
        return original(model, *args, **options)

    return stream


def _stream(original: Function) -> Function:
    def stream(*args: Any, **options: Any) -> Iterator[Any]:
        fields = _recorded(_call_under_way())
        yield from [ChatGenerationChunk(message=AIMessageChunk(**fields))] if fields else original(*args, **options)

    return stream


def _astream(original: Function) -> Function:
    async def stream(*args: Any, **options: Any) -> AsyncIterator[Any]:
        if fields := await _recorded_async(_call_under_way()):
            yield ChatGenerationChunk(message=AIMessageChunk(**fields))
            return
        async with aclosing(original(*args, **options)) as chunks:
            async for chunk in chunks:
                yield chunk

    return stream


def _call_of(run_manager: Any) -> ModelCall | None:
    return model_call(run_manager.run_id) if run_manager else None


def _call_under_way() -> ModelCall | None:
    return sending_call(span) if (span := current_span()) else None


def _recorded(call: ModelCall | None) -> Fields | None:
    if not (call and (reply := call.recorded_reply())):
        return None
    call.span.recorder.finishing_order.wait(("", call.id), call.span.step, reply.timing)
    return _fields_of(reply)


async def _recorded_async(call: ModelCall | None) -> Fields | None:
    if not (call and (reply := call.recorded_reply())):
        return None
    await call.span.recorder.finishing_order.wait_async(("", call.id), call.span.step, reply.timing)
    return _fields_of(reply)


def _fields_of(reply: HttpReply) -> Fields:
    if reply.failure:
        raise revived_error(reply.failure.raised)
    return {name: value for name, value in json.loads(reply.body).items() if name != "type"}


def _result(fields: Fields) -> ChatResult:
    return ChatResult(generations=[ChatGeneration(message=AIMessage(**fields))])
