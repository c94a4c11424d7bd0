"""What a replay did not check: the tools whose code did not run, and the calls inside them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from glassloop.log import events as e
from glassloop.log.captions import count
from glassloop.log.turn import Turn
from glassloop.replay.recorded_turn import RecordedTurn

from .verdict import CALL_NOUNS, UncheckedTool, Verdict


def unchecked_in(recorded: RecordedTurn, today: Turn) -> Iterator[UncheckedTool]:
    """One for each call that was given its recorded result."""
    then = {place: event for place, event in enumerate(recorded.turn.events) if isinstance(event, e.ToolStarted)}
    sources_now: dict[str, set[str]] = defaultdict(set)
    for event in today.events:
        if isinstance(event, e.ToolStarted) and event.source:
            sources_now[event.name].add(event.source)
    inside = _calls_inside_tools(recorded.turn)
    for call in recorded.tool_calls:
        started = then.get(call.place)
        if started and not (call.runs or call.rejected or started.inferred or _is_made_up(started, recorded)):
            now = sources_now[call.name]
            changed = bool(started.source and now) and started.source not in now
            yield UncheckedTool(call.name, "tool", inside.pop((call.step, call.call), Counter()), changed)
    for event in today.events:
        if isinstance(event, e.RetrievalFinished | e.EmbeddingFinished) and event.replayed:
            name = getattr(today.outside_calls[event.call].start, "name", "")
            yield UncheckedTool(name, "retriever" if isinstance(event, e.RetrievalFinished) else "embedder")


def _is_made_up(call: e.ToolStarted, recorded: RecordedTurn) -> bool:
    """Whether the model named a tool that does not exist. Our tool boundary records such a call too."""
    return recorded.rules.has_boundaries and not call.source and call.name not in recorded.turn.setup.tools


def changed_tools(verdicts: Iterable[Verdict]) -> list[str]:
    """The names of the tools that did not run, and whose source has changed since they were recorded."""
    return list(dict.fromkeys(tool.name for verdict in verdicts for tool in verdict.unchecked if tool.changed))


def unchecked_lines(verdicts: Iterable[Verdict]) -> list[str]:
    """One sentence for each tool, retriever or embedder, over all the turns of a conversation."""
    by_name: dict[tuple[str, str], list[UncheckedTool]] = defaultdict(list)
    for verdict in verdicts:
        for call in verdict.unchecked:
            by_name[call.kind, call.name].append(call)
    lines = []
    for (kind, name), calls in by_name.items():
        line = f"Not checked: the code of the {kind} {name}"
        if inside := sum((call.inside for call in calls), Counter[str]()):
            line += f", and inside it {', '.join(count(number, noun) for noun, number in inside.items())}"
        lines.append(f"{line}. Its source has changed." if any(call.changed for call in calls) else f"{line}.")
    return lines


def _calls_inside_tools(turn: Turn) -> dict[tuple[str, str], Counter[str]]:
    """By the step and the id of the tool call, at any depth."""
    around: dict[tuple[str, str], list[str]] = {}  # each call's own id, after those of the calls that it is inside
    found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for event in turn.events:
        noun, within = CALL_NOUNS.get(type(event)), getattr(event, "within", "")
        if not noun or within:
            continue
        step, tool = getattr(event, "step", ""), getattr(event, "tool", "")
        outer = around.get((step, tool), [])
        if isinstance(event, e.ToolStarted):
            around[step, event.call] = [*outer, event.call]
        for call in outer:
            found[step, call][noun] += 1
    return found
