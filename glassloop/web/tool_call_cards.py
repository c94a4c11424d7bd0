"""A tool call and a count of tokens, as HTML. The chat, the steps and the inspector share them."""

from collections.abc import Iterable
from typing import Any

from glassloop.log import captions
from glassloop.log.events import EarlierCall
from glassloop.log.repeats import what_happened
from glassloop.log.turn_parts import ToolCall

from . import attachment_previews
from .safe_html import alert, escape, tag

MOST_RUNS_SHOWN = 10  # on a card; `glassloop show` lists them all
STATUSES = {
    "asked": ("asked", ""),
    "running": ("running", "good"),
    "paused": ("waits for you", "wait"),
    "success": ("✓ ok", "good"),
    "error": ("✕ error", "error"),
    "crashed": ("✕ bug", "error"),
    "unknown": ("? outcome unknown", "wait"),
    "not run": ("not run", ""),
}


def edit_marks(call: ToolCall) -> str:
    """What of the call is the user's, and not the model's or the tool's."""
    return tag("edited") * call.edited + tag("result edited") * call.result_edited


def call_card(call: ToolCall, length: int) -> str:
    tags = edit_marks(call) + tag("replayed") * call.replayed
    tags += tag(f"ran {len(call.earlier_runs) + 1} times", "wait") if call.earlier_runs else ""
    tags += tag("rejected", "wait") if call.rejected else tag(*STATUSES[call.status])
    short = escape(captions.shorten(call.result, length))
    result = f'<code class="result">→&nbsp;{short}</code>' if call.result else ""
    status = "rejected" if call.rejected else call.status
    return (
        f'<span class="gl-call {status}"><span class="gl-row"><b>{escape(captions.shorten(call.name, 64))}</b>'
        f"<code>{escape(captions.shorten(captions.arguments(call.args), length))}</code>"
        f'<span class="end">{tags}</span></span>{_earlier_runs(call, length)}{result}'
        f"{attachment_previews.of_result(call)}</span>"
    )


def _earlier_runs(call: ToolCall, length: int) -> str:
    runs = list(enumerate(call.earlier_runs, 1))[-MOST_RUNS_SHOWN:]
    lines = (captions.shorten(captions.earlier_run(call, number, run), length) for number, run in runs)
    return "".join(f'<code class="result">{escape(line)}</code>' for line in lines)


def earlier_calls(earlier: Iterable[EarlierCall], args: Any) -> str:
    """What happened to each, for a card that asks about a call with these arguments. Other arguments are shown."""
    notes = []
    for call in earlier:
        other = (
            "" if call.args == args else f"<code>{escape(captions.shorten(captions.arguments(call.args), 240))}</code>"
        )
        notes.append(alert(what_happened(call, args), "wait", other))
    return "".join(notes)


def tokens(read: int, written: int) -> str:
    return f"{read:,} in, {written:,} out"
