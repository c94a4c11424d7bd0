"""Delete watched runs by age or project. It says how many, and asks first."""

import argparse
import sys

from glassloop.config.errors import UsageError
from glassloop.config.parse_time import WHEN
from glassloop.log.captions import count
from glassloop.runtime.bulk_delete import delete_all
from glassloop.store.listing import Filter, every

from .filters import add_owner, moment, runner_for
from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--older-than", metavar="WHEN", type=moment, default=0, help=WHEN)
    parser.add_argument("--project", metavar="NAME", default="", help="only the runs of this project")
    parser.add_argument("--chats-too", action="store_true", help="also your own chats, which are otherwise kept")
    parser.add_argument("--yes", action="store_true", help="do not ask")
    add_owner(parser)


def run(flags: argparse.Namespace) -> int:
    if not (flags.older_than or flags.project):
        raise UsageError("Say which runs to delete, with --older-than, --project or both.")
    runner = runner_for(flags)
    wanted = Filter(
        "", ("chat", "watched") if flags.chats_too else ("watched",), flags.project, before=flags.older_than
    )
    if not (found := every(runner.store, wanted)):
        print("No watched run or chat matches." if flags.chats_too else "No watched run matches.")
        return 0
    chats = sum(conversation.origin == "chat" for conversation in found)
    what = count(len(found) - chats, "watched run") + (f" and {count(chats, 'chat')}" if chats else "")
    if flags.yes:
        say(f"Deleting {what}.")
    elif not sys.stdin.isatty():
        raise UsageError(f"This would delete {what}. Add --yes to do it.")
    elif not _agrees(f"Delete {what} for good? [y/N] "):
        print("Nothing was deleted.")
        return 1
    running = len(found) - (deleted := delete_all(runner, found))
    print(f"Deleted: {deleted:,}." + (f" Still running, and kept: {running:,}." if running else ""))
    return 0


def _agrees(question: str) -> bool:
    say(question, end="")
    return sys.stdin.readline().strip().lower() in ("y", "yes")
