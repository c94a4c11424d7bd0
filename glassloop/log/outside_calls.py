"""What a turn asked of the world, apart from models and tools: HTTP requests, retrievals and embeddings."""

from dataclasses import dataclass, field

from . import events as e

Start = e.HttpSent | e.RetrievalStarted | e.EmbeddingStarted
End = e.HttpReceived | e.HttpFailed | e.RetrievalFinished | e.EmbeddingFinished


@dataclass
class HttpRequest:
    start: e.HttpSent
    end: e.HttpReceived | None = None
    failure: e.HttpFailed | None = None

    @property
    def seconds(self) -> float:
        return _seconds(self.start, self.failure or self.end)

    @property
    def error(self) -> str:
        """Empty unless it got no whole reply, or a status of 400 or more."""
        if self.failure:
            return _error(self.failure.raised)
        return f"HTTP {self.end.status}" if self.end and self.end.status >= 400 else ""


@dataclass
class Embedding:
    start: e.EmbeddingStarted
    end: e.EmbeddingFinished | None = None
    inner: list["OutsideCall"] = field(default_factory=list)  # what it called in turn

    @property
    def seconds(self) -> float:
        return _seconds(self.start, self.end)

    @property
    def error(self) -> str:
        return _error(self.end.raised) if self.end else ""


@dataclass
class Retrieval:
    start: e.RetrievalStarted
    end: e.RetrievalFinished | None = None
    inner: list["OutsideCall"] = field(default_factory=list)  # what it called in turn

    @property
    def seconds(self) -> float:
        return _seconds(self.start, self.end)

    @property
    def error(self) -> str:
        return _error(self.end.raised) if self.end else ""

    @property
    def documents(self) -> tuple[e.FoundDocument, ...]:
        return self.end.documents if self.end else ()


OutsideCall = HttpRequest | Retrieval | Embedding


def begin(event: Start) -> OutsideCall:
    match event:
        case e.HttpSent():
            return HttpRequest(event)
        case e.RetrievalStarted():
            return Retrieval(event)
        case e.EmbeddingStarted():
            return Embedding(event)


def finish(call: OutsideCall, event: End) -> None:
    match call, event:
        case HttpRequest() as request, e.HttpReceived() as received:
            request.end = received
        case HttpRequest() as request, e.HttpFailed() as failed:
            request.failure = failed
        case Retrieval() as retrieval, e.RetrievalFinished() as found:
            retrieval.end = found
        case Embedding() as embedding, e.EmbeddingFinished() as embedded:
            embedding.end = embedded


def _seconds(start: Start, end: End | None) -> float:
    """0 while it runs."""
    return max(0, end.at - start.at) if end else 0


def _error(raised: e.Raised | None) -> str:
    return f"{raised.type.rpartition('.')[2]}: {raised.text}".removesuffix(": ") if raised else ""
