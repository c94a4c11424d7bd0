"""One recording of a graph that uses the outside world, against planted bugs and harmless edits."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from glassloop.config.errors import UsageError
from glassloop.replay.check_conversation import check_run_tools
from tests.support.server import call, say

pytestmark = pytest.mark.slow

ALL = ["all"]


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits += 1
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"titles": ["Moby-Dick", "Leviathan"], "cents": 20}).encode())

    def do_POST(self):
        self.do_GET()

    def do_PUT(self):
        self.do_GET()

    def log_message(self, *_):
        pass


class Desk:
    def __init__(self, project, service):
        self.project, self.service, self.url = project, service, f"http://127.0.0.1:{service.server_port}"
        self.chat = self.record()

    def record(self, **code):
        self.project.today(service=self.url, **code)
        self.project.server.will(
            call("fine", {"days": 3}), call("apologise", {"reason": "fines"}), say("Alas."), say("60.")
        )
        chat = self.project.chat("desk")
        assert chat.ask().answered
        return chat

    def replay(self, code, chat=None, **options):
        self.project.today(service=self.url, **code)
        before = self.service.visits
        kind, report = self.project.replay(chat or self.chat, unchecked=True, **options)
        assert self.service.visits == before
        return kind, report.replace(self.url, "")


@pytest.fixture(scope="module")
def desk(shared_project):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as service:
        service.visits = 0
        threading.Thread(target=service.serve_forever, args=[0.02], daemon=True).start()
        shared_project.server.scripts.clear()
        yield Desk(shared_project, service)
        service.shutdown()


def test_the_report_says_what_was_checked_and_what_was_not(desk):
    assert desk.replay({}, run_tools=ALL) == (
        "same",
        "The same 4 requests, 1 retrieval, 5 HTTP requests, 2 tool calls, 2 tool results, route and output.",
    )
    assert desk.replay({"grace": 1, "manner": "Rudely"}) == (
        "same",
        "The same 3 requests, 1 retrieval, 4 HTTP requests, 2 tool calls, route and output.\n"
        "Not checked: the code of the tool fine, and inside it 1 HTTP request.\n"
        "Not checked: the code of the tool apologise, and inside it 1 model call.",
    )
    kind, report = desk.replay({"manner": "Rudely"}, run_tools=["fine"])
    assert kind == "same" and "tool apologise" in report and "tool fine" not in report


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        ({"grace": 1}, r"The result of fine, in the node librarian:tools, differs.*\[-60-\].*\{\+40\+\}"),
        ({"field": "euros"}, r"The result of fine.*\{\+raised KeyError: 'euros'\+\}"),
        ({"rate": {"kind": "film", "year": 1}}, r"In the tool fine of .*GET /rate differs at query.kind.*film"),
        ({"manner": "Rudely"}, r"Request 3, from the tool apologise of the node librarian:tools, differs.*Rudely"),
        ({"curt": True}, "In the tool apologise of the node librarian:tools, the recording asked the model, and today"),
        ({"about": "ships"}, r"In the node search, the search of Catalogue for 'whales' differs at query.*ships"),
        ({"skip": 1}, r"Request 1, from the node librarian:model, differs in the system prompt.*\[-Moby-Dick"),
        ({"notice": {"to": "bob", "late": True}}, r"In the node notify, the request POST /notices differs at body.to"),
        ({"method": "PUT"}, r"differs at method.*\[-POST-\]"),
        ({"path": "/fines"}, r"differs at address.*\{\+fines\+\}"),
        ({"card": ["GET", "PUT"]}, "made the request GET /card and then made the request PUT /card. The recording had"),
        ({"diary": ["write", "read"]}, "In the node notify, today's code stored .* and then read the store with"),
        ({"diary_of": "bob"}, r"The read of the store, in the node notify, differs at namespace\[0\].*\{\+bob\+\}"),
        ({"diary": ["write"]}, "the recording read the store with .* and today's code did not"),
        ({"notices": 0}, "In the node notify, the recording made the request POST /notices, and today's code did not"),
        ({"notices": 2}, "In the node notify, today's code made the request POST /notices, and the recording did not"),
        ({"nodes": ["search", "librarian"]}, "the recording went to notify, and today's code went to the end"),
        ({"nodes": ["search", "librarian", "notify", "forget"]}, "went to the end, and today's code went to forget"),
        ({"nodes": ["search", "log", "notify", "librarian"]}, "went to librarian, and today's code went to notify"),
        ({"nodes": ["search", "helper", "notify"], "prompt": "Shout."}, r"from the node helper:model, .*Shout"),
    ],
)
def test_a_bug_fails_and_is_named(desk, bug, words):
    kind, report = desk.replay(bug, run_tools=ALL)
    assert kind == "different" and re.search(words, report, re.DOTALL), report


@pytest.mark.parametrize(
    "edit",
    [
        {"client": "requests", "rate": {"year": 1, "kind": "book"}, "notice": {"late": True, "to": "ann"}},
        {"sign_in": True},
        {"diary": ["read", "read", "write"]},
    ],
)
def test_a_harmless_edit_passes_even_under_strict(desk, edit):
    assert desk.replay(edit, run_tools=ALL, strict=True)[0] == "same"


@pytest.mark.parametrize(
    ("nodes", "notes"),
    [
        (["search", "helper", "tell"], ["librarian is now named helper", "notify is now named tell"]),
        (["log", "search", "pass on", "helper", "notify", "trace"], ["helper", "log is new", "pass on is new"]),
    ],
)
def test_renamed_and_idle_nodes_are_notes_unless_strict(desk, nodes, notes):
    kind, report = desk.replay({"nodes": nodes})
    assert kind == "same" and all(note in report for note in notes), report
    assert desk.replay({"nodes": nodes}, strict=True)[0] == "different"


def test_an_idle_node_may_be_renamed_or_put_off_a_branch_but_not_removed(desk):
    nodes = ["search", "librarian", "log"]
    chat = desk.record(nodes=nodes, beside=["notify"], sign_in=True)
    assert desk.replay({"nodes": nodes, "beside": ["trace", "notify"]}, chat)[0] == "same"
    assert "log is now named trace" in desk.replay({"nodes": [*nodes[:2], "trace"], "beside": ["notify"]}, chat)[1]
    assert desk.replay({"nodes": nodes[:2], "beside": ["notify"]}, chat)[0] == "different"


@pytest.mark.parametrize("edit", [{"notice": {"to": "bob"}}, {"notices": 0}, {"notices": 3}])
def test_an_address_can_be_ignored(desk, edit):
    kind, report = desk.replay(edit, ignore=[re.compile("/notices")])
    assert kind == "same" and "Ignored POST /notices." in report


def test_a_search_that_was_not_heard_gives_its_recorded_result(desk):
    chat = desk.record(shelf=True)
    kind, report = desk.replay({"shelf": True}, chat)
    assert kind == "same" and "Not checked: the code of the retriever " in report
    assert "{+ships+}" in desk.replay({"shelf": True, "about": "ships"}, chat)[1]
    assert desk.replay({"shelf": "directly"}, chat)[0] == "same"
    assert desk.replay({"shelf": True}, desk.record(shelf="directly"))[0] == "same"


def test_a_tool_whose_source_has_changed_is_named_and_fails_under_strict(desk):
    chat = desk.record(old_tool=True)
    kind, report = desk.replay({}, chat)
    assert kind == "same" and "tool fine, and inside it 1 HTTP request. Its source has changed." in report
    assert report.count("has changed") == 1
    kind, report = desk.replay({}, chat, strict=True)
    assert kind == "different" and "Give --run-tools fine." in report
    assert desk.replay({}, chat, strict=True, run_tools=["fine"])[0] == "same"


def test_a_misspelt_tool_is_refused(desk):
    turns = desk.chat.store.turns(desk.chat.thread)
    check_run_tools(["fine", "all"], turns)
    with pytest.raises(UsageError, match=r"'fnie', which no recording calls\. Give all, or one of: apologise, fine"):
        check_run_tools(["fnie"], turns)
