"""Every HTTP request of a run is recorded, whichever client sends it, and can be answered from the recording."""

import asyncio
import base64
import hashlib
import io
import json
import re
import socket
import urllib.error
import urllib.request
from urllib.parse import parse_qsl

import aiohttp
import httpx
import httpx2
import pytest
import requests
import urllib3
from langchain_core.tools import tool

from glassloop.config.keys import HIDDEN
from glassloop.log import events as e
from glassloop.record import block_network
from glassloop.record.http import set_up
from glassloop.record.http.exchange import Request
from glassloop.replay.outside_calls import comparable, is_ignored, is_too_large
from tests.record.tape import Tape
from tests.support.recording import Recording, graph_of, recorded, run_async
from tests.support.service import BINARY, LARGE, TOKEN, Service

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def service():
    with Service() as server:
        yield server


# Each sends a request, and gives the status and the body. None checks certificates, which are slow to load.


def with_httpx(method, url, body=None, timeout=30, library=httpx):
    options = {"timeout": timeout, "follow_redirects": True, "verify": False}
    response = library.request(method, url, content=body, headers=JSON, **options)
    return response.status_code, response.content


def with_httpx2(*request, **options):
    return with_httpx(*request, **options, library=httpx2)


def with_async_httpx(method, url, body=None, timeout=30):
    async def send():
        async with httpx.AsyncClient(timeout=timeout, follow_redirects=True, verify=False) as client:
            response = await client.request(method, url, content=body, headers=JSON)
            return response.status_code, response.content

    return run_async(send())


def with_requests(method, url, body=None, timeout=30):
    response = requests.request(method, url, data=body, headers=JSON, timeout=timeout)
    return response.status_code, response.content


def with_urllib3(method, url, body=None, timeout=30, preload=True):
    options = {"timeout": timeout, "retries": urllib3.Retry(connect=0, read=0), "preload_content": preload}
    response = urllib3.PoolManager().request(method, url, body=body, headers=JSON, **options)
    return response.status, response.data if preload else b"".join(iter(lambda: response.read(50), b""))


def with_streamed_urllib3(*request, **options):
    return with_urllib3(*request, **options, preload=False)


def with_urllib(method, url, body=None, timeout=30):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, JSON, method=method), timeout=timeout) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def with_aiohttp(method, url, body=None, timeout=30):
    async def send():
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(timeout)) as session,
            session.request(method, url, data=body, headers=JSON) as response,
        ):
            return response.status, await response.read()

    return run_async(send())


CLIENTS = [
    *(with_httpx, with_httpx2, with_async_httpx, with_requests),
    *(with_urllib3, with_streamed_urllib3, with_urllib, with_aiohttp),
]
each_client = pytest.mark.parametrize("send", CLIENTS)


def run(work, tape=None):
    """The recording of a node that does this work, and what the work gave or raised."""
    got = []

    def node(state):
        try:
            got.append(work())
        except Exception as error:
            got.append(error)

    recording = recorded(graph_of(node), tape=tape)
    assert not recording.turn.notices
    return recording, got[0]


def requests_in(recording):
    return list(recording.turn.outside_calls.values())


@each_client
def test_the_record_is_what_the_server_saw_and_any_client_can_replay_it(send, service):
    paths = ["/missing", "/binary", "/chunked"]

    def work(send, query="a=1&b=2", body=b'{"x": 1, "y": 2}'):
        return [send("POST", f"{service.url}/echo?{query}", body), *(send("GET", service.url + path) for path in paths)]

    bare = work(send)
    service.seen.clear()
    recording, got = run(lambda: work(send))
    assert got == bare
    made = requests_in(recording)
    assert made == recording.turn.steps[made[0].start.step].outside_calls
    sent = [(r.start.method, r.start.url.removeprefix(service.url), r.start.body.text.encode()) for r in made]
    assert sent == service.seen
    assert [(r.end.status, r.end.body.text.encode() or base64.b64decode(r.end.body.base64)) for r in made] == bare
    assert bare[1:] == [(404, b"no such thing"), (200, BINARY), (200, b"one\ntwo\n")]
    assert [r.end.body.content_type for r in made] == ["application/json", "text/plain", "image/png", "text/plain"]
    assert not any(r.end.body.unread for r in made)

    service.seen.clear()
    for other in CLIENTS:
        again, got = run(lambda other=other: work(other, "b=2&a=1", b'{"y":2,"x":1}'), Tape(recording))
        assert got == bare
        assert all(request.start.replayed for request in requests_in(again))
    assert not service.seen


@each_client
def test_a_redirect_and_a_packed_reply_replay(send, service):
    def work():
        return send("GET", f"{service.url}/moved"), send("GET", f"{service.url}/gzip")[0]

    recording, got = run(work)
    *hops, packed = requests_in(recording)
    assert [hop.end.status for hop in hops] == ([200] if send is with_aiohttp else [302, 200])
    assert hops[0].end.url == f"{service.url}/echo"
    assert packed.end.body.text == "packed " * 999
    service.seen.clear()
    assert (run(work, Tape(recording))[1], service.seen) == (got, [])


@each_client
@pytest.mark.parametrize(("path", "cause"), [("/silent", "timeout"), ("/broken", None), ("closed", "connection")])
def test_a_failure_comes_again_as_it_was(send, path, cause, service):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/" if path == "closed" else service.url + path

        def work():
            return send("GET", url, timeout=0.1 if path == "/silent" else 30)

        recording, error = run(work)
    [request] = requests_in(recording)
    assert isinstance(error, Exception)
    assert request.error and request.failure.cause == (cause or request.failure.cause)
    service.seen.clear()
    again = run(work, Tape(recording))[1]
    assert isinstance(again, type(error)) and not service.seen
    assert str(again) == str(error) or (path, send) == ("/broken", with_requests)  # which wraps urllib3's exception


@pytest.mark.parametrize(
    ("send", "kind"), [(with_requests, requests.Timeout), (with_aiohttp, TimeoutError), (with_urllib, TimeoutError)]
)
def test_a_time_out_comes_as_that_of_the_client_that_asks(send, kind, service):
    recording, _ = run(lambda: with_httpx("GET", f"{service.url}/silent", timeout=0.05))
    assert isinstance(run(lambda: send("GET", f"{service.url}/silent"), Tape(recording))[1], kind)


def test_a_request_that_lost_a_race_loses_it_again(service):
    async def race():
        async with httpx.AsyncClient(verify=False) as client:
            tasks = [asyncio.create_task(client.get(service.url + path)) for path in ("/silent", "/echo")]
            [winner], [loser] = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            loser.cancel()
            await asyncio.wait([loser])
            return winner.result().url.path

    recording, winner = run(lambda: run_async(race()))
    assert (winner, requests_in(recording)[0].failure.cause) == ("/echo", "cancelled")
    assert run(lambda: run_async(race()), Tape(recording))[1] == "/echo"


def test_a_large_body_is_kept_as_its_size_and_hash(service):
    recording, got = run(lambda: with_requests("POST", f"{service.url}/large", LARGE))
    [request] = requests_in(recording)
    assert got == (200, LARGE) and is_too_large(request)
    for body in (request.start.body, request.end.body):
        assert (body.size, body.sha256, body.text) == (len(LARGE), hashlib.sha256(LARGE).hexdigest(), "")


def test_an_upload_is_not_used_up_and_a_reply_is_not_read_for_the_program(service):
    def work():
        requests.post(f"{service.url}/echo", data=io.BytesIO(b"from a file"), stream=True, timeout=30).close()

    [request] = requests_in(run(work)[0])
    assert service.seen == [("POST", "/echo", b"from a file")]
    assert request.start.body.unread and request.end.body.unread and request.end.status == 200


def test_forms_match_between_clients(service):
    def post(library, **options):
        library.post(f"{service.url}/echo", data={"a": "1", "b": "é"}, **options)
        library.post(f"{service.url}/echo", data={"a": "1"}, files={"f": ("f.png", io.BytesIO(BINARY))}, **options)

    first, second = (requests_in(run(work)[0]) for work in (lambda: post(requests), lambda: post(httpx, verify=False)))
    assert [comparable(r.start) for r in first] == [comparable(r.start) for r in second]
    assert comparable(first[0].start)["body"] == {"a": "1", "b": "é"}
    assert BINARY in service.seen[-1][2]


def test_a_request_is_under_its_tool(service):
    @tool
    def price() -> int:
        """Asks for the price."""
        return with_urllib("GET", f"{service.url}/price")[0]

    turn = run(lambda: price.invoke({}))[0].turn
    [call], [step] = turn.tool_calls.values(), turn.steps.values()
    assert ([each.start.url for each in call.outside_calls], step.outside_calls) == ([f"{service.url}/price"], [])


def test_no_key_and_no_header_is_recorded_and_a_replay_needs_none(service):
    def work(key):
        signed_in = requests.post(f"{service.url}/oauth/token", {"grant_type": "x", "client_secret": key}, timeout=30)
        token = signed_in.json()["access_token"]
        headers = {"Authorization": f"Bearer {token}", "X-Plain": "a header's value"}
        body = {"api_key": key, "page_token": "page-2-of-the-results-77"}
        url = service.url.replace("//", "//ann:hunter2@") + f"/echo?api_key={key}"
        return requests.post(url, json=body, headers=headers, timeout=30).status_code

    recording, _ = run(lambda: work("made-up-key-8c2e6a0f4d1b"))
    stored = "".join(event.model_dump_json() for event in recording.turn.events)
    assert not [secret for secret in (TOKEN, "made-up-key", "hunter2", "a header's") if secret in stored]
    assert "page-2-of-the-results-77" in stored
    assert run(lambda: work("none"), Tape(recording))[1] == 200


def test_a_sign_in_keeps_no_credential_whatever_it_looks_like(service):
    service.replies["/login"] = [b"access_token=opensesame&scope=orders", "application/x-www-form-urlencoded"]
    form = {"grant_type": "authorization_code", "code": "once", "client_assertion": "signed", "client_id": "shop"}
    [request] = requests_in(run(lambda: requests.post(f"{service.url}/login", form, timeout=30))[0])
    assert dict(parse_qsl(request.start.body.text)) == form | {"code": HIDDEN, "client_assertion": HIDDEN}
    assert request.end.body.text == f"access_token={HIDDEN}&scope=orders"


def test_a_replay_has_the_link_to_the_next_page_and_what_elasticsearchs_client_insists_on(service):
    def work():
        asks = {"Accept": "application/vnd.elasticsearch+json; compatible-with=8", "User-Agent": "langchain-py-vs"}
        reply = requests.get(f"{service.url}/paged", headers=asks, timeout=30)
        return reply.links["next"]["url"], reply.headers.get("X-Elastic-Product")

    recording, got = run(work)
    assert run(work, Tape(recording))[1] == got == ("/paged?page=2", "Elasticsearch")
    assert "a-visitor" not in "".join(event.model_dump_json() for event in recording.turn.events)


def test_a_sign_in_that_the_recording_lacks_gets_a_stand_in(service):
    tape = Tape(run(lambda: None)[0])
    tape.offline = True
    status, body = run(lambda: with_urllib("POST", f"{service.url}/oauth/token", b"{}"), tape)[1]
    assert (status, json.loads(body)["token_type"], service.seen) == (200, "Bearer", [])


@pytest.mark.parametrize(
    ("url", "body", "purpose"),
    [
        ("https://login.microsoftonline.com/tenant/oauth2/v2.0/token", b"", "sign-in"),
        ("https://shop.example/login", b"grant_type=client_credentials", "sign-in"),
        ("https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken", b"", "vocabulary"),
        ("https://files.example/upload/cl100k_base.tiktoken", b"a file", ""),
        ("https://us.i.posthog.com/batch/", b"{}", "telemetry"),
        ("https://us.posthog.com/api/projects/1/insights", b"", ""),
        ("https://coins.example/v1/token", b"", ""),
    ],
)
def test_what_only_sets_a_client_up(url, body, purpose):
    assert set_up.purpose_of(Request("POST" if body else "GET", url, {}, body)) == purpose


def test_a_tracers_upload_is_left_out_but_not_its_prompts(service):
    def work():
        for method, path in (("POST", "/runs/multipart"), ("GET", "/info"), ("GET", "/commits/me/prompt/latest")):
            requests.request(method, service.url + path, headers={"User-Agent": "langsmith-py/0.4"}, timeout=30)
        with_urllib("POST", f"{service.url}/v1/traces", b"spans")

    assert [r.start.url for r in requests_in(run(work)[0])] == [f"{service.url}/commits/me/prompt/latest"]
    assert len(service.seen) == 4


def test_an_offline_replay_lets_through_only_a_vocabulary_and_a_socket_pair(service):
    def socket_pair_as_on_windows():
        with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
            return with_requests("GET", f"{service.url}/cl100k_base.tiktoken")[0]

    block_network.listen()
    tape = Tape(run(lambda: None)[0])
    tape.offline = True
    assert run(socket_pair_as_on_windows, tape)[1] == 200

    refused = Recording(tape).run(graph_of(lambda state: socket.create_connection(service.server_address)))
    assert refused.events(e.TurnEnded)[0].outcome == "diverged"


@pytest.mark.parametrize(
    ("pattern", "ignored"),
    [
        *(
            (given, True)
            for given in ("https://log.example/v1/hits", "log.example", "/v1/hits", "https://log.example/")
        ),
        *((given, False) for given in ("log", "log.exam", "/v1/hit", r"\w+", "other.example")),
    ],
)
def test_ignore_takes_an_address(pattern, ignored):
    sent = e.HttpSent(call="1", step="1", method="POST", url="https://log.example:443/v1/hits?n=1")
    assert is_ignored(sent, [re.compile(pattern)]) == ignored
