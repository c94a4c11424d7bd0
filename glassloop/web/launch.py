"""Starts the server, and loads the slow libraries while the browser opens the page."""

import gc
import importlib
import inspect
import runpy
import signal
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from glassloop import hosting
from glassloop.config.errors import ExplainedError
from glassloop.runtime.end_process import complain, leave
from glassloop.store.sqlite import close_all

from .paths import SITE
from .shared_workspace import workspace

APP = SITE / "app.py"

_serving = threading.Event()
_importing_the_page = threading.Lock()


def serve(arguments: list[str]) -> None:
    """Runs app.py with these options of `glassloop serve`, until Ctrl-C."""
    sys.argv = [str(APP), *arguments]  # as under `streamlit run`. Streamlit reads the config.toml beside argv[0].
    settings = workspace().settings
    options: dict[str, Any] = {
        "server.port": settings.flags.port,
        "server.headless": True,  # we open the browser ourselves
        "server.maxUploadSize": settings.limits.max_import_mb + 1,  # so that the refusal is ours, with its cure
        "logger.hideWelcomeMessage": True,  # and with it Streamlit's offers, in the console and on the page
        "logger.level": "warning",
        **hosting.streamlit_options(settings),
    }
    host = options.get("browser.serverAddress", settings.flags.host)
    url = f"http://{f'[{host}]' if ':' in host else host}:{settings.flags.port}"
    threading.Thread(target=_welcome, args=(url, not settings.flags.no_browser), name="load", daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn stops, and then raises the signal again
    with suppress(KeyboardInterrupt):
        runpy.run_path(str(APP))["app"].run(config=options)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    _leave_names_to_the_user()
    sys.setswitchinterval(0.0005)  # by default, a thread that wakes up waits 5 ms for a busy one
    _serving.set()
    yield
    close_all()


def wait_for_the_page_code() -> None:
    """Two threads that import the same packages side by side can deadlock."""
    with _importing_the_page:
        pass


def _leave_names_to_the_user() -> None:
    """Streamlit puts app.py's folder first on the path, where it would hide a user's own `app`, `pages` or `tests`."""
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != SITE.resolve()]
    sys.modules.pop("app", None)


def _welcome(url: str, open_browser: bool) -> None:
    _serving.wait()
    print(f"Glassloop is at {url}. Press Ctrl-C to stop it.", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[url], name="browser", daemon=True).start()
    try:
        _load_the_page()
        _load_the_agent()
    finally:
        gc.freeze()  # Keep imported objects out of garbage collection: scanning them would pause a turn.
        gc.enable()


def _load_the_page() -> None:
    """First, since the first draw would be slow if it had to do this while LangChain loads."""
    with _importing_the_page:
        importlib.import_module("streamlit.emojis")  # for the page's icon
        importlib.import_module("glassloop.web.chat.page")
    inspect.stack()  # Streamlit's first draw calls this, and the first call is slower for each module that is loaded


def _load_the_agent() -> None:
    setup = None
    try:
        workspace().check(setup := workspace().default_setup())
    except ExplainedError as problem:
        if not (setup and workspace().can(setup).take_inputs):  # the page shows a graph's error until a save mends it
            leave(complain(problem))
