"""A turn as it appears in the chat, as HTML."""

import json
from contextlib import suppress

from glassloop.config.agents import title_of
from glassloop.log import captions
from glassloop.log.cost import cost_of
from glassloop.log.decisions import AnsweredQuestion
from glassloop.log.events import Waiting
from glassloop.log.inspection import RunningTime
from glassloop.log.question import message_and_inputs
from glassloop.log.to_json import as_text
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Reply

from . import attachment_previews, safe_html, shared_workspace
from .tool_call_cards import call_card

UNCHECKED = "Moderation is on, so this is shown only once the turn has an answer that was checked."


class Transcript:
    """A turn as a list of blocks, so that a token sends only the reply that it belongs to."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self._rendered: dict[int, tuple[object, str]] = {}  # by the reply's place: what it showed, and its HTML

    def blocks(
        self, chosen: bool = False, last: bool = False, on_question: str = "", on_answer: str = ""
    ) -> dict[str, str]:
        """`chosen`: the diagram shows this turn. `last`: it is the newest, so it can be retried.

        `on_question` and `on_answer` are the HTML of buttons, for beside the message and under the answer.
        """
        turn = self.turn
        parts, shown = {}, set(map(id, turn.transcript))
        parts["carried over"] = "".join(call_card(call, 240) for call in turn.carried_over)
        for place, reply in enumerate([*turn.replies, None]):
            if turn.answers:
                parts[f"{place}.asked"] = "".join(_asked(answer) for answer in turn.answers if answer.after == place)
            if reply and id(reply) in shown:
                parts[str(place)] = self._reply(place, reply)
        parts["end"] = _status(turn, last) + (_footer(turn, chosen, on_answer) if turn.end else "")
        blocks = {
            f"{turn.number}.{name}": f'<div class="gl-stack">{html}</div>' for name, html in parts.items() if html
        }
        start = f'<div class="gl-stack gl-turn-start">{_question(turn, on_question)}</div>'
        return {str(turn.number): start} | blocks

    def _reply(self, place: int, reply: Reply) -> str:
        """Markdown is slow to render, so a reply is rendered again only when it has changed."""
        calls = [tuple(vars(call).values()) for call in reply.calls]
        shown = reply.text, reply.reasoning, reply.ended, reply.cut_off, reply.message, calls, self.turn.withholds_text
        if place not in self._rendered or self._rendered[place][0] != shown:
            self._rendered[place] = shown, _reply(reply, self.turn)
        return self._rendered[place][1]


def _question(turn: Turn, buttons: str) -> str:
    if turn.start.retry:
        about = 'Closed the open call as "outcome unknown"' if turn.start.closes_calls else "Trying again"
        return f'<div class="gl-row">{safe_html.hint(about)}{buttons}</div>'
    edited = f" {safe_html.tag('edited')}" if turn.edited_question else ""
    message, inputs = message_and_inputs(turn.edited_question or turn.question)
    question = f'<div class="gl-asked">{buttons}<div class="gl-question">{_message(message, turn)}{edited}</div></div>'
    if inputs:
        shown = captions.shorten(captions.arguments(inputs), 300)
        question += f'<small class="gl-inputs">with {safe_html.escape(shown)}</small>'
    return question + attachment_previews.attachments(turn.start.attachments)


def _message(message: str, turn: Turn) -> str:
    """The input of a graph without messages is JSON, which is shown as one line for each field."""
    with suppress(ValueError, RecursionError):
        if message.startswith("{") and shared_workspace.workspace().can(turn.setup).take_inputs:
            fields = json.loads(message).items()
            lines = [
                f"<small>{safe_html.escape(name)}</small> {safe_html.escape(as_text(value))}" for name, value in fields
            ]
            return "\n".join(lines) or safe_html.escape(message)
    return safe_html.escape(message)


def _asked(answer: AnsweredQuestion) -> str:
    """An interrupt's question, and what the user answered."""
    asker = safe_html.hint(f"{answer.node or 'The graph'} asked")
    question = (
        safe_html.markdown(answer.question) if isinstance(answer.question, str) else safe_html.data(answer.question)
    )
    return f'{asker}{question}<div class="gl-question">{safe_html.escape(as_text(answer.answer))}</div>'


def _status(turn: Turn, last: bool) -> str:
    parts = [safe_html.alert(notice, "wait") for notice in dict.fromkeys(turn.notices)]
    if trimmed := max((reply.trimmed for reply in turn.replies), default=0):
        parts.append(safe_html.hint(captions.trimmed(trimmed)))
    if turn.end and turn.setup.graph and (why := captions.no_token_count(turn)):
        parts.append(safe_html.hint(why))
    if turn.waiting:
        parts.append(progress(turn.waiting))
    elif turn.running and not last:
        parts.append(safe_html.hint("Looking back at this turn."))
    elif turn.running and not turn.held:
        parts.append(f'<p class="gl-hint gl-busy">{safe_html.escape(_activity(turn))}</p>')
    if turn.end:
        parts.append(_ending(turn, last))
    return "".join(parts)


def progress(waiting: Waiting) -> str:
    if not waiting.total:
        return f'<p class="gl-hint gl-busy">{safe_html.escape(waiting.text)}</p>'
    line = f"{waiting.text}, {waiting.done / 1e9:.2f} of {waiting.total / 1e9:.2f} GB"
    return safe_html.alert(
        line, "info", f'<progress aria-label="Progress" value="{waiting.done}" max="{waiting.total}"></progress>'
    )


def _reply(reply: Reply, turn: Turn) -> str:
    parts = []
    if not turn.withholds_text:
        if reply.reasoning and not turn.start.holds_answers:
            parts.append(
                safe_html.fold("Reasoning", safe_html.code(reply.reasoning), opened=not (reply.ended or reply.text))
            )
        if reply.text.strip():
            parts.append(safe_html.markdown(reply.text))
            parts += [safe_html.hint("This answer was cut off.")] if reply.cut_off is not None else []
        elif reply.message and not reply.calls:
            parts.append(safe_html.hint("The model's reply was empty."))
    return "".join(parts + [call_card(call, 240) for call in reply.calls])


def _activity(turn: Turn) -> str:
    reply = turn.replies[-1] if turn.replies else None
    if reply and reply.retries and reply.retries[-1].wait and not (reply.first_token or reply.ended):
        return f"Trying again after {reply.retries[-1].reason}"
    return "Checking the answer before it is shown" if turn.withholds_text else f"Running {title_of(turn.setup)}"


def _ending(turn: Turn, last: bool) -> str:
    assert turn.end
    if turn.answered:
        return "" if turn.end.output is None else safe_html.data(turn.end.output)
    if turn.end.outcome in ("stopped", "declined"):
        return safe_html.hint(captions.ending(turn.end))
    more = safe_html.traceback(turn.end.traceback) if turn.end.traceback else ""
    if last:
        buttons = safe_html.button("Go on" if turn.end.outcome == "limit" else "Retry", "retry", turn.number)
        buttons += safe_html.button("Take it back", "take-back", turn.number) * (turn.end.outcome == "failed")
        more += f'<div class="gl-row">{buttons}</div>'
    return safe_html.alert(captions.ending(turn.end), "error" if turn.end.outcome == "failed" else "wait", more)


def _footer(turn: Turn, chosen: bool, buttons: str) -> str:
    facts = [" + ".join([title_of(turn.setup), *turn.setup.middleware])]
    facts += [
        captions.count(len(captions.listed_steps(turn)), "step"),
        captions.duration(RunningTime(turn).total),
    ]
    facts += [captions.count(sum(turn.tokens), "token")] if any(turn.tokens) else []
    facts += ["no token count from the server"] if not turn.setup.graph and captions.no_token_count(turn) else []
    facts += filter(None, [str(cost_of(turn))])
    summary = safe_html.button(safe_html.escape(" · ".join(facts)), "turn", turn.number, "gl-link", current=chosen)
    copy = f'<button type="button" class="gl-link" data-copy="{safe_html.escape(turn.answer)}">Copy</button>'
    buttons = copy * bool(turn.answer.strip()) + buttons
    return f'<div class="gl-row gl-footer">{summary}<span class="end">{buttons}</span></div>'
