"""Write a conversation to standard output as JSON or Markdown, or into a folder as a test."""

import argparse
import math
import sys
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.config.settings import load_settings
from glassloop.store.conversations import checked_id
from glassloop.workspace import Workspace

from .terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("thread", metavar="ID", help="the conversation, as in ask --thread or the page's address")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--markdown", action="store_true", help="for people to read; it cannot be imported")
    form("--test", metavar="FOLDER", type=Path, help="write its recording there, and a pytest file that replays it")


def run(flags: argparse.Namespace) -> int:
    from glassloop.replay.export import as_json, export_of, markdown_of

    settings = load_settings(flags)
    store, conversation = Workspace(settings).runner().store, checked_id(flags.thread)
    if flags.test:
        from glassloop.replay.saved_test import files_for

        _write(flags.test, files_for(export_of(store, conversation), settings))
        return 0
    data = (markdown_of(store, conversation) if flags.markdown else as_json(export_of(store, conversation))).encode()
    sys.stdout.buffer.write(data)
    if not flags.markdown and (megabytes := math.ceil(len(data) / 1e6)) > settings.limits.max_import_mb:
        say(f"glassloop: The file is large. To import it, add --max-import-mb {megabytes}.")
    return 0


def _write(folder: Path, files: dict[str, str]) -> None:
    if taken := next((folder / name for name in files if (folder / name).exists()), None):
        raise UsageError(f"{taken} is there already. Remove it, rename the chat, or give another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_bytes(text.encode())
            print(folder / name)
    except OSError as error:
        raise UsageError(f"{folder} cannot be written: {error.strerror}. Give another folder.") from error
