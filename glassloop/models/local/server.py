"""Keep one llama.cpp server running for each local model, in a child process."""

import json
import secrets
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path

from .catalog import LocalModel, LocalModelError, cache_folder

HERE = Path(__file__).absolute().parent
REPLY_LIMIT = 1024


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)


running: dict[LocalModel, tuple[subprocess.Popen[str], Endpoint]] = {}
lock = threading.Lock()


def serve(model: LocalModel) -> Endpoint:
    """The model's OpenAI-compatible server, started now if it is not running."""
    with lock:
        if model in running and running[model][0].poll() is not None:
            running.pop(model)[0].communicate()  # Closes the dead child's pipes.
        if model not in running:
            try:
                running[model] = start(model)
            except OSError as error:
                raise LocalModelError(f"llama.cpp did not start: {error}. Check free memory and disk.") from error
        return running[model][1]


def start(model: LocalModel) -> tuple[subprocess.Popen[str], Endpoint]:
    if not model.ready:
        raise LocalModelError(f"{model.title} is not on this machine. Download it, or choose another model.")
    cache_folder().mkdir(parents=True, exist_ok=True)
    key = secrets.token_urlsafe()
    settings = {
        "path": str(model.path),
        "template": (HERE / model.template).read_text(encoding="utf-8") if model.template else "",
        "context": model.context,
        "thinks": model.thinks,
        "guesses_ahead": model.guesses_ahead,
        "reply_limit": REPLY_LIMIT,
        "prefixes": str(cache_folder()),
        "key": key,
    }
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        child = subprocess.Popen(
            [sys.executable, "-P", HERE / "child.py"],  # -P: our file names must not hide the child's imports.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            # Out of reach of the terminal's Ctrl-C, on POSIX and on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert child.stdin and child.stdout
        print(json.dumps(settings), file=child.stdin, flush=True)
        if address := child.stdout.readline().strip():
            return child, Endpoint(f"{address}/v1", key)
        child.communicate()
        log.seek(0)
        cause = log.readline().strip() or f"exit status {child.returncode}"
    cure = "Delete the file to have it made again" if model.repo else "Try another GGUF file"
    raise LocalModelError(f"llama.cpp could not load {model.path} ({cause}). {cure}, or free some memory.")
