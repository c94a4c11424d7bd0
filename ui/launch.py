"""The server process that `glassloop serve` starts."""

import gc
import threading
from pathlib import Path
from typing import Any, NoReturn

from agent import hosting
from agent.cli import complain, leave
from agent.problem import Problem

from .process import workspace

APP = Path(__file__).parents[1] / "app.py"


def main() -> NoReturn:
    try:
        settings = workspace().settings
        options: dict[str, Any] = {
            "server.port": settings.flags.port,
            "server.headless": settings.flags.no_browser,
            "server.maxUploadSize": settings.limits.max_import_mb + 1,  # so that the refusal is ours, with its cure
            **hosting.streamlit_options(settings),
        }
    except Problem as problem:
        leave(complain(problem))

    from streamlit.web.cli import main as streamlit

    threading.Thread(target=_load, name="load", daemon=True).start()
    listed = {name: value if isinstance(value, list) else [value] for name, value in options.items()}
    flags = [f"--{name}={value}" for name, values in listed.items() for value in values]
    streamlit(["run", str(APP), *flags], prog_name="streamlit", standalone_mode=False)
    leave(0)


def _load() -> None:
    """LangChain takes seconds to import, so that happens while the browser opens the page."""
    setup = None
    try:
        workspace().check(setup := workspace().default_setup())
    except Problem as problem:
        if not (setup and setup.graph):  # the page shows a graph's fault, and the next save may mend it
            leave(complain(problem))
    gc.freeze()  # or a full collection, in the middle of a turn, would walk all that was imported
