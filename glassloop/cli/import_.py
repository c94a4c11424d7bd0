"""Add an exported conversation to yours, and print its new id."""

import argparse
from pathlib import Path

from glassloop.config.settings import load_settings
from glassloop.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a conversation, exported as JSON")


def run(flags: argparse.Namespace) -> int:
    from glassloop.replay.export import import_into, read_file

    settings = load_settings(flags)
    export = read_file(flags.file, settings.limits)
    print(import_into(Workspace(settings).runner().store, export))
    return 0
