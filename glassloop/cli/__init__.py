"""The `glassloop` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from glassloop import user_graphs
from glassloop.config.errors import ExplainedError
from glassloop.config.settings import add_options
from glassloop.runtime.end_process import complain, leave

from . import ask, compare, delete, eval, export, import_, list_, mcp_login, move, replay, serve, show, stats, watch
from .terminal import replace_bad_characters

# Each has a docstring, `add_arguments(parser)` and `run(flags) -> exit status`.
COMMANDS = {
    "serve": serve,
    "ask": ask,
    "compare": compare,
    "export": export,
    "import": import_,
    "replay": replay,
    "eval": eval,
    "watch": watch,
    "list": list_,
    "show": show,
    "stats": stats,
    "delete": delete,
    "move": move,
    "mcp-login": mcp_login,
}

WITHOUT_AGENT_OPTIONS = {"watch", "list", "show", "stats", "delete", "mcp-login"}

EXIT_STATUS = (
    "Exit status: 0 answered, or the same; 1 failed, different, busy or at a limit; 2 wrong usage or settings; "
    "3 waiting for approval."
)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    about = "Chat with a LangGraph agent and watch its graph run."
    parser = argparse.ArgumentParser("glassloop", description=about, epilog=EXIT_STATUS)
    parser.add_argument("--version", action="version", version=version("glassloop"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    shared_options = [add_options, user_graphs.add_options]
    if os.environ.get("GLASSLOOP_GRAPH") or any(word.partition("=")[0] == "--graph" for word in arguments):
        shared_options.reverse()  # so that --help leads with what applies to a user's graph
    for name, command in COMMANDS.items():
        subparser = commands.add_parser(
            name, help=command.__doc__, description=command.__doc__, allow_abbrev=False, conflict_handler="resolve"
        )
        if name not in WITHOUT_AGENT_OPTIONS:
            for add in shared_options:
                add(subparser)
        command.add_arguments(subparser)  # last, so that it can give a shared option a meaning of its own
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help", "--version")):
        arguments = ["serve", *arguments]
    return parser.parse_args(arguments, argparse.Namespace(arguments=list(arguments[1:])))


def run(arguments: Sequence[str]) -> int:
    flags = parse(arguments)
    try:
        return int(COMMANDS[flags.command].run(flags))
    except ExplainedError as problem:
        return complain(problem)
    except (KeyboardInterrupt, BrokenPipeError):
        return 1


def main() -> NoReturn:
    replace_bad_characters(sys.stdout)
    leave(run(sys.argv[1:]))
