"""A turn as it appears in the chat, as HTML."""

from glassloop.config.agents import title_of
from glassloop.log import words
from glassloop.log.events import Waiting
from glassloop.log.inspection import RunningTime
from glassloop.log.parts import Reply
from glassloop.log.turn import Turn

from . import text
from .steps import call_card

UNCHECKED = "Moderation is on, so this is shown only once the turn has an answer that was checked."


def whole(turn: Turn, chosen: bool = False) -> str:
    return f'<div class="gl-turn gl-stack">{settled_part(turn)}{changing_part(turn, chosen, last=False)}</div>'


def settled_part(turn: Turn) -> str:
    """The question and all replies but the last. It is kept apart so that a token does not send it again."""
    edited = f" {text.tag('edited')}" if turn.edited_question else ""
    question = f'<div class="gl-question">{text.escape(turn.edited_question or turn.question)}{edited}</div>'
    replies = "".join(_reply(reply, turn) for reply in turn.transcript[:-1])
    return f'<div class="gl-stack">{text.hint("Trying again") if turn.start.retry else question}{replies}</div>'


def changing_part(turn: Turn, chosen: bool = False, last: bool = True) -> str:
    parts = [_reply(reply, turn) for reply in turn.transcript[-1:]]
    if trimmed := max((reply.trimmed for reply in turn.replies), default=0):
        parts.append(text.hint(words.trimmed(trimmed)))
    if turn.waiting:
        parts.append(progress(turn.waiting))
    elif turn.running and not last:
        parts.append(text.hint("Looking back at this turn."))
    elif turn.running and not turn.held:
        parts.append(f'<p class="gl-hint gl-busy">{text.escape(_activity(turn))}</p>')
    if turn.end:
        parts += [_ending(turn, last), _footer(turn, chosen)]
    return f'<div class="gl-stack">{"".join(parts)}</div>'


def progress(waiting: Waiting) -> str:
    if not waiting.total:
        return f'<p class="gl-hint gl-busy">{text.escape(waiting.text)}</p>'
    line = f"{waiting.text}, {waiting.done / 1e9:.2f} of {waiting.total / 1e9:.2f} GB"
    return text.alert(
        line, "info", f'<progress aria-label="Progress" value="{waiting.done}" max="{waiting.total}"></progress>'
    )


def _reply(reply: Reply, turn: Turn) -> str:
    parts = []
    if not turn.withholds_text:
        if reply.reasoning and not turn.start.holds_answers:
            parts.append(text.fold("Reasoning", text.code(reply.reasoning), opened=not (reply.ended or reply.text)))
        if reply.text.strip():
            parts.append(text.markdown(reply.text))
            parts += [text.hint("This answer was cut off.")] if reply.cut_off is not None else []
        elif reply.message and not reply.calls:
            parts.append(text.hint("The model's reply was empty."))
    return "".join(parts + [call_card(call, 240) for call in reply.calls])


def _activity(turn: Turn) -> str:
    reply = turn.replies[-1] if turn.replies else None
    if reply and reply.retries and reply.retries[-1].wait and not (reply.first_token or reply.ended):
        return f"Trying again after {reply.retries[-1].reason}"
    return "Checking the answer before it is shown" if turn.withholds_text else f"Running {title_of(turn.setup)}"


def _ending(turn: Turn, last: bool) -> str:
    assert turn.end
    if turn.answered:
        return "" if turn.end.output is None else text.data(turn.end.output)
    if turn.end.outcome in ("stopped", "declined"):
        return text.hint(words.ending(turn.end))
    more = text.fold("Traceback", text.code(turn.end.traceback, "pytb")) if turn.end.traceback else ""
    more += text.button("Go on" if turn.end.outcome == "limit" else "Retry", "retry") if last else ""
    return text.alert(words.ending(turn.end), "error" if turn.end.outcome == "failed" else "wait", more)


def _footer(turn: Turn, chosen: bool) -> str:
    facts = [" + ".join([title_of(turn.setup), *turn.setup.middleware])]
    facts += [words.count(len(words.listed_steps(turn)), "step"), words.duration(RunningTime(turn).total)]
    facts += [words.count(sum(turn.tokens), "token")] if any(turn.tokens) else []
    return text.button(text.escape(" · ".join(facts)), "turn", turn.number, "gl-link", current=chosen)
