"""The scripted server, speaking Anthropic's format or Ollama's. A reply is a list of blocks or of lines."""

import json
import re
import threading

from tests.support.server import Handler, ModelServer, Script


def text(*pieces):
    return {"type": "text", "text": ""}, [
        {"type": "text_delta", "text": p} if isinstance(p, str) else p for p in pieces
    ]


def thinking(words, signature="c2ln"):
    deltas = [{"type": "thinking_delta", "thinking": words}, {"type": "signature_delta", "signature": signature}]
    return {"type": "thinking", "thinking": "", "signature": ""}, deltas if signature else deltas[:1]


def tool_use(call_id, name, arguments):
    deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ("", arguments[:4], arguments[4:])]
    return {"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas


def anthropic_would_refuse(messages):
    asked = []
    for place, message in enumerate(messages):
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if not blocks or message["role"] != ("user", "assistant")[place % 2]:
            return "an empty message, or roles that do not alternate"
        if [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"] != asked:
            return "results that do not match the calls"
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if not all(re.fullmatch(r"[\w-]+", call_id) for call_id in asked):
            return "an id with other characters"
        for block in blocks:
            needed = {"text": "text", "thinking": "signature", "tool_use": "name", "tool_result": "content"}
            if "index" in block or not block.get(needed.get(block["type"]), ""):
                return f"a malformed block: {block}"
    return "a call with no result" if asked else ""


class Anthropic(Handler):
    otherwise, would_refuse = Script([text("Done.")], "end_turn"), staticmethod(anthropic_would_refuse)

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if fault := self.would_refuse(json.loads(body)["messages"]):
            server.refusals.append(fault)
        script = server.scripts.pop(0) if server.scripts else self.otherwise
        server.keys.append(self.headers["X-Api-Key"] or self.headers["Authorization"])
        server.bodies.append(body)
        self.send_response(script.status)
        self.end_headers()
        self.reply(script)

    def reply(self, script):
        if script.status != 200:
            self.wfile.write(json.dumps({"type": "error", "error": {"type": "x", "message": script.error}}).encode())
            return
        start = {"id": "m", "type": "message", "role": "assistant", "model": "scripted", "content": []}
        self.event("message_start", message=start | {"usage": {"input_tokens": 10, "output_tokens": 1}})
        for index, (block, deltas) in enumerate(script.parts):
            self.event("content_block_start", index=index, content_block=block)
            for delta in deltas:
                if isinstance(delta, threading.Event):
                    delta.wait(60)
                else:
                    self.event("content_block_delta", index=index, delta=delta)
            self.event("content_block_stop", index=index)
        if script.finish == "overloaded":
            self.event("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif script.finish:
            usage = {"input_tokens": 10, "output_tokens": 5}
            self.event("message_delta", delta={"stop_reason": script.finish}, usage=usage)
            self.event("message_stop")

    def event(self, kind, **fields):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())


def line(content="", **fields):
    return {"message": {"role": "assistant", "content": content, **fields}, "done": False}


class Ollama(Anthropic):
    otherwise, would_refuse = Script([line("Done.")]), staticmethod(lambda messages: "")

    def reply(self, script):
        last = line() | {"done": True, "done_reason": script.finish, "prompt_eval_count": 10, "eval_count": 5}
        for part in [*script.parts, last] if script.status == 200 else [{"error": script.error}]:
            if isinstance(part, threading.Event):
                part.wait(60)
            else:
                self.wfile.write(json.dumps(part).encode() + b"\n")


def speaking(handler):
    server = ModelServer()
    server.RequestHandlerClass, server.url = handler, server.url.removesuffix("/v1")
    return server
