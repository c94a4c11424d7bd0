"""Every limit, with its default. Each is also a flag and an environment variable."""

from pydantic import Field

from .frozen import Frozen

CALLS_OF_A_USERS_GRAPH = 1000  # a research agent makes hundreds of model calls in an ordinary turn


class Limits(Frozen):
    max_model_calls: int = Field(
        default=25, gt=0, description=f"model calls in a turn; a graph of your own gets {CALLS_OF_A_USERS_GRAPH}"
    )
    max_message_chars: int = Field(default=100_000, gt=0, description="characters in a message")
    max_attachments: int = Field(default=20, gt=0, description="files in a message")
    max_attachment_mb: int = Field(default=30, gt=0, description="megabytes of files in a message")
    max_result_chars: int = Field(default=50_000, ge=200, description="characters of a tool result that the model gets")
    max_import_mb: int = Field(default=50, gt=0, description="megabytes in an imported file")
    timeout: float = Field(default=120, gt=0, le=86_400, description="seconds that a model or tool may stay silent")
    local_timeout: float = Field(default=600, gt=0, le=86_400, description="the same, for the local model")
    context_tokens: int = Field(default=0, ge=0, description="tokens that the model can read; 0 finds it out")

    def for_a_users_graph(self) -> "Limits":
        if "max_model_calls" in self.model_fields_set:
            return self
        return self.model_copy(update={"max_model_calls": CALLS_OF_A_USERS_GRAPH})
