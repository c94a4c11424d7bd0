"""Records each call to a LangChain retriever, and each search of a vector store, with the documents that it found."""

import math
import re
from numbers import Real
from typing import Any

from glassloop.log import events as e
from glassloop.log.to_json import as_text, jsonable, valid_text

from .lookups import Lookup, listen_to_method, listen_to_subclasses
from .patching import after_import
from .spans import Span

SEARCH = re.compile(r"a?(similarity|max_marginal_relevance|hybrid)_search\w*")
# Attributes that decide what is found, in the retrievers and stores that have them.
SETTINGS = ("k", "top_k", "top_n", "search_type", "search_kwargs", "index_name", "collection_name", "knowledge_base_id")
NO_OPTIONS = ("config", "run_id", "run_manager", "embedding")


def listen() -> None:
    after_import("langchain_core.retrievers", _listen_to_retrievers)
    after_import("langchain_core.vectorstores.base", _listen_to_vector_stores)


def _listen_to_retrievers(module: Any) -> None:
    for name in ("invoke", "ainvoke"):
        listen_to_method(module.BaseRetriever, name, RetrievalSpan)


def _listen_to_vector_stores(module: Any) -> None:
    listen_to_subclasses(module.VectorStore, SEARCH.fullmatch, RetrievalSpan)


class RetrievalSpan(Lookup):
    def __init__(self, parent: Span, target: object, method: str) -> None:
        super().__init__(parent, target, method)
        self._scores: dict[str, float] = {}  # by a document's text. A search may drop those of a search inside it.
        if isinstance(parent.lookup, RetrievalSpan):
            parent.lookup.was_heard = True
            self._scores = parent.lookup._scores

    def started(self, arguments: dict[str, Any]) -> e.RetrievalStarted:
        query = "" if "by_vector" in self.method else arguments.get(next(iter(arguments), ""), "")
        options = {name: value for name, value in list(arguments.items())[1:] if name not in NO_OPTIONS}
        method = "" if self.method.endswith("invoke") else self.method.removeprefix("a")
        options = self.settings(SETTINGS) | jsonable(options)
        return e.RetrievalStarted(method=method, query=valid_text(as_text(query)), options=options, **self.place)

    def see_inner_result(self, result: Any) -> None:
        for document, score in _documents_in(result) or ():
            if score is not None:
                self._scores[document.page_content] = score

    def finished(self, result: Any, raised: e.Raised | None) -> e.RetrievalFinished:
        self.see_inner_result(result)
        found = _documents_in(result)
        documents = tuple(self._kept(document, score) for document, score in found or ())
        can_be_revived = raised or (found is not None and all((s is not None) == self._gives_scores for _, s in found))
        unheard = self.is_unheard and bool(can_be_revived)
        return e.RetrievalFinished(call=self.within, documents=documents, raised=raised, unheard=unheard)

    def revived(self, recorded: e.RetrievalFinished) -> Any:
        from langchain_core.documents import Document

        self._scores |= {each.text: each.score for each in recorded.documents if each.score is not None}
        found = [(Document(d.text, id=d.id, metadata=jsonable(d.metadata)), d.score) for d in recorded.documents]
        return found if self._gives_scores else [document for document, _ in found]

    @property
    def _gives_scores(self) -> bool:
        return "score" in self.method

    def _kept(self, document: Any, score: float | None) -> e.FoundDocument:
        score = self._scores.get(document.page_content) if score is None else score
        return e.FoundDocument(
            text=valid_text(as_text(document.page_content)),
            id=None if document.id is None else valid_text(as_text(document.id)),
            metadata=metadata if isinstance(metadata := jsonable(document.metadata), dict) else {},
            score=score if score is not None and math.isfinite(score) else None,
        )


def _documents_in(result: Any) -> list[tuple[Any, float | None]] | None:
    """Each with its score, if it has one. None if the result is no list of documents."""
    from langchain_core.documents import Document

    if not isinstance(result, list | tuple):
        return None
    found: list[tuple[Any, float | None]] = []
    for item in result:
        match item:
            case Document():
                found.append((item, None))
            case [Document() as document, score] if isinstance(score, Real):
                found.append((document, float(score)))
            case _:
                return None
    return found
