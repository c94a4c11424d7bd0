"""Retrievals and embeddings are recorded. A replay runs their code where it can, and otherwise gives their result."""

import json
import socket
import urllib.request

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding, Embeddings
from langchain_core.retrievers import BaseRetriever
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import OpenAIEmbeddings
from langgraph.store.memory import InMemoryStore

from glassloop.log import captions, outside_call_captions, wire
from glassloop.log import events as e
from glassloop.record import lookups
from glassloop.replay.outside_calls import answered_whole
from tests.record.tape import Tape
from tests.record.test_http import run, service  # noqa: F401
from tests.support.recording import graph_of, recorded, run_async

NOTES = [Document(f"Note {n}", id=str(n), metadata={"source": f"{n}.md"}) for n in range(3)]


@pytest.fixture(autouse=True)
def no_database_client(monkeypatch):
    """Other tests load psycopg into this process."""
    monkeypatch.setattr(lookups, "DRIVERS", {"a_database_client"})


def store_of(documents):
    return InMemoryVectorStore.from_documents(documents, DeterministicFakeEmbedding(size=8))


class Shelf(BaseRetriever):
    find: object

    def _get_relevant_documents(self, query, *, run_manager):
        return self.find(query)


@pytest.mark.parametrize(
    "search",
    [
        lambda store: store.as_retriever(search_kwargs={"k": 2}).invoke("Note 1"),
        lambda store: run_async(store.as_retriever(search_kwargs={"k": 2}).ainvoke("Note 1")),
        lambda store: store.similarity_search("Note 1", k=2),
        lambda store: run_async(store.asimilarity_search_with_score(query="Note 1", k=2)),
    ],
)
def test_a_vector_search_has_its_query_and_ranked_documents_and_replays_with_no_index(search):
    full, empty = store_of(NOTES), store_of([])
    recording, found = run(lambda: search(full))
    [step] = recording.turn.steps.values()
    [retrieval] = step.outside_calls
    assert (retrieval.start.query, captions.doing(step)) == ("Note 1", "retrieves 2 documents")
    assert outside_call_captions.document_line(1, retrieval.documents[0], 80) == "1. [1.md, score 1] Note 1"
    assert retrieval.documents[0].score > retrieval.documents[1].score
    [embedded] = recording.events(e.EmbeddingStarted)
    assert embedded.texts == ("Note 1",) and embedded.within in answered_whole(recording.turn)

    again, replayed = run(lambda: search(empty), Tape(recording))
    assert replayed == found
    assert next(iter(again.turn.outside_calls.values())).documents == retrieval.documents


def test_a_retriever_that_was_heard_or_needs_nothing_runs_again(service):  # noqa: F811
    def over_http(query):
        return [Document(urllib.request.urlopen(f"{service.url}/search?q={query}").read().decode())]

    for find in (over_http, lambda query: NOTES):
        recording, found = run(lambda find=find: Shelf(find=find).invoke("tea"))
        changed = Shelf(find=lambda query, find=find: [*find(query), Document("new")])
        assert run(lambda changed=changed: changed.invoke("tea"), Tape(recording))[1] == [*found, Document("new")]
    assert len(service.seen) == 1


@pytest.mark.parametrize("driver", ["a socket", "a loaded client"])
def test_a_retriever_with_a_driver_gives_its_recorded_result(driver, service, monkeypatch):  # noqa: F811
    def find(query):
        if driver == "a socket":
            socket.create_connection(service.server_address).close()
        return NOTES

    if driver == "a loaded client":
        monkeypatch.setattr(lookups, "DRIVERS", {"json"})
    recording, _ = run(lambda: Shelf(find=find).invoke("tea"))
    again, found = run(lambda: Shelf(find=None).invoke("tea"), Tape(recording))
    assert found == NOTES and again.events(e.RetrievalFinished)[0].replayed


def test_a_search_that_failed_fails_again():
    store = store_of(NOTES)
    recording, error = run(lambda: store.similarity_search("Note", filter=lambda document: 1 / 0))
    assert [call.error for call in recording.turn.outside_calls.values()] == ["ZeroDivisionError: division by zero", ""]
    assert isinstance(error, ZeroDivisionError)


def test_an_embedder_keeps_its_texts_and_replays_with_no_vocabulary(service):  # noqa: F811
    vectors = [[0.1, 0.2], [0.3, 0.4]]
    data = [{"index": place, "embedding": vector} for place, vector in enumerate(vectors)]
    service.replies["/embeddings"] = [json.dumps({"data": data, "usage": {"prompt_tokens": 7}}).encode()]
    embedder = OpenAIEmbeddings(base_url=service.url, api_key="none", check_embedding_ctx_length=False)
    recording, got = run(lambda: embedder.embed_documents(["tea", "cups"]))
    [embedding], [call] = recording.turn.outside_calls.values(), recording.turn.replies
    assert (got, embedding.start.texts, call.within, call.tokens) == (
        vectors,
        ("tea", "cups"),
        embedding.start.call,
        (7, 0),
    )

    embedder.check_embedding_ctx_length, embedder.tiktoken_model_name = True, None
    embedder._tokenize = None  # which would load tiktoken's vocabulary
    assert run(lambda: embedder.embed_documents(["tea", "cups"]), Tape(recording))[1] == vectors
    assert len(service.seen) == 1


def test_what_a_store_embeds_is_marked_as_the_stores():
    class Lengths(Embeddings):
        def embed_documents(self, texts):
            return [[len(text), 1] for text in texts]

        def embed_query(self, text):
            return self.embed_documents([text])[0]

    def node(state, *, store):
        store.put(("notes",), "1", {"text": "tea"})
        store.search(("notes",), query="cups")

    recording = recorded(graph_of(node, store=InMemoryStore(index={"embed": Lengths(), "dims": 2, "fields": ["text"]})))
    embedded = [(event.texts, event.within) for event in recording.events(e.EmbeddingStarted)]
    assert embedded == [(("tea",), e.STORE), (("cups",), e.STORE)]


@pytest.mark.parametrize(
    ("metadata", "source"),
    [
        ({"source": "rules.pdf", "page": 3}, "rules.pdf, page 3"),
        ({"location": {"s3Location": {"uri": "s3://hr/rules.pdf"}, "type": "S3"}}, "s3://hr/rules.pdf"),
        ({"owner": "ann"}, "7"),
    ],
)
def test_a_documents_source(metadata, source):
    assert outside_call_captions.source_of(e.FoundDocument(text="", id="7", metadata=metadata)) == source


def test_token_ids_are_counted_and_not_listed():
    for given, shown in (([[1, 2, 3], [4]], ["3 token ids", "1 token ids"]), ([1, 2], ["2 token ids"])):
        prompt = wire.read_request("/v1/embeddings", json.dumps({"input": given}))
        assert [message["content"] for message in prompt.messages] == shown
