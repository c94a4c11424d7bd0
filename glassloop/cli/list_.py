"""List or search conversations and watched runs, the newest first."""

import argparse
from dataclasses import replace
from datetime import datetime

from glassloop.config.errors import UsageError
from glassloop.store.conversations import LAST, Conversation
from glassloop.store.listing import OUTCOMES, Filter, every, listed

from .filters import WHEN, add_owner, fields_of, moment, runner_for
from .terminal import print_escaped, print_json, say

SHOWN = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    words = "words that must all be there; tool:NAME, node:NAME and error:WORD say where"
    parser.add_argument("words", metavar="WORD", nargs="*", help=words)
    parser.add_argument("--project", metavar="NAME", default="", help="only the watched runs of this project")
    parser.add_argument("--origin", choices=["chat", "watched"], help="only chats, or only watched runs")
    parser.add_argument("--outcome", choices=OUTCOMES, default="", help="of the last turn")
    parser.add_argument("--since", metavar="WHEN", type=moment, default=0, help=WHEN)
    parser.add_argument("--before", metavar="WHEN", type=moment, default=0, help="as for --since")
    parser.add_argument("--limit", metavar="N", type=int, help=f"default: {SHOWN}, or all with --json")
    parser.add_argument("--json", action="store_true", help="print an array of objects")
    add_owner(parser)


def run(flags: argparse.Namespace) -> int:
    if flags.limit is not None and flags.limit < 1:
        raise UsageError("--limit must be 1 or more.")
    runner, limit = runner_for(flags), min(flags.limit or (LAST if flags.json else SHOWN), LAST)
    for conversation in every(runner.store, Filter(outcome="running")):
        runner.follow(conversation.id)  # closes a turn whose process was killed
    wanted = Filter(" ".join(flags.words), project=flags.project, outcome=flags.outcome)
    wanted = replace(wanted, since=flags.since, before=flags.before)
    found = listed(runner.store, replace(wanted, origins=(flags.origin,)) if flags.origin else wanted, limit + 1)
    shown = found[:limit]
    if flags.json:
        print_json([fields_of(conversation) for conversation in shown])
    elif shown:
        print_escaped(_table(shown))
    else:
        say("No conversations found.")
    if found[limit:] and not flags.limit:
        say(f"These are the newest {limit}. Add --limit for more.")
    return 0


def _table(conversations: list[Conversation]) -> str:
    rows = [
        (
            " ".join(each.id.splitlines()),
            f"{datetime.fromtimestamp(each.updated):%Y-%m-%d %H:%M}",
            each.outcome,
            each.project,
        )
        for each in conversations
    ]
    widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([*(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width), each.title])
        for row, each in zip(rows, conversations, strict=True)
    )
