"""Ask one question of several implementations, graphs or contexts, and say whether they do the same."""

import argparse
import dataclasses
import io
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.agents import AGENTS, TAKES_MIDDLEWARE, check_agent, middleware_for
from glassloop.config.errors import UsageError
from glassloop.config.settings import listed, load_settings
from glassloop.evaluation.output import answer_of
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import checked_id, new_id
from glassloop.workspace import Workspace

from .answer_pause import decide_every_call, decision_in
from .ask import WAITING
from .print_progress import Narrator
from .terminal import print_json, print_result, read_message, replace_bad_characters, say

if TYPE_CHECKING:
    from glassloop.replay.compare import Comparison
    from glassloop.replay.verdict import Side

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
    from glassloop.replay.align_steps import shape_notes
    from glassloop.replay.report import as_text
    from glassloop.replay.verdict import verdict_on

    replace_bad_characters(sys.stdin)
    with redirect_stdout(sys.stderr):  # what a tool prints is no part of the verdict
        sides = _run_sides(flags)
    if sides is None:
        say("A side waits for you. Give --approve or --reject for a call, or answer on the Compare page.")
        return WAITING
    verdict, notes = verdict_on(sides), shape_notes(sides)
    if flags.json:
        told = [{"title": s.title, "requests": len(s.recorded.requests), "answer": answer_of(s.turn)} for s in sides]
        print_json({**dataclasses.asdict(verdict), "sides": told, "notes": notes})
    else:
        for note in notes:
            say(note)
        answers_differ = len({answer_of(side.turn) for side in sides if side.turn.answered}) > 1
        for side in sides if answers_differ else sides[:1]:
            ending = f"answers: {answer_of(side.turn)}" if side.turn.answered else "has no answer."
            say(f"{side.title} {ending}")
        print_result(as_text(verdict))
    return 0 if verdict.kind == "same" else 1


def _run_sides(flags: argparse.Namespace) -> "list[Side] | None":
    """None if a side waits for an answer that no flag gives."""
    from glassloop.replay.compare import Comparison, approval_first

    # `load_settings` refuses middleware unless its one agent takes it. Here it is for whichever sides do.
    shared = {"agent": TAKES_MIDDLEWARE} if listed(flags, "middleware") else {}
    workspace = Workspace(settings := load_settings(argparse.Namespace(**vars(flags) | shared)))
    base = workspace.default_setup()
    setups = approval_first(_agent_setups(flags, base)) if workspace.can(base).configure else _graph_setups(flags, base)
    runner, controls = workspace.runner(), RunControls(settings.server)
    for setup in setups:
        workspace.check(setup)
    message, comparison = read_message(flags.message, settings.limits), Comparison(runner, new_id())
    try:
        comparison.start(message, setups, controls, _history(runner, flags.thread), flags.live)
        return comparison.sides() if _finish(comparison, flags, setups, controls) else None
    finally:
        comparison.clear()


def _agent_setups(flags: argparse.Namespace, base: AgentSetup) -> list[AgentSetup]:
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
        agent, *added = spec.split("+")
        middleware = tuple(dict.fromkeys([*middleware_for(agent, base.middleware), *added]))
        changes = {"agent": agent, "middleware": middleware, "model": model, "system_prompt": prompt}
        check_agent(setup := base.model_copy(update=changes))
        setups.append(setup)
    if not any(setup.agent == TAKES_MIDDLEWARE for setup in setups):
        check_agent(base.model_copy(update={"agent": setups[0].agent}))  # refuses middleware that no side takes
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
    """Follows the sides to their ends, and prints the steps of the first. False if one waits and no flag answers it."""
    narrator = Narrator(as_json=False, out=io.StringIO())  # the answers come later, side by side
    while True:
        if feed := comparison.runner.follow(comparison.conversations[0]):
            for event in feed:
                narrator.tell(event, feed.turn)
        *_, turns = comparison.follow()
        if (number := comparison.waiting(turns)) is None:
            return True
        if not (answers := decide_every_call(turns[number], decision_in(flags))):
            return False
        comparison.answer(number, answers, setups[number].model, controls)
