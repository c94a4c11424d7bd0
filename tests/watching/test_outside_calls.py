"""A watched run's labels, retrievals and requests, in the terminal and on the page."""

import json
import sys

import pytest
import requests
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langgraph.graph import START, MessagesState, StateGraph
from playwright.sync_api import expect

import glassloop
from glassloop.cli import run
from glassloop.log import events as e
from tests.support.browser import choose, node, shown
from tests.support.service import Service

RUN = "0b7e7c1e-55aa-4c0d-9d55-3f1f6f2b9a10"
CONFIG = {
    "configurable": {"thread_id": "ticket-77", "user_id": "ana", "plan": "gold"},
    "run_id": RUN,
    "tags": ["nightly"],
    "metadata": {"release": "v42"},
}
PROGRAM = """
    import sys, urllib.request
    from langgraph.graph import StateGraph
    from shop import asking, graph

    def fetch(state):
        urllib.request.urlopen(sys.argv[1]).read()
        graph.invoke(asking("tea"))

    StateGraph(dict).add_node(fetch).set_entry_point("fetch").compile().invoke({})
"""


@pytest.fixture
def service():
    with Service() as server:
        yield server


def run_a_search(service):
    class Rules(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            requests.post(f"{service.url}/search", json={"about": query}, timeout=30)
            return [Document("Refunds take <b>30</b> days.", metadata={"source": "rules.pdf", "score": 0.75})]

    def search(state):
        return {"messages": [("ai", f"Found {len(Rules().invoke('returns'))}.")]}

    graph = StateGraph(MessagesState).add_node(search).add_edge(START, "search").compile()
    graph.invoke({"messages": [("user", "Hello")]}, CONFIG)


def test_a_run_is_found_by_any_label_and_shown_with_what_it_asked(watch, service, capsys):
    run_a_search(service)
    [conversation] = watch.conversations()
    for word in ("ticket-77", RUN, "ana", "nightly", "v42", "gold", "main.py", "returns"):
        assert run(["list", word, "--json"]) == 0
        [found] = json.loads(capsys.readouterr().out)
        assert (found["id"], found["run"], found["metadata"]) == (conversation, RUN, {"release": "v42"})
    assert run(["list"]) == run(["show", conversation]) == 0
    said = capsys.readouterr().out
    for line in (
        "ticket-77 @ana #nightly",
        f"thread: ticket-77, run: {RUN}, user: ana, tags: nightly, plan: gold, release: v42",
        'Rules searches for "returns" -> 1 document',
        "1. [rules.pdf, score 0.75] Refunds take <b>30</b> days.",
        f"POST {service.url}/search -> 200",
    ):
        assert line in said


def test_the_page_has_its_labels_its_documents_and_its_requests(watch, service, serve, page):
    run_a_search(service)
    watch.conversations()
    page.goto(f"{serve().url}?follow=1")
    expect(page.locator(".gl-call.retrieval")).to_contain_text("[rules.pdf, score 0.75] Refunds take <b>30</b> days.")
    shown(page, "thread ticket-77").click()
    shown(page, RUN)
    node(page, "search").click()
    shown(page, "score 0.75", exact=True)
    choose(page, "Network")
    shown(page, '"about": "returns"')


@pytest.mark.slow
def test_no_http_leaves_out_all_requests_but_those_to_a_model(project, service):
    project.write(PROGRAM)
    assert project.watch(sys.executable, "main.py", f"{service.url}/echo", flags=["--no-http"]).returncode == 0
    [(_, [turn])] = project.recorded()
    kinds = {type(event) for event in turn.events}
    assert len(service.seen) == 1 and e.HttpSent not in kinds and e.ReplyReceived in kinds


@pytest.mark.slow
def test_with_no_http_a_retriever_that_sent_a_request_will_give_its_recorded_result(project, service):
    with glassloop.watch(no_http=True):
        run_a_search(service)
    [(_, [turn])] = project.recorded()
    [retrieval] = turn.outside_calls.values()
    assert retrieval.end.unheard and not retrieval.inner
