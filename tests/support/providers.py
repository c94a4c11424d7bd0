"""The scripted server in the other providers' wire formats. All take the scripts of `server.py`.

Each refuses what its provider refuses. Where that is the client's fault, it is noted in `refusals`.
"""

import base64
import hashlib
import json
import re
from itertools import groupby

from .server import ModelServer, RefusedError, require

BOUND = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
CHAT_REFUSAL = (
    "Function tools with reasoning_effort are not supported for scripted in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


def signature_of(*what):
    return base64.b64encode(hashlib.sha256(json.dumps(what).encode()).digest()[:9]).decode()


def blocks_of(deltas):
    """Groups Chat Completions deltas as (kind, pieces). The pieces of a call are dicts; the others are text."""

    def kind_of(delta):
        [kind] = delta
        return (kind, delta[kind][0]["index"]) if kind == "tool_calls" else (kind, None)

    for (kind, _), group in groupby(deltas, kind_of):
        yield kind, (delta[kind][0] if kind == "tool_calls" else delta[kind] for delta in group)


def whole_call(pieces):
    """For the formats that send a call in one piece, with its arguments as an object."""
    head, *rest = pieces
    text = "".join(piece["function"]["arguments"] for piece in (head, *rest))
    return head["function"]["name"], json.loads(text)


class ResponsesServer(ModelServer):
    """OpenAI's Responses API, on a server that takes tools through nothing else."""

    def items(self, kind):
        return [item for item in self.requests[-1]["input"] if item["type"] == kind]

    def told(self):
        return [item["output"] for item in self.items("function_call_output")]

    def images(self):
        parts = (
            part for item in self.items("message") if isinstance(item["content"], list) for part in item["content"]
        )
        return [part["image_url"].partition(";base64,")[2] for part in parts if part["type"] == "input_image"]

    def check(self, path, request):
        if path != "/v1/responses":
            if request.get("tools"):
                raise RefusedError(CHAT_REFUSAL)
            super().check(path, request)
            return
        require(request.get("store") is False, "this account may not store responses")
        require(all({"name", "parameters"} <= tool.keys() for tool in request.get("tools", [])), "a malformed tool")
        waiting = []
        for item in request["input"]:
            require("index" not in item, "Unknown parameter: 'index'")
            item = {"type": "message"} | item  # a message may leave its type out
            if item["type"] == "reasoning":
                require("encrypted_content" in item, "Items are not persisted when `store` is set to false")
                if item["encrypted_content"] != signature_of(item["id"], self.keys[-1]):
                    raise RefusedError("The encrypted content could not be verified.")
            elif item["type"] == "function_call":
                require(item["call_id"] and isinstance(json.loads(item["arguments"]), dict), "a malformed call")
                waiting.append(item["call_id"])
            elif item["type"] == "function_call_output":
                require(item["call_id"] in waiting, "No tool call found for function call output")
                waiting.remove(item["call_id"])
            else:
                require(item["content"] and not waiting, "an empty message, or no output for a function call")
        require(not waiting, "No tool output found for function call")

    def stream(self, out, script, request):
        if "input" not in request:
            super().stream(out, script, request)
            return
        place, output = len(request["input"]), []
        response = {"id": f"resp_{place}", "object": "response", "created_at": 0, "model": "scripted", "output": []}
        out.event("response.created", response=response | {"status": "in_progress"})
        for index, (kind, pieces) in enumerate(blocks_of(out.deltas(script, place))):
            where = {"output_index": index, "item_id": f"item_{place}_{index}"}
            write = {"reasoning_content": self._reasoning, "tool_calls": self._call}.get(kind, self._message)
            output.append(write(out, kind, pieces, where, request))
            out.event("response.output_item.done", output_index=index, item=output[-1])
        response |= {"output": output, "usage": {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}}
        if reason := {"length": "max_output_tokens", "content_filter": "content_filter"}.get(script.finish):
            details = {"status": "incomplete", "incomplete_details": {"reason": reason}}
            out.event("response.incomplete", response=response | details)
        elif script.finish == "overloaded":
            error = {"code": "server_is_overloaded", "message": "Overloaded"}
            out.event("response.failed", response=response | {"status": "failed", "error": error})
        elif script.finish:
            out.event("response.completed", response=response | {"status": "completed"})

    def _reasoning(self, out, kind, pieces, where, request):
        item, text = {"type": "reasoning", "id": where["item_id"], "summary": []}, ""
        out.event("response.output_item.added", output_index=where["output_index"], item=item)
        out.event("response.reasoning_summary_part.added", summary_index=0, **where)
        for piece in pieces:
            out.event("response.reasoning_summary_text.delta", summary_index=0, delta=piece, **where)
            text += piece
        if "reasoning.encrypted_content" in request.get("include", []):
            item["encrypted_content"] = signature_of(item["id"], self.keys[-1])
        return item | {"summary": [{"type": "summary_text", "text": text}]}

    def _call(self, out, kind, pieces, where, request):
        head = next(pieces)
        item = {"type": "function_call", "id": where["item_id"], "call_id": head["id"], **head["function"]}
        out.event("response.output_item.added", output_index=where["output_index"], item=item)
        for piece in pieces:
            out.event("response.function_call_arguments.delta", delta=piece["function"]["arguments"], **where)
            item["arguments"] += piece["function"]["arguments"]
        return item

    def _message(self, out, kind, pieces, where, request):
        item, text = {"type": "message", "id": where["item_id"], "role": "assistant", "content": []}, ""
        name, field = ("refusal", "refusal") if kind == "refusal" else ("output_text", "text")
        out.event("response.output_item.added", output_index=where["output_index"], item=item)
        for piece in pieces:
            out.event(f"response.{name}.delta", content_index=0, delta=piece, **where)
            text += piece
        out.event(f"response.{name}.done", content_index=0, **{field: text}, **where)
        return item | {"content": [{"type": name, field: text, "annotations": []}]}


class AnthropicServer(ModelServer):
    model, base = "anthropic:claude-sonnet-4-6", ""
    variables = ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")

    def blocks(self, kind):
        contents = (message["content"] for message in self.requests[-1]["messages"])
        return [
            block for content in contents if isinstance(content, list) for block in content if block["type"] == kind
        ]

    def told(self):
        return [block["content"] for block in self.blocks("tool_result")]

    def images(self):
        return [block["source"]["data"] for block in self.blocks("image")]

    def listing(self, path):
        if path == "/v1/models":
            return {"data": [{"id": name, "type": "model"} for name in self.models], "has_more": False}
        return None

    def error_body(self, status, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def check(self, path, request):
        require(path == "/v1/messages", f"no such path: {path}")
        asked = []
        for place, message in enumerate(request["messages"]):
            content = message["content"]
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            require(blocks and message["role"] == ("user", "assistant")[place % 2], "roles do not alternate")
            require([b["tool_use_id"] for b in blocks if b["type"] == "tool_result"] == asked, "results do not match")
            asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
            require(all(re.fullmatch(r"[\w-]+", call_id) for call_id in asked), "an id with other characters")
            for block in blocks:
                needed = {"text": "text", "thinking": "signature", "tool_use": "name", "tool_result": "content"}
                require("index" not in block and block.get(needed.get(block["type"], "source")), f"malformed: {block}")
                if block["type"] == "thinking" and block["signature"] != self._signature(request):
                    raise RefusedError(f"messages.{place}.content.0: {BOUND}")
        require(not asked, "a call with no result")

    def _signature(self, request):
        return signature_of(request.get("system"), request.get("tools"))

    def stream(self, out, script, request):
        start = {"id": "m", "type": "message", "role": "assistant", "model": "scripted", "content": []}
        out.event("message_start", message=start | {"usage": {"input_tokens": 10, "output_tokens": 1}})
        reasons = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
        finish = reasons.get(script.finish)
        for index, (kind, pieces) in enumerate(blocks_of(out.deltas(script, len(request["messages"])))):
            if kind == "tool_calls":
                head = next(pieces)
                block = {"type": "tool_use", "id": head["id"], "name": head["function"]["name"], "input": {}}
                deltas = ({"type": "input_json_delta", "partial_json": p["function"]["arguments"]} for p in pieces)
            else:
                name = "thinking" if kind == "reasoning_content" else "text"
                block, deltas = {"type": name, name: ""}, ({"type": f"{name}_delta", name: p} for p in pieces)
            out.event("content_block_start", index=index, content_block=block)
            for delta in deltas:
                out.event("content_block_delta", index=index, delta=delta)
            if kind == "reasoning_content" and script.finish:
                signed = {"type": "signature_delta", "signature": self._signature(request)}
                out.event("content_block_delta", index=index, delta=signed)
            out.event("content_block_stop", index=index)
            finish = "refusal" if kind == "refusal" else finish
        if script.finish == "overloaded":
            out.event("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif finish:
            out.event("message_delta", delta={"stop_reason": finish}, usage={"input_tokens": 10, "output_tokens": 5})
            out.event("message_stop")


class GeminiServer(ModelServer):
    model, base = "google_genai:gemini-3.5-flash", ""
    variables, key_header = ("GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY"), "X-Goog-Api-Key"

    def parts(self, kind):
        return [part[kind] for content in self.requests[-1]["contents"] for part in content["parts"] if kind in part]

    def told(self):
        return [str(result["response"].get("output", result["response"])) for result in self.parts("functionResponse")]

    def images(self):
        inline = [part["data"] for part in self.parts("inlineData") if "image/" in str(part.values())]
        return [base64.b64encode(base64.urlsafe_b64decode(data)).decode() for data in inline]

    def listing(self, path):
        listed = [{"name": f"models/{name}", "supportedGenerationMethods": ["generateContent"]} for name in self.models]
        listed.append({"name": "models/an-embedder", "supportedGenerationMethods": ["embedContent"]})
        return {"models": listed} if path == "/v1beta/models" else None

    def error_body(self, status, message):
        return {"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}

    def check(self, path, request):
        require(re.fullmatch(r"/v1beta/models/[^/]+:streamGenerateContent", path), f"no such path: {path}")
        asked, unsigned = [], False
        for content in request["contents"]:
            parts = content.get("parts")
            require(parts and all(part.get("text") != "" for part in parts), "contents.parts must not be empty")
            answered = [part["functionResponse"]["name"] for part in parts if "functionResponse" in part]
            require(answered == asked, "the function response parts do not match the function call parts")
            calls = [part for part in parts if "functionCall" in part]
            asked = [part["functionCall"]["name"] for part in calls]
            asks_anew = content["role"] == "user" and not answered
            unsigned = not asks_anew and (unsigned or (calls and "thoughtSignature" not in calls[0]))
        require(not asked and not unsigned, "a call with no result, or one in this turn with no thought_signature")

    def stream(self, out, script, request):
        def write(parts, **fields):
            candidate = {"content": {"role": "model", "parts": parts}, **fields}
            usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
            out.data({"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini-3.5-flash"})

        finish = {"stop": "STOP", "tool_calls": "STOP", "length": "MAX_TOKENS", "content_filter": "RECITATION"}
        finish, signed = finish.get(script.finish), {"thoughtSignature": signature_of("call")}
        for kind, pieces in blocks_of(out.deltas(script, 0)):
            if kind == "refusal":
                finish = "SAFETY"
            elif kind != "tool_calls":
                for piece in pieces:
                    write([{"text": piece} | ({"thought": True} if kind == "reasoning_content" else {})])
            else:
                try:
                    name, args = whole_call(pieces)
                except ValueError:
                    write([], finishReason="MALFORMED_FUNCTION_CALL")
                    return
                write([{"functionCall": {"name": name, "args": args}, **signed}])
                signed = {}
        if script.finish == "overloaded":
            out.data({"error": {"code": 503, "message": "Overloaded", "status": "UNAVAILABLE"}})
        elif finish:
            write([{"text": ""}], finishReason=finish)


class OllamaServer(ModelServer):
    model, base, variables = "ollama:scripted", "", ("OLLAMA_HOST", "OLLAMA_API_KEY")

    def __init__(self):
        super().__init__()
        self.about = {"capabilities": ["completion", "tools", "thinking"], "model_info": {"x.context_length": 131_072}}

    def images(self):
        return [image for message in self.requests[-1]["messages"] for image in message.get("images", [])]

    def listing(self, path):
        return {"/api/tags": {"models": [{"model": name} for name in self.models]}, "/api/show": self.about}.get(path)

    def error_body(self, status, message):
        return {"error": message}

    def check(self, path, request):
        require(path == "/api/chat", f"no such path: {path}")
        require("num_ctx" in request["options"], "with no num_ctx, the prompt would be cut silently")
        require(not request.get("think") or "thinking" in self.about["capabilities"], "does not support thinking")

    def stream(self, out, script, request):
        def write(content="", done=None, **fields):
            out.line(
                {"message": {"role": "assistant", "content": content, **fields}, "done": bool(done), **(done or {})}
            )

        for kind, pieces in blocks_of(out.deltas(script, 0)):
            if kind != "tool_calls":
                for piece in pieces:
                    write(thinking=piece) if kind == "reasoning_content" else write(piece)
                continue
            try:
                name, args = whole_call(pieces)
            except ValueError as error:
                out.line({"error": f"error parsing tool call: {error}"})
                return
            write(tool_calls=[{"function": {"name": name, "arguments": args}}])
        if script.finish == "overloaded":
            out.line({"error": "Overloaded"})
        elif script.finish:
            reason = "length" if script.finish == "length" else "stop"
            write(done={"done_reason": reason, "prompt_eval_count": 10, "eval_count": 5})


SERVERS = {
    "chat": ModelServer,
    "responses": ResponsesServer,
    "anthropic": AnthropicServer,
    "gemini": GeminiServer,
    "ollama": OllamaServer,
}
