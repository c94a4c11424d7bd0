"""Write a conversation to standard output, as JSON or as Markdown."""

import argparse
import math
import sys

from glassloop.config.settings import load_settings
from glassloop.store.conversations import checked_id
from glassloop.workspace import Workspace

from .narrator import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("thread", metavar="ID", help="the conversation, as in ask --thread or the page's address")
    parser.add_argument("--markdown", action="store_true", help="for people to read; it cannot be imported")


def run(flags: argparse.Namespace) -> int:
    from glassloop.replay.export import as_json, export_of, markdown_of

    settings = load_settings(flags)
    store, conversation = Workspace(settings).runner().store, checked_id(flags.thread)
    data = (markdown_of(store, conversation) if flags.markdown else as_json(export_of(store, conversation))).encode()
    sys.stdout.buffer.write(data)
    if not flags.markdown and (megabytes := math.ceil(len(data) / 1e6)) > settings.limits.max_import_mb:
        say(f"glassloop: The file is large. To import it, add --max-import-mb {megabytes}.")
    return 0
