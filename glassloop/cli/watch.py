"""Run a command unchanged, and record every LangGraph run in it."""

import argparse
import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from glassloop import watching
from glassloop.config.errors import UsageError

from .terminal import say

STARTUP = Path(watching.__file__).with_name("startup")
PASSED_ON = ("SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", metavar="NAME", help="to find the runs by (default: the working folder's name)")
    parser.add_argument("--owner", metavar="EMAIL", help="who sees the runs, where Glassloop has sign-in")
    parser.add_argument("--no-http", action="store_true", help="record no HTTP request but those to a model")
    parser.add_argument("program", metavar="-- COMMAND", nargs=argparse.REMAINDER)


def run(flags: argparse.Namespace) -> int:
    from glassloop.watching.session import NO_HTTP, SPOOL, Session

    if not (command := flags.program[flags.program[:1] == ["--"] :]):
        raise UsageError("Name a command to watch, as in: glassloop watch -- python main.py")
    session = Session(shlex.join(command), flags.project, flags.owner)
    path = os.pathsep.join(filter(None, [str(STARTUP), os.environ.get("PYTHONPATH")]))
    variables = {"PYTHONPATH": path, SPOOL: str(session.folder)} | ({NO_HTTP: "1"} if flags.no_http else {})
    try:
        status = _wait_for(command, os.environ | variables)
    except OSError as error:
        say(f"glassloop: {command[0]} cannot be run: {error.strerror}. Check its name and permissions.")
        status = 127 if isinstance(error, FileNotFoundError) else 126  # as in a shell
    finally:
        session.end()
    if status < 0:  # a signal ended the command, so the same one ends us
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    return status


def _wait_for(command: list[str], environment: dict[str, str]) -> int:
    # By itself, Windows would look beside the base Python before it looks on the PATH.
    program = subprocess.Popen(command, executable=shutil.which(command[0]), env=environment, close_fds=False)

    def pass_on(number: int, _: object) -> None:
        if signal.Signals(number).name in PASSED_ON or not _in_the_foreground():  # else the terminal has sent it too
            program.send_signal(number)

    numbers = [getattr(signal, name) for name in (*PASSED_ON, *FROM_THE_KEYBOARD) if hasattr(signal, name)]
    before = {number: signal.signal(number, pass_on) for number in numbers}
    try:
        return program.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_the_foreground() -> bool:
    if sys.platform == "win32":
        return True
    with suppress(OSError), Path("/dev/tty").open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
