"""Run an export against today's code, offline, and stop at the first request that differs."""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from glassloop.config.settings import load_settings
from glassloop.workspace import Workspace

from .compare import show

CHANGEABLE = ("agent", "system_prompt", "middleware", "needs_approval", "summarize_at")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a conversation, exported as JSON")
    parser.epilog = "Each turn runs as it was set up, except for the flags that you give. The model is never called."


def run(flags: argparse.Namespace) -> int:
    from glassloop.replay.export import read_file
    from glassloop.replay.offline import replay

    settings = load_settings(flags)
    turns = read_file(flags.file, settings.limits).turns
    # Only flags count, so that a replay means the same whatever is in the environment.
    changes = {name: getattr(settings.setup, name) for name in CHANGEABLE if getattr(flags, name) is not None}
    with TemporaryDirectory(prefix="glassloop-replay-", ignore_cleanup_errors=True) as folder:
        workspace = Workspace(replace(settings, home=Path(folder), database_url=""))
        for number, verdict in enumerate(replay(turns, workspace, changes), 1):
            show(verdict, f"Turn {number}: ")
            if verdict.kind == "different":
                return 1
    return 0
