"""What `list`, `show` and `delete` share: whose conversations, which of them, and printing recorded text safely."""

import argparse
import json
import re
import time
from datetime import datetime
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.settings import load_settings, option
from glassloop.hosting.signin import as_address
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import LOCAL_OWNER, Conversation
from glassloop.workspace import Workspace

from .narrator import CONTROL_CODES

SECONDS = {"h": 3600, "d": 86_400, "w": 7 * 86_400}
WHEN = "an age such as 12h, 30d or 4w, or a date such as 2026-01-31"


def add_owner(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--owner", metavar="EMAIL", help="whose conversations, where Glassloop has sign-in")


def runner_for(flags: argparse.Namespace) -> Runner:
    settings, typed = load_settings(flags), (option(flags, "owner") or "").strip()
    if typed and not as_address(typed):
        raise UsageError(f"--owner {typed!r} is no email address. Give the one that the person signs in with.")
    return Workspace(settings).runner(as_address(typed) if typed else LOCAL_OWNER)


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


def print_text(text: str) -> None:
    """A control character is shown as its escape, such as \\x1b, and never sent."""
    print(CONTROL_CODES.sub(lambda code: f"\\x{ord(code[0]):02x}", hide_keys(text)), flush=True)


def print_json(value: Any) -> None:
    print(hide_keys(json.dumps(value)), flush=True)
