"""A plain web service on loopback, which notes every request that it gets."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "made-up-token-4f9a1c7e5b3d2086"
BINARY = bytes(range(256))
LARGE = b"x" * 1_000_001


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.seen.append((self.command, self.path, body))
        match self.path.partition("?")[0]:
            case path if path in self.server.replies:
                self.reply(*self.server.replies[path])
            case "/moved":
                self.reply(b"", status=302, Location="/echo")
            case "/missing":
                self.reply(b"no such thing", "text/plain", 404)
            case "/gzip":
                self.reply(gzip.compress(b"packed " * 999), "text/plain", **{"Content-Encoding": "gzip"})
            case "/paged":
                more = {"X-Elastic-Product": "Elasticsearch", "Set-Cookie": "who=a-visitor"}
                self.reply(b"[]", Link='</paged?page=2>; rel="next"', **more)
            case "/binary":
                self.reply(BINARY, "image/png")
            case "/large":
                self.reply(LARGE, "text/plain")
            case "/oauth/token":
                self.reply(json.dumps({"access_token": TOKEN, "token_type": "Bearer"}).encode())
            case "/chunked":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nTransfer-Encoding: chunked\r\n")
                self.wfile.write(b"Connection: close\r\n\r\n4\r\none\n\r\n4\r\ntwo\n\r\n0\r\n\r\n")
            case "/broken":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nonly this")
            case "/silent":
                self.rfile.read()  # until the client gives up
            case _:
                self.reply(json.dumps({"got": body.decode(errors="replace")}).encode())
        self.close_connection = True

    do_POST = do_GET

    def reply(self, body, kind="application/json", status=200, **headers):
        self.send_response(status)
        for name, value in {
            "Content-Type": kind,
            "Content-Length": len(body),
            "Connection": "close",
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Service(ThreadingHTTPServer):
    """`replies` has more paths, each with a body and perhaps a content type and a status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.seen, self.replies = f"http://127.0.0.1:{self.server_port}", [], {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that leaves early is no fault."""
