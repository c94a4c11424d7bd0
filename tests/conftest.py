import asyncio
import gc
import os
import signal
import ssl
import tempfile
import threading
from pathlib import Path

import certifi
import pytest
from hypothesis import is_hypothesis_test, settings
from playwright.sync_api import expect, sync_playwright

from glassloop.models.connect import connect
from glassloop.user_graphs.local_engine import LocalEngine
from tests.support import warm_start
from tests.support.browser import App, free_port, launch_chromium
from tests.support.chat import IMPLEMENTATIONS, Chat, environment
from tests.support.providers import SERVERS
from tests.support.server import ModelServer
from tests.support.shared_tab import KEEP_COMPILED_SCRIPTS, SharedTab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
expect.set_options(timeout=30_000)

OURS = ("GLASSLOOP_", "OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_")
for name in [name for name in os.environ if name.startswith(OURS)]:  # no test may reach a real account
    del os.environ[name]

# A shell's background job ignores Ctrl-C, and the commands that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


# The fixtures that start a browser, the app, PostgreSQL or an Agent Server, or a parameter that asks for one.
SLOW = {"browser", "serve", "postgres", "agent_server", "other_python", "remote"}
SLOW |= {"toolnode", "functional", "pregel"}  # of the five implementations, the quick tests try the switch's two


def pytest_itemcollected(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    needs = {*item.fixturenames, *(value for value in parameters if isinstance(value, str))}
    if needs & SLOW or item.get_closest_marker("real_model") or is_hypothesis_test(item.function):
        item.add_marker("slow")
    if "browser" in needs:
        item.add_marker("browser")


def pytest_collection_finish():
    gc.freeze()  # every library is imported by now, and scanning them all would cost a second each time


@pytest.fixture(scope="session", autouse=True)
def _warm_starts():
    with tempfile.TemporaryDirectory() as folder:  # not pytest's, whose path can be too long for a socket
        servers = warm_start.start_servers(Path(folder))
        warm_start.install()
        yield
        for server in servers:
            server.communicate()


@pytest.fixture(autouse=True)
def _environment_is_restored(request):
    before = dict(os.environ)
    if request.node.get_closest_marker("cold_start") or request.node.get_closest_marker("real_model"):
        del os.environ[warm_start.SERVERS]
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(autouse=True)
def _no_running_loop(request):
    """Once a browser test has run, Playwright's event loop counts as running here, and `asyncio.run` would refuse."""
    if "browser" in request.fixturenames:
        yield
        return
    playwrights = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    yield
    asyncio._set_running_loop(playwrights)


@pytest.fixture
def server():
    server = ModelServer()
    yield server
    server.close()
    assert not server.refusals, "a provider would have refused a request"


@pytest.fixture
def _workers_are_ended(monkeypatch):
    """A command leaves its graph's worker to end with the process, which here would be the end of all tests."""
    engines, plain_init = [], LocalEngine.__init__

    def init(engine, *arguments, **options):
        plain_init(engine, *arguments, **options)
        engines.append(engine)

    monkeypatch.setattr(LocalEngine, "__init__", init)
    yield
    for engine in engines:
        engine.close()


@pytest.fixture
def home(tmp_path, server, monkeypatch, _workers_are_ended):
    """An empty home and working folder, with settings that point at the scripted server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("glassloop.record.run_context.FIRST_WAIT", 0.001)
    os.environ.update(environment(server, tmp_path))
    return tmp_path


@pytest.fixture(scope="session")
def one_certificate(tmp_path_factory):
    """A new client reads every trusted certificate, up to three times. That takes longer than most tests."""
    path = tmp_path_factory.mktemp("certificates") / "one.pem"
    path.write_text(ssl.DER_cert_to_PEM_cert(ssl.create_default_context(cafile=certifi.where()).get_ca_certs(True)[0]))
    return str(path)


@pytest.fixture
def serve_model(home, one_certificate):
    """Starts a scripted server in one of the formats in `SERVERS`, and points the settings at it."""
    servers = []
    os.environ["SSL_CERT_FILE"] = one_certificate

    def start(name):
        servers.append(server := SERVERS[name]())
        os.environ.update(server.environment, GLASSLOOP_MODEL=server.model)
        connect.cache_clear()  # a client reads its address from the environment once
        return server

    yield start
    for server in servers:
        server.close()
        assert not server.refusals, "a provider would have refused a request"


@pytest.fixture(params=SERVERS)
def provider(request, serve_model):
    return serve_model(request.param)


@pytest.fixture
def chat(home):
    return Chat()


@pytest.fixture(params=IMPLEMENTATIONS)
def agent(request):
    return request.param


@pytest.fixture
def silence():
    """In a script, the model says no more until this is set or the test is over."""
    over = threading.Event()
    yield over
    over.set()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright, *KEEP_COMPILED_SCRIPTS)


@pytest.fixture(scope="session")
def _usual_port():
    """The browser keeps compiled scripts by their address, so each test's first app takes the same one."""
    return free_port()


@pytest.fixture
def serve(home, _usual_port):
    """Starts the app with these flags."""
    apps = []

    def start(*flags):
        apps.append(App(*flags, env=dict(os.environ), cwd=home, port=free_port(_usual_port)))
        return apps[-1]

    yield start
    for app in apps:
        app.kill()


@pytest.fixture(scope="session")
def _shared_tab(browser):
    return SharedTab(browser)


@pytest.fixture
def page(_shared_tab):
    yield _shared_tab.lend()
    _shared_tab.take_back()
