"""A turn's steps, with their tool calls, as HTML."""

from glassloop.log import words
from glassloop.log.parts import Step, ToolCall
from glassloop.log.shape import INSIDE
from glassloop.log.turn import Turn

from .text import button, escape, tag

MOST_LISTED = 200
STATUSES = {
    "asked": ("asked", ""),
    "running": ("running", "good"),
    "success": ("✓ ok", "good"),
    "error": ("✕ error", "error"),
    "crashed": ("✕ bug", "error"),
    "unknown": ("? outcome unknown", "wait"),
    "not run": ("not run", ""),
}


def step_list(turn: Turn, chosen: str = "") -> dict[str, str]:
    steps = list(enumerate(words.listed_steps(turn), 1))
    return {step.id: step_row(number, step, step.id == chosen) for number, step in steps[-MOST_LISTED:]}


def step_row(number: int, step: Step, chosen: bool = False) -> str:
    facts = [words.duration(step.ended - step.started)] if step.ended and not step.open else []
    facts += [tokens(*step.tokens)] if any(step.tokens) else []
    tags = tag(f"{len(step.beside)} in parallel") * (len(step.beside) > 1)
    tags += tag("replayed") * any(reply.replayed for reply in step.replies)
    name = escape(step.node.rpartition(INSIDE)[2])
    head = (
        f'<span class="gl-row"><span class="number">{number}</span><span><b>{name}</b> '
        f'<span class="{"gl-busy" * (step.status == "active")}">{escape(words.shorten(words.doing(step), 120))}</span>'
        f' {tags}</span><small class="end">{" · ".join(facts)}</small></span>'
    )
    lines = [call_card(call, 90) for call in step.tool_calls]
    lines += [f'<span class="mark">⚠ {escape(words.shorten(mark, 240))}</span>' for mark in words.marks(step)]
    lines += [f"<small>{escape(words.shorten(words.note(note), 240))}</small>" for note in step.notes[-8:]]
    kind = f"gl-step {step.status}{' nested' * (INSIDE in step.node)}"
    return button(head + "".join(lines), "step", step.id, kind, current=chosen)


def call_card(call: ToolCall, length: int) -> str:
    tags = tag("edited") * call.edited + tag("result edited") * call.result_edited + tag("replayed") * call.replayed
    tags += tag("rejected", "wait") if call.rejected else tag(*STATUSES[call.status])
    result = f'<code class="result">→ {escape(words.shorten(call.result, length))}</code>' if call.result else ""
    status = "rejected" if call.rejected else call.status
    return (
        f'<span class="gl-call {status}"><span class="gl-row"><b>{escape(words.shorten(call.name, 64))}</b>'
        f"<code>{escape(words.shorten(words.arguments(call.args), length))}</code>"
        f'<span class="end">{tags}</span></span>{result}</span>'
    )


def tokens(read: int, written: int) -> str:
    return f"{read:,} in, {written:,} out"
