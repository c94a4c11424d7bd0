"""How long `make run` takes in a new clone, with no package downloaded yet and no uv installed."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.browser import free_port, is_listening, node
from tests.support.chat import until

LONGEST = 900  # seconds
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def seconds_until_the_diagram(checkout, browser):
    with tempfile.TemporaryDirectory() as folder, browser.new_page() as page:
        clone, port = Path(folder, "clone"), free_port()
        shutil.copytree(checkout, clone, symlinks=True, ignore=shutil.ignore_patterns(".venv*", "__pycache__"))
        env = os.environ | {name: f"{folder}/{name}" for name in ("PIP_CACHE_DIR", "UV_CACHE_DIR", "GLASSLOOP_HOME")}
        command = ["make", "run", "UV=.venv/bin/uv", f"PYTHON={sys.executable}", f"ARGS=--no-browser --port {port}"]
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=clone, env=env, start_new_session=True, **QUIET) as make:
            try:
                until(lambda: make.poll() is not None or is_listening(port), LONGEST)
                assert make.returncode is None, f"make run failed in a copy of {checkout}"
                page.goto(f"http://127.0.0.1:{port}/")
                node(page, "agent")
                return time.perf_counter() - started
            finally:
                if make.returncode is None:
                    os.killpg(make.pid, signal.SIGTERM)
