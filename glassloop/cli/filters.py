"""What `list`, `show` and `delete` share: whose conversations, from what time, and their fields in JSON."""

import argparse
import re
import time
from datetime import datetime
from typing import Any

from glassloop.config.settings import load_settings, option
from glassloop.hosting.signin import owner_named
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Conversation
from glassloop.workspace import Workspace

SECONDS = {"h": 3600, "d": 86_400, "w": 7 * 86_400}
WHEN = "an age such as 12h, 30d or 4w, or a date such as 2026-01-31"


def add_owner(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--owner", metavar="EMAIL", help="whose conversations, where Glassloop has sign-in")


def runner_for(flags: argparse.Namespace) -> Runner:
    settings, owner = load_settings(flags), owner_named(option(flags, "owner"))
    return Workspace(settings).runner(owner)


def moment(typed: str) -> float:
    """For argparse. A date or time without a zone is local."""
    if age := re.fullmatch(r"(\d{1,5}) ?([hdw])", typed.strip().lower()):
        return max(1, time.time() - int(age[1]) * SECONDS[age[2]])
    try:
        return max(1, datetime.fromisoformat(typed.strip()).timestamp())
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{typed!r} is not {WHEN}") from None


def fields_of(conversation: Conversation) -> dict[str, Any]:
    updated = datetime.fromtimestamp(conversation.updated).astimezone().isoformat(timespec="seconds")
    names = ("id", "title", "outcome", "origin", "project", "command", "parent")
    return {name: getattr(conversation, name) for name in names} | {"updated": updated}
