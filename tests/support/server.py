"""A scripted model behind OpenAI's wire format. Like a real provider, it refuses a history that is not sound."""

import json
import sys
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
    error: object = "scripted failure"  # the message, or else the whole body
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


def completion(deltas, finish):
    """A reply that is not streamed."""
    text, made = "", {}
    for delta in deltas:
        text += delta.get("content", "")
        for part in delta.get("tool_calls", []):
            new = {"id": part.get("id"), "type": "function", "function": {**part["function"], "arguments": ""}}
            made.setdefault(part["index"], new)["function"]["arguments"] += part["function"]["arguments"]
    message = {"role": "assistant", "content": text} | ({"tool_calls": list(made.values())} if made else {})
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return {"model": "scripted", "choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}


class RefusedError(Exception):
    """A 400 that the client could not have foreseen."""


class ClientFaultError(RefusedError):
    """A 400 that the client should never get."""


def require(condition, otherwise):
    if not condition:
        raise ClientFaultError(otherwise)


class ModelServer(ThreadingHTTPServer):
    """Chat Completions. The servers in `providers.py` override what differs in their formats."""

    daemon_threads = True
    request_queue_size = 128
    model, base = "openai:scripted", "/v1"
    variables, key_header = ("OPENAI_BASE_URL", "OPENAI_API_KEY"), "Authorization"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{self.base}"
        self.scripts, self.bodies, self.keys, self.refusals = [], [], [], []
        self.visits = []  # the path and headers of every request, those for a list of models too
        self.queries = []
        self.models = [self.model.partition(":")[2]]
        self.counts_unasked = True  # OpenAI itself counts a stream's tokens only if the request asks
        self.key = None  # if set, any other is refused
        self.otherwise = lambda request: say("Done.")  # when the scripts run out
        self.objection = lambda request: ""  # the words of a 400, for a server with a rule of its own
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def will(self, *scripts):
        self.scripts += scripts

    @property
    def environment(self):
        """The variables that point this provider's client here."""
        return dict(zip(self.variables, (self.url, f"a-private-key-in-{self.variables[1]}"), strict=True))

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    def told(self):
        """The tool results in the last request."""
        return [message["content"] for message in json.loads(self.bodies[-1])["messages"] if message["role"] == "tool"]

    def images(self):
        """The images in the last request, in base64."""
        contents = (message["content"] for message in json.loads(self.bodies[-1])["messages"])
        parts = (part for content in contents if isinstance(content, list) for part in content)
        return [part["image_url"]["url"].partition(";base64,")[2] for part in parts if part["type"] == "image_url"]

    def listing(self, path):
        """What the server tells of its models at this path, if anything."""
        return {"data": [{"id": name, "object": "model"} for name in self.models]} if path == "/v1/models" else None

    def error_body(self, status, message):
        return {"error": {"message": message}}

    def check(self, path, request):
        require("messages" in request, f"no such path: {path}")
        require(not (fault := unsound(request["messages"])), fault)

    def script_for(self, path, request):
        try:
            self.check(path, request)
            if words := self.objection(request):
                raise RefusedError(words)
        except RefusedError as error:
            self.refusals += [str(error)] * isinstance(error, ClientFaultError)
            return refuse(400, str(error))
        return self.scripts.pop(0) if self.scripts else self.otherwise(request)

    def stream(self, out, script, request):
        def chunk(**fields):
            out.data({"id": "reply", "object": "chat.completion.chunk", "created": 0, "model": "scripted", **fields})

        for delta in out.deltas(script, len(request["messages"])):
            chunk(choices=[{"index": 0, "delta": delta}])
        if script.finish == "overloaded":
            out.data({"error": {"message": "Overloaded"}})
        elif script.finish:
            chunk(choices=[{"index": 0, "delta": {}, "finish_reason": script.finish}])
            if self.counts_unasked or request.get("stream_options"):
                chunk(choices=[], usage={"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15})
            out.wfile.write(b"data: [DONE]\n\n")

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # a client that is stopped hangs up
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.do_POST()

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, key = self.path.partition("?")[0], self.headers[server.key_header]
        server.visits.append((path, self.headers))
        server.queries.append(self.path.partition("?")[2])
        if server.key and (key or "").removeprefix("Bearer ") != server.key:
            self.whole(401, server.error_body(401, "Incorrect API key provided"))
        elif (listing := server.listing(path)) or not body:
            self.whole(200 if listing else 404, listing or server.error_body(404, "Not found"))
        else:
            self.reply(server, path, key, body)

    def reply(self, server, path, key, body):
        request = json.loads(body)
        server.keys.append(key)
        script = server.script_for(path, request)
        server.bodies.append(body)
        if script.status != 200:
            error = server.error_body(script.status, script.error) if isinstance(script.error, str) else script.error
            self.whole(script.status, error, script.headers)
        elif not request.get("stream", True):
            self.whole(200, completion(self.deltas(script, len(request["messages"])), script.finish), script.headers)
        else:
            self.begin(200, {"Content-Type": "text/event-stream", **script.headers})
            server.stream(self, script, request)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def whole(self, status, value, headers=None):
        self.begin(status, {"Content-Type": "application/json", **(headers or {})})
        self.wfile.write(json.dumps(value).encode())

    def deltas(self, script, place):
        """Gives the script's deltas, and carries out its other parts as they come up."""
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
                yield part | {"tool_calls": made} if made else part

    def line(self, value):
        self.wfile.write(f"{json.dumps(value)}\n".encode())

    def data(self, value):
        self.wfile.write(f"data: {json.dumps(value)}\n\n".encode())

    def event(self, kind, **fields):
        self.wfile.write(f"event: {kind}\n".encode())
        self.data({"type": kind, **fields})
