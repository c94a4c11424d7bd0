"""Write a conversation to standard output as JSON or Markdown, or into a folder as a test."""

import argparse
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from glassloop.config.errors import UsageError
from glassloop.config.settings import Settings, load_settings
from glassloop.store.conversations import checked_id
from glassloop.workspace import Workspace

from .terminal import print_result, say

if TYPE_CHECKING:
    from glassloop.replay.export import Export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("thread", metavar="ID", help="the conversation, as in ask --thread or the page's address")
    form = parser.add_mutually_exclusive_group().add_argument
    form("--markdown", action="store_true", help="for people to read; it cannot be imported")
    form("--test", metavar="FOLDER", type=Path, help="write its recording there, and a pytest file that replays it")
    add = parser.add_argument_group("with --test").add_argument
    add("--run-tools", metavar="NAME", action="append", default=[], help="a tool whose code the test runs, or all")
    add("--env", metavar="NAME", action="append", default=[], help="a variable to copy into the test; a key is made up")
    add("--check", action="store_true", help="replay the test as CI would, with no .env and no keys")


def run(flags: argparse.Namespace) -> int:
    from glassloop.replay.export import as_json, export_of, markdown_of

    if not flags.test and (flags.run_tools or flags.env or flags.check):
        raise UsageError("--run-tools, --env and --check apply only to a test. Add --test FOLDER.")
    settings = load_settings(flags)
    store, conversation = Workspace(settings).runner().store, checked_id(flags.thread)
    if flags.test:
        return _save_test(export_of(store, conversation), settings)
    data = (markdown_of(store, conversation) if flags.markdown else as_json(export_of(store, conversation))).encode()
    sys.stdout.buffer.write(data)
    if not flags.markdown and (megabytes := math.ceil(len(data) / 1e6)) > settings.limits.max_import_mb:
        say(f"glassloop: The file is large. To import it, add --max-import-mb {megabytes}.")
    return 0


def _save_test(export: "Export", settings: Settings) -> int:
    from glassloop.replay.saved_test import saved_test_of
    from glassloop.replay.saved_test.bare_check import check_as_in_ci
    from glassloop.replay.saved_test.seen_tools import CANNOT_SEE, seen_tools

    flags = settings.flags
    test = saved_test_of(export, settings, flags.run_tools, flags.env)
    print_result("\n".join(map(str, test.write(flags.test))))
    tools, chosen = seen_tools(export.turns), test.options.get("run_tools", [])
    for tool in tools:
        left_out = f"Suggested: --run-tools {tool.name}" if tool.suggested else "The test does not run it."
        say(f"{tool.name} {tool.description}. {'The test runs it.' if tool.name in chosen else left_out}")
    if tools:
        say(CANNOT_SEE)
    if not flags.check:
        return 0
    result = check_as_in_ci(test, settings)
    print_result(f"{result.report}\n{result.summary}")
    if result.needs:
        print_result(f"Set that in CI, or have the test hold it: {' '.join(f'--env {name}' for name in result.needs)}")
    return 0 if result.passed else 1
