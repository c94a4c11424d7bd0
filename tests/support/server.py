"""A scripted model behind OpenAI's wire format. Like a real provider, it refuses a history that is not sound."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Script:
    """One reply. Among its parts, a dict is a delta, bytes go out as they are, and an Event or a number is a wait."""

    parts: list = field(default_factory=list)
    finish: str | None = "stop"
    status: int = 200
    error: str = "scripted failure"
    headers: dict = field(default_factory=dict)


def say(*parts, finish="stop"):
    return Script([{"content": part} if isinstance(part, str) else part for part in parts], finish)


def call(name, args=None, id="auto"):
    return calls((name, args or {}, id))


def calls(*wanted, finish="tool_calls"):
    """Each is (name, arguments) or (name, arguments, id). Arguments that are text are sent as they are."""
    parts = []
    for index, (name, args, *given) in enumerate(wanted):
        head = {"index": index, "id": given[0] if given else "auto", "function": {"name": name, "arguments": ""}}
        tail = {"index": index, "function": {"arguments": args if isinstance(args, str) else json.dumps(args)}}
        parts += [{"tool_calls": [head]}, {"tool_calls": [tail]}]
    return Script(parts, finish)


def refuse(status, error="scripted failure", **headers):
    return Script(status=status, error=error, headers={k.replace("_", "-"): str(v) for k, v in headers.items()})


def unsound(messages):
    """Why a provider would answer 400, if it would."""
    unanswered, every_id = [], set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in unanswered or not isinstance(message["content"], str):
                return "a result that is not text, or answers no call"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        elif not (message.get("content") or message.get("tool_calls")):
            return "an empty message"
        for made in message.get("tool_calls", []):
            if not made["id"] or made["id"] in every_id or not made["function"]["arguments"].startswith("{"):
                return "a malformed call"
            every_id.add(made["id"])
            unanswered.append(made["id"])
    return "a call with no result" if unanswered else ""


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts, self.bodies, self.keys, self.refusals = [], [], [], []
        self.otherwise = lambda request: say("Done.")  # when the scripts run out
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def will(self, *scripts):
        self.scripts += scripts

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    def told(self):
        """The tool results in the last request."""
        return [message["content"] for message in json.loads(self.bodies[-1])["messages"] if message["role"] == "tool"]

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that is stopped hangs up."""


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(body)
        if fault := unsound(request["messages"]):
            server.refusals.append(fault)
            script = refuse(400, fault)
        else:
            script = server.scripts.pop(0) if server.scripts else server.otherwise(request)
        server.keys.append(self.headers["Authorization"])
        server.bodies.append(body)
        self.send_response(script.status)
        kind = "text/event-stream" if script.status == 200 and request.get("stream", True) else "application/json"
        for name, value in {"Content-Type": kind, **script.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if script.status != 200:
            self.wfile.write(json.dumps({"error": {"message": script.error}}).encode())
        elif not request.get("stream", True):
            message = {"role": "assistant", "content": "".join(part["content"] for part in script.parts)}
            self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message}]}).encode())
        else:
            self.stream(script, len(request["messages"]))

    def stream(self, script, place):
        for part in script.parts:
            if isinstance(part, threading.Event):
                part.wait(60)
            elif isinstance(part, int | float):
                time.sleep(part)
            elif isinstance(part, bytes):
                self.wfile.write(part)
            else:
                # An "auto" id depends only on the history, so that every implementation gets the same one.
                made = [
                    c | {"id": f"c{place}_{c['index']}"} for c in part.get("tool_calls", []) if c.get("id") == "auto"
                ]
                self.chunk(choices=[{"index": 0, "delta": part | {"tool_calls": made} if made else part}])
        if script.finish:
            self.chunk(choices=[{"index": 0, "delta": {}, "finish_reason": script.finish}])
            self.chunk(choices=[], usage={"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15})
            self.wfile.write(b"data: [DONE]\n\n")

    def chunk(self, **fields):
        chunk = {"id": "reply", "object": "chat.completion.chunk", "created": 0, "model": "scripted", **fields}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
