"""A conversation as Markdown for a bug report. It reads like the chat, with each turn's steps folded."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from glassloop.config.agents import title_of
from glassloop.log import captions, tree, wire
from glassloop.log.cost import cost_of
from glassloop.log.delta import patch
from glassloop.log.diagram import Diagram
from glassloop.log.events import RequestSent
from glassloop.log.find_attachments import describe, files_in, name_of, without_files
from glassloop.log.question import message_and_inputs
from glassloop.log.to_json import text_of
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply, Step, ToolCall
from glassloop.store.conversations import Conversation, Store

from .safe_markdown import escaped, fenced, prose, quoted


def as_markdown(title: str, turns: Sequence[Turn], notes: Mapping[int, list[str]] | None = None) -> str:
    """`notes` go at the head of the turn with that number."""
    blocks = [f"# {escaped(title)}"]
    for turn, prompt in zip(turns, _new_system_prompts(turns), strict=True):
        blocks += [f"## Turn {turn.number + 1}", *map(escaped, (notes or {}).get(turn.number, []))]
        blocks += ["**System prompt**", fenced(prompt)] if prompt else []
        blocks += blocks_of(turn)
    shapes = {(_ran_by(turn), Diagram(turn.trail.shape).mermaid()): None for turn in turns if turn.trail.shape.nodes}
    for name, mermaid in shapes:
        blocks += [f"## Graph: {escaped(name)}", fenced(mermaid, "mermaid")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def fork_notes(store: Store, conversation: str) -> dict[int, list[str]]:
    """By turn: where the conversation was forked from another, and where others were forked from it."""
    notes: dict[int, list[str]] = {}
    if (found := store.find(conversation)) and found.parent:
        original = store.find(found.parent)
        name = f"“{original.title}” ({original.id})" if original else "a chat that has been deleted"
        notes[found.parent_turn] = [f"From here on, this chat is a fork of {name}."]
    forks: dict[int, list[Conversation]] = {}
    for fork in store.forks_of(conversation):
        forks.setdefault(fork.parent_turn, []).append(fork)
    for turn, (first, *others) in forks.items():
        into = f"{len(others) + 1} chats, first " if others else ""
        notes.setdefault(turn, []).append(f"This turn was forked into {into}“{first.title}” ({first.id}).")
    return notes


def _new_system_prompts(turns: Sequence[Turn]) -> Iterator[str]:
    """For each turn, the prompt of its last answer as the model got it. It is empty if it is the one before."""
    pieces: list[str] = []
    shown = ""
    for turn in turns:
        prompt = "" if turn.setup.graph else turn.setup.system_prompt
        last = next((reply.call for reply in reversed(turn.transcript) if reply.call), "")
        for request in (event for event in turn.events if isinstance(event, RequestSent)):
            pieces = patch(pieces, request.delta)
            if request.call == last:
                messages = wire.read_request(request.url, "".join(pieces)).messages
                leading = takewhile(lambda message: message.get("role") in ("system", "developer"), messages)
                prompt = "\n\n".join(text_of(message.get("content") or "") for message in leading)
        yield "" if prompt == shown else prompt
        shown = prompt or shown


def blocks_of(turn: Turn, formatted: Callable[[str], str] = prose) -> Iterator[str]:
    """`formatted` is given each text that the chat shows as Markdown."""
    yield "**You**" + " (edited)" * bool(turn.edited_question) + " (trying again)" * turn.start.retry
    message, inputs = message_and_inputs(turn.edited_question or turn.question)
    yield quoted(message)
    yield escaped(f"With {captions.arguments(inputs)}") if inputs else ""
    yield _named("Attached", map(name_of, turn.start.attachments))
    shown = set(map(id, turn.transcript))
    for place, reply in enumerate([*turn.replies, None]):
        for answer in (answer for answer in turn.answers if answer.after == place):
            yield f"**{escaped(answer.node or 'The graph')} asked**"
            yield formatted(answer.question) if isinstance(answer.question, str) else _data(answer.question)
            yield "**You**"
            yield quoted(answer.answer) if isinstance(answer.answer, str) else _data(answer.answer)
        if reply and id(reply) in shown:
            yield from _reply(reply, turn, formatted)
    yield from _ending(turn)
    yield _steps(turn)


def _reply(reply: Reply, turn: Turn, formatted: Callable[[str], str]) -> Iterator[str]:
    if reply.text.strip() and not turn.withholds_text:
        yield "**Agent**" + " (cut off)" * (reply.cut_off is not None)
        yield formatted(reply.text)
    for call in reply.calls:
        yield f"**Tool** {escaped(call.name)} ({_status(call)})"
        yield fenced(f"{call.name}({captions.arguments(call.args)})" + (f"\n→ {call.result}" if call.result else ""))
        yield _named("Returned", map(describe, files_in(call.message["content"]) if call.message else []))


def _named(how: str, files: Iterable[str]) -> str:
    names = "; ".join(files)
    return escaped(f"{how}: {names}") if names else ""


def _status(call: ToolCall) -> str:
    edits = ", arguments edited" * call.edited + ", result edited" * call.result_edited
    return ("rejected" if call.rejected else call.status) + edits


def _ending(turn: Turn) -> Iterator[str]:
    if not turn.end:
        yield "**Waiting for an answer.**" if turn.pause or turn.held else "**Still running.**"
    elif not turn.answered:
        yield f"**{turn.end.outcome.capitalize()}.** {escaped(turn.end.message)}".strip()
        yield fenced(turn.end.traceback, "pytb") if turn.end.traceback else ""
    elif turn.end.output is not None:
        yield "**Output**"
        yield _data(turn.end.output)


def _steps(turn: Turn) -> str:
    read, written = turn.tokens
    facts = [_ran_by(turn), "" if turn.setup.graph else turn.setup.model]
    facts += [f"{read:,} tokens in, {written:,} out" * bool(read or written), str(cost_of(turn))]
    rows = [f"{'  ' * row.depth}- {escaped(_row(row))}" for row in tree.rows(turn)]
    summary = f"<summary>{captions.count(len(captions.listed_steps(turn)), 'step')}</summary>"
    body = [escaped(" · ".join(filter(None, facts))), *filter(None, ["\n".join(rows)])]
    return "\n\n".join([f"<details>{summary}", *body, "</details>"])


def _row(row: tree.Row) -> str:
    time = f" ({captions.duration(row.seconds)})" if row.seconds else ""
    if isinstance(row.part, Step):
        doing = captions.doing(row.part)
        return ". ".join([f"{row.name}{': ' * bool(doing)}{doing}{time}", *captions.marks(row.part)])
    return f"{row.name}: {_status(row.part) if isinstance(row.part, ToolCall) else row.part.status}{time}"


def _ran_by(turn: Turn) -> str:
    return " + ".join([title_of(turn.setup), *turn.setup.middleware])


def _data(value: Any) -> str:
    return (
        fenced(value)
        if isinstance(value, str)
        else fenced(json.dumps(without_files(value, []), indent=2, ensure_ascii=False), "json")
    )
