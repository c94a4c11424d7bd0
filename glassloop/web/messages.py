"""Messages as LangChain holds them, as HTML."""

from typing import Any

from glassloop.log.find_attachments import file_in, files_in
from glassloop.log.to_json import Message, State, messages_of, to_json

from . import attachment_previews, safe_html

MOST_SHOWN = 40
CLASSES = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage", "system": "SystemMessage"}


def state_view(state: State) -> str:
    messages = messages_of(state)
    names = {str(call.get("id")): call.get("name") for message in messages for call in _calls(message)}
    parts = [safe_html.hint(f"{len(messages) - MOST_SHOWN:,} earlier messages")] if len(messages) > MOST_SHOWN else []
    parts += [
        card(message, answers=names.get(str(message.get("tool_call_id", "")))) for message in messages[-MOST_SHOWN:]
    ]
    for name, value in state.items():
        if name != "messages" or (value and not messages):
            parts.append(f"<h3><code>{safe_html.escape(name)}</code></h3>{safe_html.data(value)}")
    return f'<div class="gl-stack">{"".join(parts) or safe_html.hint("The state is empty.")}</div>'


def card(message: Message, change: str = "", answers: str | None = None) -> str:
    """`change` is "new", "gone" or empty. `answers` names the tool that a `ToolMessage` is the result of."""
    head = [f"<b>{CLASSES[message['type']]}</b>", change_tag(change)]
    if "tool_call_id" in message:
        status = str(message.get("status", "success"))
        head += [f"<small>answers {safe_html.escape(answers)}</small>"] if answers else []
        head += [_field("tool_call_id", message["tool_call_id"]), _field("status", status, status == "error")]
    body = [content(message["content"])]
    for call in _calls(message):
        asked = f"{call.get('name')}({to_json(call.get('args'))[:2000]})"
        body.append(
            f"<p><small>tool_calls</small> <code>{safe_html.escape(asked)}</code> {_field('id', call.get('id'))}</p>"
        )
    kind = f"gl-message {change}{' answer' * bool(answers)}"
    return f'<div class="{kind}"><div class="gl-row">{"".join(head)}</div>{"".join(body)}</div>'


def content(value: object) -> str:
    if isinstance(value, list) and (found := files_in(value)):
        others = [block for block in value if not file_in(block)]
        only_text = all(isinstance(block, dict) and isinstance(block.get("text"), str) for block in others)
        return content(
            "".join(block["text"] for block in others) if only_text else others
        ) + attachment_previews.thumbnails(found)
    if isinstance(value, str) and len(value) < safe_html.FOLDED_FROM:
        return f"<p>{safe_html.escape(value)}</p>" if value else ""
    return "" if value is None else safe_html.data(value)


def change_tag(change: str) -> str:
    return {"new": safe_html.tag("+ new", "good"), "gone": safe_html.tag("- removed", "error")}.get(change, "")


def _calls(message: Message) -> list[dict[str, Any]]:
    """A user's graph, or an imported file, may hold anything that looks like a message."""
    calls = message.get("tool_calls")
    return [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []


def _field(name: str, value: object, wrong: bool = False) -> str:
    return safe_html.tag(f"{name}={value}", "error" if wrong else "")
