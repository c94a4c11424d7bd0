"""Keep one llama.cpp server running for each local model, in a child process."""

import json
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .catalog import LocalModel, LocalModelError, cache_folder

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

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
        if model not in running or running[model][0].poll() is not None:
            running[model] = start(model)
        return running[model][1]


def start(model: LocalModel) -> tuple[subprocess.Popen[str], Endpoint]:
    if not model.ready:
        raise LocalModelError(f"{model.title} is not on this machine. Download it, or choose another model.")
    key = secrets.token_urlsafe()
    settings = {
        "path": str(model.path),
        "template": (HERE / model.template).read_text(encoding="utf-8") if model.template else "",
        "context": model.context,
        "reply_limit": REPLY_LIMIT,
        "prefixes": str(cache_folder()),
        "key": key,
    }
    import os
    with open(os.environ["TLOG"], "w+b") if "TLOG" in os.environ else tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            [sys.executable, "-P", HERE / "child.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        )
        assert child.stdin and child.stdout
        print(json.dumps(settings), file=child.stdin, flush=True)
        if address := child.stdout.readline().strip():
            return child, Endpoint(f"{address}/v1", key)
        child.communicate()
        log.seek(0)
        raise LocalModelError(log.read().decode(errors="replace"))


def warm(model: LocalModel, system_prompt: str, tools: Sequence["BaseTool"]) -> None:
    serve(model)
