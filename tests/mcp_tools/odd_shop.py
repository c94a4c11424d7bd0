"""An MCP server over stdio whose calls go wrong in many ways. It is written by hand, since an SDK would mend them."""

import json
import sys
import time

ADDRESS = "https://shop.example/connect"
COUNT = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
TO_OPEN = {"mode": "url", "elicitationId": "1", "url": ADDRESS, "message": "Connect your card."}


def text(words):
    return {"content": [{"type": "text", "text": words}]}


ANSWERS = {
    "misfit": {"result": text("Three.") | {"structuredContent": {"count": "three"}}},
    "unstructured": {"result": text("Three.")},
    "connect": {"error": {"code": -32042, "message": "Elicitation required", "data": {"elicitations": [TO_OPEN]}}},
    "refuse": {"error": {"code": -32602, "message": "The date must be a weekday."}},
    "invalid": {"error": {"code": -32600, "message": "No basket is open."}},
    "sing": {
        "result": {"content": [*text("A song.")["content"], {"type": "audio", "data": "", "mimeType": "audio/wav"}]}
    },
}
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in [*ANSWERS, "ask", "work", "hang", "calls"]]
for tool in TOOLS[:2]:
    tool["outputSchema"] = COUNT


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def answer_to_call(params, calls):
    match params["name"]:
        case "ask":
            send(id="question", method="elicitation/create", params=TO_OPEN)
            return {"result": text(json.loads(input())["result"]["action"])}
        case "work":
            for done in range(int(params["arguments"]["seconds"] * 10)):
                progress = {"progressToken": params["_meta"]["progressToken"], "progress": done}
                send(method="notifications/progress", params=progress)
                time.sleep(0.1)
            return {"result": text("Worked.")}
        case "calls":
            return {"result": text(" ".join(calls))}
    return ANSWERS.get(params["name"])


def serve():
    calls = []
    for request in map(json.loads, sys.stdin):
        answer = {"error": {"code": -32601, "message": "No such method"}}
        match request["method"]:
            case "initialize":
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "odd", "version": "1"}}
                answer = {"result": {"protocolVersion": "2025-11-25", **about}}
            case "tools/list":
                answer = {"result": {"tools": TOOLS}}
            case "tools/call":
                answer = answer_to_call(request["params"], calls)
                calls.append(request["params"]["name"])
            case "notifications/cancelled":
                calls.append("cancelled")
        if answer and "id" in request:
            send(id=request["id"], **answer)


if __name__ == "__main__":
    serve()
