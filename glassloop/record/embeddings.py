"""Records the texts that a LangChain embedder is given. Its request may hold only token ids, or not be heard at all."""

import base64
import zlib
from array import array
from collections.abc import Collection
from typing import Any

from glassloop.log import events as e
from glassloop.log.to_json import as_text, jsonable, valid_text

from .lookups import Lookup, listen_to_subclasses
from .patching import after_import

METHODS = ("embed_query", "embed_documents", "aembed_query", "aembed_documents")
MODEL_NAMES = ("model", "model_name", "model_id")
SETTINGS = ("dimensions", "deployment", "task_type", "output_dimensionality", "size")
MOST_NUMBERS = 2_000_000  # in one call's vectors; a replay of a larger call runs the embedder's own code


def listen() -> None:
    after_import("langchain_core.embeddings.embeddings", _listen_to)


def _listen_to(module: Any) -> None:
    listen_to_subclasses(module.Embeddings, METHODS.__contains__, EmbeddingSpan)


class EmbeddingSpan(Lookup):
    def started(self, arguments: dict[str, Any]) -> e.EmbeddingStarted:
        given = arguments.pop(next(iter(arguments), ""), ())
        texts = given if isinstance(given, Collection) and not isinstance(given, str) else [given]
        model = next((name for name in self.settings(MODEL_NAMES).values() if isinstance(name, str)), "")
        options = self.settings(SETTINGS) | jsonable({name: x for name, x in arguments.items() if x is not None})
        if "Azure" not in self.place["name"]:  # OpenAI's own embedder has one too, which it does not use
            options.pop("deployment", None)
        kept = tuple(valid_text(as_text(text)) for text in texts)
        return e.EmbeddingStarted(model=model, texts=kept, options=options, **self.place)

    def finished(self, result: Any, raised: e.Raised | None) -> e.EmbeddingFinished:
        """A library's embedder is never run in a replay, since it may need a model's files or a vocabulary."""
        vectors = [] if raised else [result] if self._embeds_one else result
        sizes = {len(vector) for vector in vectors} if isinstance(vectors, Collection) else set()
        dimensions = sizes.pop() if len(sizes) == 1 else 0
        unheard = self.is_unheard or not self.is_users
        is_kept = unheard and dimensions and dimensions * len(vectors) <= MOST_NUMBERS
        return e.EmbeddingFinished(
            call=self.within,
            dimensions=dimensions,
            vectors=_packed(vectors) if is_kept else "",
            raised=raised,
            unheard=bool(is_kept or (unheard and raised)),
        )

    def revived(self, recorded: e.EmbeddingFinished) -> Any:
        packed = zlib.decompressobj().decompress(base64.b64decode(recorded.vectors), MOST_NUMBERS * 8)
        numbers, size = array("d", packed).tolist(), recorded.dimensions
        vectors = [numbers[start : start + size] for start in range(0, len(numbers), size)]
        return vectors[0] if self._embeds_one else vectors

    @property
    def _embeds_one(self) -> bool:
        return self.method.endswith("query")


def _packed(vectors: Any) -> str:
    numbers = b"".join(array("d", vector).tobytes() for vector in vectors)
    return base64.b64encode(zlib.compress(numbers, 1)).decode()
