"""The parts of a comparison, as HTML."""

import re
from collections.abc import Sequence
from dataclasses import replace

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS
from glassloop.log import captions
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step
from glassloop.replay.align_steps import aligned, shape_notes
from glassloop.replay.report import what_was_ignored
from glassloop.replay.verdict import Side, Verdict, unchecked_lines
from glassloop.web import safe_html, session, transcript
from glassloop.web.outside_calls import NOT_FOR_VISITORS
from glassloop.web.safe_html import escape, tag
from glassloop.web.tool_call_cards import STATUSES, edit_marks

SIGNS = {"same": "=", "different": "≠", "undecided": "?"}
MOST_ROWS = 200


def banner(kind: str, sign: str, headline: str, more_html: str = "") -> str:
    return (
        f'<div class="gl-verdict {kind}" role="status"><span class="sign" aria-hidden="true">{sign}</span>'
        f"<div><h3>{escape(headline)}</h3>{more_html}</div></div>"
    )


def invitation(titles: Sequence[str], download: str) -> str:
    about = (
        f"{titles[0]} runs live. The other{'s get' if titles[2:] else ' gets'} its recorded replies and tool results, "
        f"so the model is paid once and no tool runs twice. {download}"
    )
    return banner("idle", "?", "Do they send the model the same requests?", safe_html.hint(about))


def running(titles: Sequence[str], turns: Sequence[Turn]) -> str:
    waiting = next((turn.waiting for turn in turns if turn.waiting), None)
    title = next((title for title, turn in zip(titles, turns, strict=True) if not turn.end), titles[0])
    about = transcript.progress(waiting) if waiting else safe_html.hint("The verdict comes when every side has ended.")
    return banner("idle running", "…", f"{title} is running", about)


def verdict(found: Verdict, sides: Sequence[Side]) -> str:
    for_visitor = session.runner().store.for_visitor
    ignored = [] if for_visitor else what_was_ignored(found)  # which quotes values, perhaps from a request's body
    remarks = "".join(map(safe_html.hint, [*found.notes, *ignored, *unchecked_lines([found])]))
    if not (difference := found.difference):
        cost = safe_html.hint(_cost(sides)) if found.kind == "same" and sides else ""
        return banner(found.kind, SIGNS[found.kind], found.text, cost + remarks)
    if difference.quotes_http and for_visitor:
        return banner(found.kind, SIGNS[found.kind], found.text, safe_html.hint(NOT_FOR_VISITORS))
    lines = [
        f"<small>{escape(title)}</small><code>{escape(difference.before)}"
        f"<{mark}>{escape(part)}</{mark}>{escape(difference.after)}</code>"
        for title, mark, part in zip(found.titles, ("del", "ins"), (difference.first, difference.second), strict=True)
    ]
    return banner(
        found.kind, SIGNS[found.kind], found.text, f'<div class="gl-difference">{"".join(lines)}</div>{remarks}'
    )


def _cost(sides: Sequence[Side]) -> str:
    turns = [side.turn for side in sides]
    asked = sum(bool(reply.original) and not reply.replayed for turn in turns for reply in turn.replies)
    ran = sum(bool(call.started) and not call.replayed for turn in turns for call in turn.tool_calls.values())
    tools = f"a tool ran {_times(ran)}" if ran else "no tool ran"
    every = f"all {len(sides)}" if sides[2:] else "both"
    spent = f"For {every} sides together, the model was called {_times(asked)} and {tools}."
    differ = len({turn.answer for turn in turns}) > 1
    return f"{spent} The answers still differ." if differ else spent


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def heading(title: str, setup: AgentSetup, role: str, crowded: bool) -> str:
    lines = f"<small>{len(AGENTS[setup.agent].source.splitlines())} lines</small>" if _has_source(setup) else ""
    role = tag(role, "good" * (role == "live")) if role else ""
    name = f'<h3 title="{escape(title)}">{escape(title)}</h3>'
    return f'<div class="gl-side{" crowded" * crowded}">{name}<span>{lines}{role}</span></div>'


def role_of(number: int, turn: Turn | None) -> str:
    sent = [reply for reply in turn.replies if reply.original or reply.first_token] if turn else []
    return "live" if not number or any(not reply.replayed for reply in sent) else "replayed"


def steps(turns: Sequence[Turn], roles: bool) -> str:
    replayed = [roles and role_of(number, turn) == "replayed" for number, turn in enumerate(turns)]
    cells = [
        "".join(_step(step, turn, waits=follows and bool(turns[0].pause)) for step in cell)
        for row in aligned(turns)[:MOST_ROWS]
        for cell, turn, follows in zip(row, turns, replayed, strict=True)
    ]
    cells += [_ending(turn) for turn in turns]
    return f'<div class="gl-aligned" style="--sides: {len(turns)}">{"".join(f"<div>{c}</div>" for c in cells)}</div>'


def _step(step: Step, turn: Turn, waits: bool) -> str:
    """With `waits`, the first side is paused and this one follows it, so its open calls are not really running."""
    statuses = STATUSES | {"running": ("waits for the first side", "wait")} if waits else STATUSES
    if step.status == "failed" and turn.end and turn.end.outcome != "failed":  # it diverged, and nothing broke
        step = replace(step, status="stopped")
    busy = ' class="gl-busy"' * (step.status == "active")
    doing = "" if step.tool_calls and step.status in ("active", "done") else captions.doing(step)
    calls = "".join(
        f"<code>{escape(captions.shorten(f'{call.name}({captions.arguments(call.args)})', 80))}"
        f"{' → ' + escape(captions.shorten(call.result, 80)) if call.result else ''}</code>"
        + edit_marks(call)
        + (tag("rejected", "wait") if call.rejected else tag(*statuses[call.status]) * (call.status != "success"))
        for call in step.tool_calls
    )
    replayed = any(each.replayed for each in step.replies) or any(each.replayed for each in step.tool_calls)
    return (
        f'<div class="gl-side-step {step.status}{" tools" * bool(step.tool_calls)}{" replayed" * replayed}">'
        f"<b>{escape(step.node)}</b><span{busy}>{escape(captions.shorten(doing, 80))}</span>{calls}</div>"
    )


def _ending(turn: Turn) -> str:
    if turn.end and not turn.answered:
        return safe_html.alert(captions.ending(turn.end), "error" if turn.end.outcome == "failed" else "wait")
    if turn.end and turn.end.output is not None:
        return safe_html.data(turn.end.output)
    return f'<div class="gl-answer" tabindex="0">{safe_html.markdown(turn.answer)}</div>' if turn.answer else ""


def footnotes(setups: Sequence[AgentSetup], sides: Sequence[Side]) -> str:
    return f'<div class="gl-footnotes">{_shapes(sides)}{_sources(setups)}</div>'


def _shapes(sides: Sequence[Side]) -> str:
    notes = [re.sub("`([^`]*)`", r"<code>\1</code>", escape(note)) for note in shape_notes(sides)]
    items = "".join(f"<li>{note}</li>" for note in notes)
    return f'<div class="gl-stack gl-shapes"><h3>Where the graphs differ</h3><ul>{items}</ul></div>' if notes else ""


def _sources(setups: Sequence[AgentSetup]) -> str:
    entries = [AGENTS[agent] for agent in dict.fromkeys(setup.agent for setup in setups if _has_source(setup))]
    folds = "".join(
        safe_html.fold(
            f"{escape(entry.title)} <small>· agent/{entry.file}, {len(entry.source.splitlines())} lines</small>",
            safe_html.code(entry.source, "python"),
            opened=True,
        )
        for entry in entries
    )
    return f'<div class="gl-stack"><h3>The code</h3><div class="gl-sources">{folds}</div></div>' if folds else ""


def _has_source(setup: AgentSetup) -> bool:
    return session.workspace().can(setup).configure and setup.agent in AGENTS
