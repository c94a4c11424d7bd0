"""The base of our data classes. They cannot be changed, so threads can share them and caches can key on them."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)
