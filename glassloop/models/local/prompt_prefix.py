"""The prompt as the model reads it. Its fixed start is read before the first question, and saved for next time."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from .catalog import LocalModel, LocalModelError, cache_folder
from .server import Endpoint, serve

if TYPE_CHECKING:
    from httpx2 import Client
    from langchain_core.tools import BaseTool

PREFIXES_KEPT = 3
TIMEOUT = 600

warmed: set[tuple[Endpoint, str]] = set()
lock = threading.Lock()


def warm(model: LocalModel, system_prompt: str, tools: Sequence["BaseTool"]) -> None:
    """Leave the server with this prefix in its cache. Asking again costs next to nothing."""
    from langchain_core.utils.function_calling import convert_to_openai_tool

    endpoint = serve(model)
    system = [{"role": "system", "content": system_prompt}] if system_prompt else []
    request = {
        "messages": [*system, {"role": "user", "content": "?"}],
        "tools": [convert_to_openai_tool(tool) for tool in tools],
        "max_tokens": 1,
    }
    with lock, client_of(model) as server:
        prompt = prompt_for(model, request)
        identity = (model.path, model.path.stat().st_mtime_ns, version("xllamacpp"), prompt)
        name = hashlib.sha256(repr(identity).encode()).hexdigest()[:16] + ".prefix"
        if (endpoint, name) not in warmed and not restore(server, name):
            server.post("/v1/chat/completions", json=request).raise_for_status()
            save(server, name)
        warmed.add((endpoint, name))


def prompt_for(model: LocalModel, request: dict[str, Any]) -> str:
    """The one text that the model reads for this request, as llama.cpp makes it with the chat template."""
    with client_of(model) as server:
        return str(server.post("/apply-template", json=request).raise_for_status().json()["prompt"])


@contextmanager
def client_of(model: LocalModel) -> Iterator["Client"]:
    import httpx2

    endpoint = serve(model)
    root, headers = endpoint.url.removesuffix("/v1"), {"Authorization": f"Bearer {endpoint.key}"}
    try:
        with httpx2.Client(base_url=root, headers=headers, timeout=TIMEOUT, trust_env=False) as server:
            yield server
    except httpx2.HTTPStatusError as error:
        raise LocalModelError(
            f"{model.title} refused the system prompt and tools: {error.response.text}. "
            "Shorten the prompt, or choose fewer tools or another model."
        ) from error
    except (httpx2.HTTPError, OSError) as error:
        raise LocalModelError(f"{model.title} stopped answering: {error}. Try again to restart it.") from error


def restore(server: "Client", name: str) -> bool:
    # A failed restore empties the server's cache, so don't ask for a file that is not there.
    return (cache_folder() / name).exists() and slot(server, "restore", name)


def save(server: "Client", name: str) -> None:
    draft = cache_folder() / f"{uuid4().hex}.prefix"
    with suppress(OSError):  # Only a shortcut: a full disk must not stop the chat.
        if slot(server, "save", draft.name):
            draft.replace(cache_folder() / name)
        draft.unlink(missing_ok=True)
        for old in sorted(cache_folder().glob("*.prefix"), key=lambda file: file.stat().st_mtime)[:-PREFIXES_KEPT]:
            old.unlink()


def slot(server: "Client", action: str, name: str) -> bool:
    return server.post("/slots/0", params={"action": action}, json={"filename": name}).is_success
