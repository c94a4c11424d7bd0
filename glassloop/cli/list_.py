"""List or search conversations and watched runs, the newest first."""

import argparse
from dataclasses import replace
from datetime import datetime

from glassloop.config.errors import UsageError
from glassloop.log.captions import shorten
from glassloop.store.conversations import LAST, Conversation
from glassloop.store.listing import Filter, listed
from glassloop.store.run_filter import labels_among

from .filters import add_filters, add_owner, close_killed_turns, fields_of, runner_for, summarise_all
from .terminal import print_escaped, print_json, say

SHOWN = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_filters(parser, outcome_of="the last turn")
    parser.add_argument("--limit", metavar="N", type=int, help=f"default: {SHOWN}, or all with --json")
    parser.add_argument("--json", action="store_true", help="print an array of objects")
    add_owner(parser)


def run(flags: argparse.Namespace) -> int:
    if flags.limit is not None and flags.limit < 1:
        raise UsageError("--limit must be 1 or more.")
    runner, limit = runner_for(flags), min(flags.limit or (LAST if flags.json else SHOWN), LAST)
    close_killed_turns(runner)
    if labels_among(" ".join(flags.words))[0]:
        summarise_all(runner.store)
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


def _labels(conversation: Conversation) -> str:
    """Its thread, its user and its tags. `show` and --json have the rest."""
    run = conversation.latest_run
    return shorten(" ".join([run.thread, f"@{run.user}" if run.user else "", *(f"#{tag}" for tag in run.tags)]), 40)


def _table(conversations: list[Conversation]) -> str:
    rows = [
        (
            " ".join(each.id.splitlines()),
            f"{datetime.fromtimestamp(each.updated):%Y-%m-%d %H:%M}",
            each.outcome,
            each.project,
            _labels(each),
        )
        for each in conversations
    ]
    widths = [min(40, max(map(len, column))) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([*(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width), each.title])
        for row, each in zip(rows, conversations, strict=True)
    )
