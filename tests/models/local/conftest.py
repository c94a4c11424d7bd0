import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants


class Hub(BaseHTTPRequestHandler):
    """Serves `server.files` as the repository acme/tiny, with the headers that Hugging Face sends."""

    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        self.wfile.write(self.server.tamper(self.answer()))

    def answer(self):
        hub, name = self.server, self.path.split("/", 5)[-1]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.ranges else 0
        hub.requests.append((self.command, name, start))
        if name not in hub.files:
            self.send_error(hub.refusal)
            return b""
        content = hub.files[name]
        git_hash = hashlib.sha1(b"blob %d\0" % len(content) + content)
        self.send_response(206 if start else 200)
        self.send_header("ETag", f'"{(git_hash if name.endswith(".json") else hashlib.sha256(content)).hexdigest()}"')
        self.send_header("X-Repo-Commit", "c0ffee" + "0" * 34)
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        return content[start:]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for Hugging Face on loopback, and empty caches."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.requests, server.ranges, server.tamper = {}, [], True, bytes
        server.refusal = 404
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr("glassloop.models.local.catalog.user_cache_path", lambda *_, **__: tmp_path / "cache")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
