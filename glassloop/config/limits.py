"""Every limit, with its default. Each is also a flag and an environment variable."""

from pydantic import Field

from .frozen import Frozen


class Limits(Frozen):
    max_model_calls: int = Field(default=25, gt=0, description="model calls in a turn")
    max_message_chars: int = Field(default=100_000, gt=0, description="characters in a message")
    max_attachments: int = Field(default=20, gt=0, description="files in a message")
    max_attachment_mb: int = Field(default=30, gt=0, description="megabytes of files in a message")
    max_result_chars: int = Field(default=50_000, ge=200, description="characters of a tool result that the model gets")
    max_import_mb: int = Field(default=50, gt=0, description="megabytes in an imported file")
    timeout: float = Field(default=120, gt=0, le=86_400, description="seconds that a model or tool may stay silent")
    local_timeout: float = Field(default=600, gt=0, le=86_400, description="the same, for the local model")
    context_tokens: int = Field(default=0, ge=0, description="tokens that the model can read; 0 finds it out")
