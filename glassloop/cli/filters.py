"""What `list`, `stats`, `show` and `delete` share: whose conversations, which of them, and their fields in JSON."""

import argparse
from datetime import datetime
from typing import Any

from glassloop.config import parse_time
from glassloop.config.settings import load_settings, option
from glassloop.hosting.signin import owner_named
from glassloop.log.captions import count
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation, Store
from glassloop.store.listing import OUTCOMES, Filter, every
from glassloop.store.summaries import summarise
from glassloop.workspace import Workspace

from .terminal import say

PROGRESS_EVERY = 3  # seconds


def add_filters(parser: argparse.ArgumentParser, outcome_of: str) -> None:
    words = (
        "words that must all be there; tool:NAME, node:NAME and error:WORD say where; "
        "finding:KIND, finding:any, mark:good and mark:bad need such a finding or mark"
    )
    parser.add_argument("words", metavar="WORD", nargs="*", help=words)
    parser.add_argument("--project", metavar="NAME", default="", help="only the runs of this project")
    parser.add_argument("--origin", choices=["chat", "watched"], help="only chats, or only watched runs")
    parser.add_argument("--outcome", choices=OUTCOMES, default="", help=f"of {outcome_of}")
    parser.add_argument("--since", metavar="WHEN", type=moment, default=0, help=parse_time.WHEN)
    parser.add_argument("--before", metavar="WHEN", type=moment, default=0, help="as for --since")


def add_owner(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--owner", metavar="EMAIL", help="whose conversations, where Glassloop has sign-in")


def runner_for(flags: argparse.Namespace) -> Runner:
    settings, owner = load_settings(flags), owner_named(option(flags, "owner"))
    return Workspace(settings).runner(owner)


def close_killed_turns(runner: Runner) -> None:
    """Following a turn whose process is gone marks it as interrupted."""
    for conversation in every(runner.store, Filter(outcome="running")):
        runner.follow(conversation.id)


def summarise_all(store: Store) -> None:
    while left := summarise(store, PROGRESS_EVERY):
        say(f"Reading turns that are not yet counted: {count(left, 'turn')} to go. This is done once.")


def moment(typed: str) -> float:
    """For argparse, which shows the text of only its own kind of error."""
    try:
        return parse_time.moment(typed)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def fields_of(conversation: Conversation) -> dict[str, Any]:
    updated = datetime.fromtimestamp(conversation.updated).astimezone().isoformat(timespec="seconds")
    names = ("id", "title", "outcome", "origin", "project", "command", "parent")
    labels = conversation.latest_run.model_dump(exclude={"at", "kind"})
    return {name: getattr(conversation, name) for name in names} | {"updated": updated} | labels
