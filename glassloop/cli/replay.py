"""Run exports against today's code, offline, and report the first difference in each."""

import argparse
from contextlib import closing
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.config.settings import load_settings

from .answers import decision_in
from .terminal import print_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="a conversation, exported as JSON")
    add = parser.add_argument
    add("--ignore", metavar="REGEX", action="append", default=[], help="text, or a field's name, that may differ")
    add("--strict", action="store_true", help="do not even ignore timestamps, today's date and generated ids")
    add("--allow-network", action="store_true", help="let the code of a node make connections of its own")
    add("--update", action="store_true", help="record again from the first difference on, live, and rewrite the file")
    decide = parser.add_mutually_exclusive_group().add_argument
    decide("--approve", action="store_true", help="with --update, run each new call that waits for approval")
    decide("--reject", metavar="REASON", nargs="?", const="", help="or refuse them")
    parser.epilog = "Each turn runs as it was set up, except for the flags that you give. Only --update calls a model."


def run(flags: argparse.Namespace) -> int:
    from glassloop.replay.files import Files, ScratchWorkspace, options_for

    decision = decision_in(flags)
    if decision and not flags.update:
        raise UsageError("A replay makes the recorded decisions. --approve and --reject apply only with --update.")
    with closing(ScratchWorkspace(load_settings(flags), goes_live=flags.update)) as workspace:
        options = options_for(workspace, flags.ignore, flags.strict, flags.allow_network)
        files = Files(workspace, options, print_result, print_result, flags.update, decision)
        return 0 if files.check(flags.files) else 1
