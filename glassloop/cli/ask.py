"""Run one turn: the answer goes to standard output, and the steps to standard error."""

import argparse
import json
import shlex
import shutil
import sys
from contextlib import redirect_stdout
from functools import partial

from glassloop.config.errors import UsageError
from glassloop.config.settings import flag_for, load_settings
from glassloop.log import approval
from glassloop.log.events import Held
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Stop
from glassloop.runtime.attachments import from_paths
from glassloop.runtime.engine import RunControls
from glassloop.runtime.follow_turn import Feed
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import checked_id, new_id
from glassloop.store.muted_findings import unmuted_findings
from glassloop.user_graphs.broken_history import close_and_go_on, fault_of, turn_that_broke
from glassloop.workspace import Workspace

from . import answer_pause
from .print_progress import Narrator
from .terminal import read_message, replace_bad_characters, say
from .tree_lines import finding_lines

WAITING = 3  # the exit status
# The flags that say what to ask. A printed command for going on repeats all the others.
NOT_REPEATED = {"arguments", "command", "thread", "message", "attach"}
NOT_REPEATED |= {"approve", "reject", "answer", "request", "close_calls", "retry"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("message", metavar="MESSAGE", nargs="?", help="what to ask; - reads it from standard input")
    what.add_argument("--approve", action="store_true", help="run the calls that wait for approval")
    what.add_argument("--reject", metavar="REASON", nargs="?", const="", help="refuse them")
    what.add_argument("--answer", metavar="JSON", help='answer a waiting interrupt, or several as {"ID": ANSWER, ...}')
    what.add_argument("--close-calls", action="store_true", help='close open calls as "outcome unknown", and go on')
    what.add_argument("--retry", action="store_true", help="go on with a turn that failed or reached a limit")
    about = "an image, PDF or text file to send with the message"
    parser.add_argument("--attach", metavar="FILE", action="append", help=about)
    parser.add_argument("--thread", metavar="ID", help="the conversation; it is made if it is new")
    parser.add_argument("--request", metavar="ID", help="answer only if this is the request that waits")
    parser.add_argument("--json", action="store_true", help="print the events as JSON Lines")


def run(flags: argparse.Namespace) -> int:
    replace_bad_characters(sys.stdin)
    replace_bad_characters(sys.stdout)
    narrator = Narrator(flags.json, sys.stdout)
    with redirect_stdout(sys.stderr):  # what a tool prints is no part of the answer
        return _converse(flags, narrator)


def _converse(flags: argparse.Namespace, narrator: Narrator) -> int:
    if flags.attach and flags.message is None:
        raise UsageError("--attach goes with a message, not with an answer to a waiting turn.")
    settings = load_settings(flags)
    attachments, workspace = from_paths(flags.attach or (), settings.limits), Workspace(settings)
    runner, controls, setup = workspace.runner(), RunControls(settings.server), workspace.default_setup()
    workspace.check(setup)
    can = workspace.can(setup)
    for problem in workspace.toolbox().problems if can.configure else ():
        say(problem)
    thread = checked_id(flags.thread) if flags.thread is not None else new_id()
    if not can.repair_history:
        narrator.explain_failure = partial(_explain_open_call, flags, runner, thread)

    if flags.close_calls:
        feed = close_and_go_on(runner, thread, setup, controls)
    elif flags.retry:
        feed = runner.ask(thread, _unfinished_question(runner, thread), setup, controls, retry=True)
    elif flags.message is None:
        last = runner.store.last_turn(thread)
        feed = runner.resume(
            thread, answer_pause.from_flags(flags, last), setup.model, controls, last.pause_id if last else ""
        )
    else:
        message = read_message(flags.message, settings.limits)
        if message.strip():
            workspace.engine_for(setup).check_input(setup, message)  # so that it is wrong usage, not a failed turn
        feed = runner.ask(thread, message, setup, controls, attachments=attachments)
    turn = _follow(runner, thread, feed, narrator)
    while turn.pause and sys.stdin.isatty() and sys.stderr.isatty():
        try:
            given = answer_pause.from_prompts(turn.pause.interrupts)
            turn = _follow(runner, thread, runner.resume(thread, given, setup.model, controls, turn.pause_id), narrator)
        except UsageError as problem:
            say(str(problem))
            turn = runner.store.last_turn(thread) or turn
        except (EOFError, KeyboardInterrupt):
            break
    if turn.pause:
        _explain_wait(flags, thread, turn)
        return WAITING
    for finding in unmuted_findings(runner.store, thread, turn):
        say("\n".join(finding_lines(finding)))
    if turn.end and turn.end.outcome == "limit":
        say(f"To go on:\n  {shlex.join(_command(flags, thread))} --retry")
    return 0 if turn.answered else 1


def _unfinished_question(runner: Runner, thread: str) -> str:
    last = runner.store.last_turn(thread)
    if not (last and last.end) or last.answered or last.end.outcome in ("stopped", "declined"):
        raise UsageError("--retry needs a --thread whose last turn failed or reached a limit. Give a message instead.")
    return last.question


def _follow(runner: Runner, thread: str, feed: Feed, narrator: Narrator) -> Turn:
    try:
        narrator.tell(feed.turn.events[-1], feed.turn)  # the question, or the answers to a pause
        for event in feed:
            narrator.tell(event, feed.turn)
            if isinstance(event, Held) and event.calls:  # only in a fork or a retry that was begun on the page
                say("The next step would run a tool for a second time. Only the page can allow that.")
                runner.send(thread, Stop(turn=feed.turn.number))
    except (KeyboardInterrupt, BrokenPipeError):
        runner.send(thread, Stop())
        stopped = runner.follow(thread) or feed
        if stopped.turn.end:
            narrator.tell(stopped.turn.end, stopped.turn)
        return stopped.turn
    return feed.turn


def _explain_open_call(flags: argparse.Namespace, runner: Runner, thread: str, turn: Turn) -> str:
    """Why a turn failed, if it began with a history that a provider refuses, and still has it."""
    fault = fault_of(runner.store, thread)
    if not fault or turn_that_broke(runner.store, thread, fault).number == turn.number:
        return ""
    return (
        f"The turn failed on a history that providers refuse, because {fault.reason}.\n"
        f'To close it as "outcome unknown" and go on: {shlex.join(_command(flags, thread))} --close-calls'
    )


def _command(flags: argparse.Namespace, thread: str, *more: str) -> list[str]:
    """This command again, with its settings and without what it asked."""
    program = "glassloop" if shutil.which("glassloop") == sys.argv[0] else sys.argv[0]
    command = [program, "ask", f"--thread={thread}", *more]
    for name, given in vars(flags).items():
        if name not in NOT_REPEATED and given is not None and given is not False:
            flag = flag_for(name)
            values = given if isinstance(given, list) else [given]
            command += [flag] if given is True else [f"{flag}={value}" for value in values]
    return command


def _explain_wait(flags: argparse.Namespace, thread: str, turn: Turn) -> None:
    assert turn.pause
    command = _command(flags, thread, f"--request={turn.pause_id}")
    if all(approval.requests_in(interrupt) for interrupt in turn.pause.interrupts):
        say(f"To approve:\n  {shlex.join(command)} --approve\nTo reject:\n  {shlex.join(command)} --reject REASON")
    elif len(turn.pause.interrupts) > 1:
        each = json.dumps({interrupt.id: "ANSWER" for interrupt in turn.pause.interrupts})
        say(f"To answer:\n  {shlex.join([*command, '--answer', each])}")
    else:
        say(f"To answer:\n  {shlex.join(command)} --answer VALUE")
