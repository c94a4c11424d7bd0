"""Ask one question of several implementations, graphs or contexts, and say whether they do the same."""

import argparse
import dataclasses
import io
import json
import sys
from typing import TYPE_CHECKING

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE, check_agent
from glassloop.config.errors import UsageError
from glassloop.config.settings import listed, load_settings
from glassloop.log import approval
from glassloop.log.to_json import to_json
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import checked_id, new_id
from glassloop.workspace import Workspace

from .ask import WAITING
from .narrator import CONTROL_CODES, Narrator, say

if TYPE_CHECKING:
    from glassloop.replay.compare import Comparison

PER_SIDE = {"agents": "--agent", "models": "--model", "prompts": "--system-prompt"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("message", metavar="MESSAGE", help="what to ask; - reads it from standard input")
    add = parser.add_argument_group("the sides", "Give each once for all sides, or once for each side.").add_argument
    agents = f"{', '.join(AGENTS)}, or {TAKES_MIDDLEWARE}+MIDDLEWARE (default: scratch and {TAKES_MIDDLEWARE})"
    add("--agent", dest="agents", metavar="NAME", action="append", help=agents)
    add("--model", dest="models", metavar="SPEC", action="append")
    add("--system-prompt", dest="prompts", metavar="TEXT", action="append")
    add("--graph-name", dest="graph_names", metavar="NAME", action="append", help="with --graph")
    add("--context", dest="contexts", metavar="JSON", action="append", help="with --graph")
    parser.add_argument("--live", action="store_true", help="let a side whose request differs ask the model itself")
    parser.add_argument("--thread", metavar="ID", help="start from this conversation's history, and leave it as it is")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    decide = parser.add_mutually_exclusive_group().add_argument
    decide("--approve", action="store_true", help="run every call that waits for approval")
    decide("--reject", metavar="REASON", nargs="?", const="", help="refuse them")


def run(flags: argparse.Namespace) -> int:
    from glassloop.replay.alignment import shape_notes
    from glassloop.replay.compare import Comparison, approval_first
    from glassloop.replay.report import as_text
    from glassloop.replay.verdict import verdict_on

    # Settings check one agent, and the middleware here is for whichever sides take it.
    shared = {"agent": TAKES_MIDDLEWARE} if listed(flags, "middleware") else {}
    workspace = Workspace(settings := load_settings(argparse.Namespace(**vars(flags) | shared)))
    base = workspace.default_setup()
    setups = _graph_setups(flags, base) if base.graph else approval_first(_setups(flags, base))
    runner, controls = workspace.runner(), RunControls(settings.server)
    for setup in setups:
        workspace.check(setup)
    message = sys.stdin.read(settings.limits.max_message_chars + 1) if flags.message == "-" else flags.message
    comparison = Comparison(runner, new_id())
    try:
        comparison.start(message, setups, controls, _history(runner, flags.thread), flags.live)
        if not _finish(comparison, flags, setups, controls):
            say("A side waits for you. Give --approve or --reject for a call, or answer on the Compare page.")
            return WAITING
        sides = comparison.sides()
    finally:
        comparison.clear()
    verdict, notes = verdict_on(sides), shape_notes(sides)
    if flags.json:
        told = [{"title": s.title, "requests": len(s.recording.exchanges), "answer": answer_of(s.turn)} for s in sides]
        print(json.dumps({**dataclasses.asdict(verdict), "sides": told, "notes": notes}))
    else:
        for note in notes:
            say(note)
        for side in sides if len({answer_of(side.turn) for side in sides if side.turn.answered}) > 1 else sides[:1]:
            say(
                f"{side.title} answers: {answer_of(side.turn)}"
                if side.turn.answered
                else f"{side.title} has no answer."
            )
        show(as_text(verdict))
    return 0 if verdict.kind == "same" else 1


def answer_of(turn: Turn) -> str:
    return turn.answer if not turn.end or turn.end.output is None else to_json(turn.end.output)


def show(text: str) -> None:
    print(CONTROL_CODES.sub("", text), flush=True)


def _setups(flags: argparse.Namespace, base: AgentSetup) -> list[AgentSetup]:
    if flags.graph_names or flags.contexts:
        raise UsageError("--graph-name and --context do nothing alone. Add --graph.")
    given = {name: getattr(flags, name) or [] for name in PER_SIDE}
    size = max(2, *map(len, given.values()))
    if all(len(values) < 2 for values in given.values()):
        if given["agents"]:
            raise UsageError("A comparison needs two sides. Give --agent, --model or --system-prompt twice.")
        given["agents"] = ["scratch", TAKES_MIDDLEWARE]
    for name, default in (("agents", base.agent), ("models", base.model), ("prompts", base.system_prompt)):
        given[name] = _for_each_side(given[name] or [default], size, PER_SIDE[name])
    setups = []
    for spec, model, prompt in zip(*given.values(), strict=True):
        agent, *own = spec.split("+")
        middleware = tuple(dict.fromkeys([*(base.middleware if agent == TAKES_MIDDLEWARE else ()), *own]))
        changes = {"agent": agent, "middleware": middleware, "model": model, "system_prompt": prompt}
        check_agent(setup := base.model_copy(update=changes))
        setups.append(setup)
    if base.middleware and not any(setup.middleware for setup in setups):
        raise UsageError(f"Middleware applies only to {TAKES_MIDDLEWARE}. Add --agent {TAKES_MIDDLEWARE}.")
    return setups


def _graph_setups(flags: argparse.Namespace, base: AgentSetup) -> list[AgentSetup]:
    if unused := next((flag for name, flag in PER_SIDE.items() if getattr(flags, name)), None):
        raise UsageError(f"{unused} does not apply to a graph of your own. Give --graph-name or --context twice.")
    graphs, contexts = flags.graph_names or [base.graph], flags.contexts or [base.context]
    if (size := max(len(graphs), len(contexts))) < 2:
        raise UsageError("A comparison needs two sides. Give --graph-name or --context twice.")
    sides = zip(_for_each_side(graphs, size, "--graph-name"), _for_each_side(contexts, size, "--context"), strict=True)
    return [base.model_copy(update={"graph": graph, "context": context}) for graph, context in sides]


def _for_each_side(given: list[str], size: int, flag: str) -> list[str]:
    if 1 < len(given) < size:
        raise UsageError(f"There are {size} sides. Give {flag} once, or {size} times.")
    return given if len(given) == size else given * size


def _history(runner: Runner, thread: str | None) -> list[Turn]:
    turns = runner.store.turns(checked_id(thread)) if thread is not None else []
    if thread is not None and not (turns and turns[-1].end):
        raise UsageError(f"The conversation {thread!r} is not there, or its last turn is open. Check --thread.")
    return turns


def _finish(
    comparison: "Comparison", flags: argparse.Namespace, setups: list[AgentSetup], controls: RunControls
) -> bool:
    """Follows the sides to their ends, and tells of the first. False if one waits and no flag answers it."""
    narrator = Narrator(as_json=False, out=io.StringIO())  # the answers come later, side by side
    while True:
        if feed := comparison.runner.follow(comparison.conversations[0]):
            for event in feed:
                narrator.tell(event, feed.turn)
        *_, turns = comparison.follow()
        if (number := comparison.waiting(turns)) is None:
            return True
        if not flags.approve and flags.reject is None:
            return False
        pause, decision = turns[number].pause, approval.approve() if flags.approve else approval.reject(flags.reject)
        assert pause
        asked = [(interrupt, len(approval.requests_in(interrupt))) for interrupt in pause.interrupts]
        answers = {
            interrupt.id: approval.answer_to(interrupt, [decision] * calls) for interrupt, calls in asked if calls
        }
        if not answers:  # a question, which no flag answers
            return False
        comparison.answer(number, answers, setups[number].model, controls)
