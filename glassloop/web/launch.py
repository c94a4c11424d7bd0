"""The server process that `glassloop serve` starts."""

import gc
import inspect
import sys
import threading
import time
from typing import Any, NoReturn

from streamlit import runtime
from streamlit.web.cli import main as streamlit

from glassloop import hosting
from glassloop.cli import complain, leave
from glassloop.config.errors import ExplainedError

from .paths import SITE
from .shared_workspace import workspace

APP = SITE / "app.py"


def main() -> NoReturn:
    gc.disable()  # until all is loaded: imports make many objects and little garbage
    sys.setswitchinterval(0.0005)  # or each read or write of one thread waits 5 ms for a busy one
    try:
        settings = workspace().settings
        options: dict[str, Any] = {
            "server.port": settings.flags.port,
            "server.headless": settings.flags.no_browser,
            "server.maxUploadSize": settings.limits.max_import_mb + 1,  # so that the refusal is ours, with its cure
            "logger.hideWelcomeMessage": True,  # and with it Streamlit's offers, in the console and on the page
            "logger.level": "warning",
            **hosting.streamlit_options(settings),
        }
    except ExplainedError as problem:
        leave(complain(problem))

    host = options.get("browser.serverAddress", settings.flags.host)
    url = f"http://{f'[{host}]' if ':' in host else host}:{settings.flags.port}"
    threading.Thread(target=_once_serving, args=(url,), name="load", daemon=True).start()
    listed = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    flags = [f"--{name}={value}" for name, values in listed.items() for value in values]
    streamlit(["run", str(APP), *flags], prog_name="streamlit", standalone_mode=False)
    leave(0)


def _once_serving(url: str) -> None:
    """LangChain takes seconds to import, so that happens while the browser opens the page."""
    while not runtime.exists() or runtime.get_instance().state is runtime.RuntimeState.INITIAL:
        time.sleep(0.02)
    print(f"Glassloop is at {url}. Press Ctrl-C to stop it.", flush=True)
    inspect.stack()  # Streamlit's first draw calls this, and the first call looks up every module that is loaded
    try:
        _load()
    finally:
        gc.freeze()  # or a full collection, in the middle of a turn, would walk all that was imported
        gc.enable()


def _load() -> None:
    setup = None
    try:
        workspace().check(setup := workspace().default_setup())
    except ExplainedError as problem:
        if not (setup and setup.graph):  # the page shows a graph's fault, and the next save may mend it
            leave(complain(problem))
