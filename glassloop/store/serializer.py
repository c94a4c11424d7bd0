"""How checkpoints are written, in either database."""

from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from glassloop.config.keys import mask


class Serializer(JsonPlusSerializer):
    def __init__(self) -> None:
        super().__init__(allowed_msgpack_modules=None)  # by default, loading a checkpoint may import anything

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        return kind, mask(data)  # LangGraph saves a tool's exception, which may quote a key
