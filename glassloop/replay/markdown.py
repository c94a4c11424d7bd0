"""A conversation as Markdown, for people to read. Whatever was typed or generated is fenced, so it stays text."""

import re
from collections.abc import Iterator, Sequence

from glassloop.config.agents import title_of
from glassloop.config.keys import hide_keys
from glassloop.log import words
from glassloop.log.parts import Step
from glassloop.log.turn import Turn

PUNCTUATION = re.compile(r"[\\`*_\[\]<>#|~$&!]")


def as_markdown(title: str, turns: Sequence[Turn]) -> str:
    return hide_keys("\n\n".join([f"# {_escaped(title)}", *(block for turn in turns for block in _turn(turn))])) + "\n"


def _turn(turn: Turn) -> Iterator[str]:
    setup, (read, written) = turn.setup, turn.tokens
    facts = [" + ".join([title_of(setup), *setup.middleware]), *([] if setup.graph else [setup.model])]
    facts += [f"{read:,} tokens in, {written:,} out"] if read or written else []
    yield f"## Turn {turn.number + 1}"
    yield _escaped(" · ".join(facts))
    yield "**You**" + " (again)" * turn.start.retry
    yield _fenced(turn.question)
    for reply in turn.transcript:
        if reply.text and not turn.withholds_text:
            yield "**Agent**" + " (cut off)" * (reply.cut_off is not None)
            yield _fenced(reply.text)
        for call in reply.calls:
            yield f"**Tool** ({call.status}{', edited' * call.edited})"
            yield _fenced(f"{call.name}({words.arguments(call.args)})" + (f"\n→ {call.result}" if call.result else ""))
    if turn.end and not turn.answered:
        yield f"**{turn.end.outcome.capitalize()}.** {_escaped(turn.end.message)}".strip()
    if steps := words.listed_steps(turn):
        yield "**Steps**"
        yield "\n".join(f"{number}. {_escaped(_step(step))}" for number, step in enumerate(steps, 1))


def _step(step: Step) -> str:
    doing = words.doing(step) or ", ".join(f"runs {call.name}" for call in step.tool_calls)
    time = f" ({words.duration(step.ended - step.started)})" if step.ended else ""
    return ". ".join([f"{step.node}: {doing}".removesuffix(": ") + time, *words.marks(step)])


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _escaped(text: str) -> str:
    return PUNCTUATION.sub(r"\\\g<0>", " ".join(text.split()))
