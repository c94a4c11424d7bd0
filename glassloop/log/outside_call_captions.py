"""A retrieval, an embedding, an HTTP request and a run's labels in a few words, for the terminal and the page."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from . import events as e
from .captions import count, shorten
from .outside_calls import Embedding, HttpRequest, OutsideCall, Retrieval
from .to_json import as_text, to_json

SOURCE_FIELDS = ("source", "url", "uri", "link", "file_path", "path", "file_name", "filename", "title")
SCORE_FIELDS = ("relevance_score", "score", "_score", "similarity")  # a reranker's comes first


def asked(call: OutsideCall, length: int) -> str:
    match call:
        case HttpRequest(start=sent):
            return f"{shorten(sent.method, 16)} {shorten(sent.url, length)}"
        case Retrieval(start=search):
            return f"{shorten(search.name, 64)} searches {query(call, length)}"
        case Embedding(start=given):
            texts = to_json(shorten(given.texts[0], length)) if len(given.texts) == 1 else ""
            return f"{shorten(given.model or given.name, 64)} embeds {texts or count(len(given.texts), 'text')}"


def query(call: Retrieval, length: int) -> str:
    is_by_vector = "by_vector" in call.start.method
    return "by a vector" if is_by_vector else f"for {to_json(shorten(call.start.query, length))}"


def outcome(call: OutsideCall) -> str:
    """Empty while it runs."""
    match call:
        case HttpRequest(failure=e.HttpFailed(cause="cancelled")):
            return "cancelled"
        case HttpRequest(end=e.HttpReceived(status=status), failure=None):
            return str(status)
        case _ if call.error:
            return shorten(call.error, 200)
        case Retrieval(end=e.RetrievalFinished(documents=documents)):
            return count(len(documents), "document")
        case Embedding(end=e.EmbeddingFinished(dimensions=dimensions)):
            return count(dimensions, "dimension")
    return ""


def in_a_line(call: OutsideCall, length: int, arrow: str = "→") -> str:
    return f"{asked(call, length)} {arrow} {outcome(call)}".removesuffix(f" {arrow} ")


def traffic(requests: Sequence[HttpRequest]) -> str:
    """All of a step's requests in one line."""
    if len(requests) == 1:
        [only] = requests
        place = only.start.url.partition("://")[2].partition("?")[0]
        return f"{shorten(only.start.method, 16)} {shorten(place, 90)} → {outcome(only)}".removesuffix(" → ")
    hosts = dict.fromkeys(request.start.url.partition("://")[2].partition("/")[0] for request in requests)
    failed = sum(bool(request.error) for request in requests)
    line = f"{count(len(requests), 'request')} to {shorten(', '.join(hosts), 90)}"
    return f"{line}: {failed:,} failed" if failed else line


def source_of(document: e.FoundDocument) -> str:
    places = [document.metadata, *_dicts_in(document.metadata)]  # Bedrock's knowledge bases nest it
    named = next((place[name] for place in places for name in SOURCE_FIELDS if place.get(name)), document.id)
    page = document.metadata.get("page_label", document.metadata.get("page"))
    if not named:
        return ""
    return as_text(named) if page is None else f"{as_text(named)}, page {as_text(page)}"


def _dicts_in(value: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for inner in value.values():
        if isinstance(inner, dict):
            yield inner
            yield from _dicts_in(inner)


def score_of(document: e.FoundDocument) -> str:
    scores = [*(document.metadata.get(name) for name in SCORE_FIELDS), document.score]
    return next((f"{score:.3g}" for score in scores if isinstance(score, float) or score in range(10**6)), "")


def document_line(rank: int, document: e.FoundDocument, length: int) -> str:
    about = [shorten(source_of(document), 80), f"score {score}" if (score := score_of(document)) else ""]
    head = ", ".join(filter(None, about))
    return f"{rank}. {f'[{head}] ' if head else ''}{shorten(document.text, length)}"


def with_inner(calls: Iterable[OutsideCall]) -> Iterator[tuple[int, OutsideCall]]:
    """Depth first, each with its depth."""
    waiting = [(0, call) for call in reversed(list(calls))]
    while waiting:
        depth, call = waiting.pop()
        yield depth, call
        if not isinstance(call, HttpRequest):
            waiting += [(depth + 1, inner) for inner in reversed(call.inner)]


def size(number: int) -> str:
    if number < 1000:
        return count(number, "byte")
    return f"{number / 1000:.1f} kB" if number < 999_950 else f"{number / 1_000_000:.1f} MB"


def labels(run: e.RunLabelled) -> dict[str, str]:
    """Those that are set, by what each is called."""
    named = {"thread": run.thread, "run": run.run, "name": run.name, "user": run.user, "tags": ", ".join(run.tags)}
    more = {name: as_text(value) for name, value in (run.configurable | run.metadata).items() if value != run.user}
    return {name: value for name, value in named.items() if value} | {
        name: value for name, value in more.items() if not named.get(name)
    }
