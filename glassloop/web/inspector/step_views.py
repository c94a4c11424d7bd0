"""A step's reply, tool calls, state, route and source, as HTML."""

from typing import Any

from glassloop.log import captions
from glassloop.log.cost import Cost, call_costs, tokens_among
from glassloop.log.inspection import Inspection
from glassloop.log.to_json import Message, is_message, state_of, to_json
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply, Step
from glassloop.web import attachment_previews, messages, safe_html, tool_call_cards
from glassloop.web.transcript import UNCHECKED

MOST_CHANGES = 40


def replies(step: Step, turn: Turn) -> str:
    if turn.withholds_text:
        return safe_html.hint(UNCHECKED)
    costs = call_costs(turn, step.replies)
    return _stack([part for reply, cost in zip(step.replies, costs, strict=False) for part in _reply(reply, cost)])


def _reply(reply: Reply, cost: Cost) -> list[str]:
    parts = [safe_html.alert(f"Attempt {n} failed: {retry.reason}", "wait") for n, retry in enumerate(reply.retries, 1)]
    if not reply.original:
        ending = "" if reply.cut_off is None else reply.cut_off or "The turn ended before this reply did."
        busy = '<p class="gl-hint gl-busy">The model is answering</p>'
        return [*parts, safe_html.hint(ending) if ending else busy, safe_html.code(reply.text) if reply.text else ""]
    metadata = reply.original.get("response_metadata", {})
    facts = [f"finish reason: {metadata.get('finish_reason') or metadata.get('stop_reason') or 'none given'}"]
    facts += [f"tokens: {tool_call_cards.tokens(*reply.tokens)}"] if any(reply.tokens) else []
    facts += [*_token_details(reply.original), *filter(None, [str(cost)])]
    facts += [f"first token after {captions.duration(reply.first_token - reply.started)}"] if reply.first_token else []
    parts.append(f'<div class="gl-row">{"".join(map(safe_html.tag, facts))}</div>')
    if reply.repaired:
        parts += [safe_html.alert(f"Repaired: {repair}", "wait") for repair in reply.repaired.repairs]
        parts += [_heading("As the model sent it"), safe_html.data(reply.repaired.raw), _heading("After repair")]
    parts += [safe_html.fold("Reasoning", safe_html.code(reply.reasoning))] if reply.reasoning else []
    return [*parts, _value(reply.original), safe_html.fold("All its fields", safe_html.data(reply.original))]


def _token_details(message: Message) -> list[str]:
    cached, reasoning = tokens_among(message, "input", "cache_read"), tokens_among(message, "output", "reasoning")
    return [f"{cached:,} from the cache"] * bool(cached) + [f"{reasoning:,} for reasoning"] * bool(reasoning)


def calls(step: Step) -> str:
    parts = []
    for call in step.tool_calls:
        took = f"<small>{captions.duration(call.ended - call.started)}</small>" if call.ended else ""
        tags = safe_html.tag(*tool_call_cards.STATUSES[call.status]) + safe_html.tag(call.id)
        head = f"<h3>{safe_html.escape(call.name)}</h3>{tags}{took}"
        parts += [f'<div class="gl-row">{head}</div>', safe_html.hint("Arguments"), safe_html.data(call.args)]
        parts += [
            safe_html.alert(f"Attempt {n} failed: {retry.reason}", "wait") for n, retry in enumerate(call.retries, 1)
        ]
        if call.error:
            parts.append(safe_html.alert(f"The tool has a bug. The model is not told about it. {call.error}"))
        elif call.message:
            cut = f", cut from {call.cut_from:,} characters" if call.cut_from else ""
            parts += [safe_html.hint(f"Result{cut}"), safe_html.data(call.result), attachment_previews.of_result(call)]
    return _stack(parts)


def step_input(inspection: Inspection, step: Step) -> str:
    """What a step that did not finish was given, after its error if it failed."""
    turn = inspection.turn
    parts = []
    if step.status == "failed":
        parts = [safe_html.alert(step.error or (captions.ending(turn.end) if turn.end else "It failed."))]
        parts += [safe_html.traceback(turn.end.traceback)] if turn.end and turn.end.traceback else []
        parts.append(_heading("Its input"))
    if turn.withholds_text:
        return _stack([*parts, safe_html.hint(UNCHECKED)])
    if step.input:
        given = step.input.input
    else:
        before, after = inspection.states_around(step)
        edited = step.status == "held" and (after if step.parent else inspection.state())
        given = state_of(edited or before)
    return _stack([*parts, messages.state_view(given) if isinstance(given, dict) else _value(given)])


def state(inspection: Inspection, step: Step) -> str:
    if inspection.turn.withholds_text:
        return safe_html.hint(UNCHECKED)
    parts = [safe_html.alert(step.error)] if step.error else []
    parts += [f"{safe_html.hint(note.name)}{safe_html.data(note.data)}" for note in step.notes[-MOST_CHANGES:]]
    if step.status != "done":
        return _stack([*parts, safe_html.hint("This step has returned nothing, so the state is as it was.")])
    parts += [_heading("The node returned"), *_returned(step.writes)]
    if isinstance(step.writes, dict) and "__return__" in step.writes:
        return _stack(
            [*parts, safe_html.hint("A task has no channels. Its value goes back to the function that called it.")]
        )
    before, after = inspection.states_around(step)
    shared = " (with the steps that ran beside it)" * (len(step.beside) > 1)
    parts.append(_heading(f"Each channel, before and after its reducer{shared}"))
    old, new = state_of(before), state_of(after or before)
    for name in new | old:
        parts += _channel(name, old.get(name), new.get(name))
    return _stack(parts)


def _returned(writes: Any) -> list[str]:
    if not isinstance(writes, dict):
        return [safe_html.hint("Nothing.") if writes is None else _value(writes)]
    parts = [] if writes else [safe_html.hint("Nothing.")]
    for name, value in writes.items():
        many = isinstance(value, list) and any(is_message(item) or _is_left_out(item) for item in value)
        parts += [f"<code>{safe_html.escape(name)}</code>", *map(_value, value[:MOST_CHANGES] if many else [value])]
    return parts


def _channel(name: str, old: Any, new: Any) -> list[str]:
    label = f"<code>{safe_html.escape(name)}</code>"
    if old == new:
        return [
            safe_html.fold(f"{label} unchanged", safe_html.data(new[-MOST_CHANGES:] if isinstance(new, list) else new))
        ]
    if isinstance(new, list) and isinstance(old or [], list):
        was, now = {to_json(item): item for item in old or []}, {to_json(item): item for item in new}
        changes = [(item, "gone") for key, item in was.items() if key not in now][-MOST_CHANGES:]
        changes += [(item, "new") for key, item in now.items() if key not in was][-MOST_CHANGES:]
        sizes = f"<small>{captions.count(len(old or []), 'item')} → {captions.count(len(new), 'item')}</small>"
        return [f"<p>{label} {sizes}</p>", *(_value(item, change) for item, change in changes)]
    return [label, *([] if old is None else [_value(old, "gone")]), _value(new, "new")]


def route(turn: Turn, step: Step) -> str:
    parts = [_fact("Came from", [source for source, _ in step.came_by])]
    parts += [_fact(f"The router {routed.router} returned", list(routed.returned)) for routed in step.routes]
    if not step.routes and not step.open:
        parts.append(safe_html.hint("No router ran after this step."))
    following = [other for other in turn.steps.values() if other.started >= step.ended and other.id not in step.beside]
    led = [other for other in following if any(source == step.node for source, _ in other.came_by)]
    targets = [other.node for other in led if other.id in led[0].beside]
    if not (targets or step.open):
        targets = [target for source, target in turn.trail.taken if source == step.node and "__end__" in target][-1:]
    return _stack([*parts, _fact("That led to", targets)])


def source(code: str) -> str:
    return safe_html.code(code, "python") if code else safe_html.hint("The source of this node is not available here.")


def _fact(label: str, names: list[str]) -> str:
    listed = ", ".join(f"<b><code>{safe_html.escape(name)}</code></b>" for name in names[:MOST_CHANGES])
    return f"<p>{safe_html.escape(label)} {listed}</p>" if names else ""


def _value(value: Any, change: str = "") -> str:
    if is_message(value):
        return messages.card(value, change)
    if _is_left_out(value):
        return safe_html.hint(f"{captions.count(value['unchanged_messages'], 'message')} that the state already had")
    if not change:
        return safe_html.data(value)
    return f'<div class="gl-message {change}"><div>{messages.change_tag(change)}</div>{safe_html.data(value)}</div>'


def _is_left_out(value: Any) -> bool:
    """The log keeps only a count of the messages that a node returned unchanged."""
    return isinstance(value, dict) and isinstance(value.get("unchanged_messages"), int)


def _heading(title: str) -> str:
    return f"<h3>{title}</h3>"


def _stack(parts: list[str]) -> str:
    return f'<div class="gl-stack">{"".join(parts)}</div>'
