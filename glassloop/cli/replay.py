"""Run exports against today's code, offline, and report the first difference in each."""

import argparse
from contextlib import closing
from pathlib import Path

from glassloop.config.errors import UsageError
from glassloop.config.settings import load_settings
from glassloop.replay.scratch_workspace import ScratchWorkspace

from .answer_pause import decision_in
from .replay_stdin import answer_calls
from .terminal import print_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", type=Path, nargs="*", help="a conversation, exported as JSON, or a folder of them")
    add("--run-tools", metavar="NAME", action="append", default=[], help="a tool whose own code is to run, or all")
    add("--ignore", metavar="REGEX", action="append", default=[], help="text, a field or an address that may differ")
    add("--strict", action="store_true", help="also fail on the clock, new ids, renamed nodes and changed tools")
    add("--allow-network", action="store_true", help="let the code of a node make connections of its own")
    add("--update", action="store_true", help="record again from the first difference on, live, and rewrite the file")
    add("--junit", metavar="FILE", type=Path, help="write the results there as JUnit XML, one case for each recording")
    add("--coverage", action="store_true", help="list the nodes, edges and tools that no recording reaches")
    add("--stdin", action="store_true", help="for saved tests: take their calls on standard input, as lines of JSON")
    decide = parser.add_mutually_exclusive_group().add_argument
    decide("--approve", action="store_true", help="with --update, run each new call that waits for approval")
    decide("--reject", metavar="REASON", nargs="?", const="", help="or refuse them")
    parser.epilog = "Each turn runs as it was set up, except for the flags that you give. Only --update calls a model."


def run(flags: argparse.Namespace) -> int:
    if flags.stdin == bool(flags.files):
        raise UsageError("Give a file or a folder to replay, as in: glassloop replay tests --graph . (and no --stdin).")
    if flags.stdin:
        answer_calls()
        return 0
    decision = decision_in(flags)
    if decision and not flags.update:
        raise UsageError("A replay makes the recorded decisions. --approve and --reject apply only with --update.")
    with closing(ScratchWorkspace(load_settings(flags), goes_live=flags.update)) as workspace:
        workspace.graphs().warm_up()  # beside the imports
        from glassloop.replay.check_exports import ExportChecker, options_for
        from glassloop.replay.totals import Totals

        totals = Totals(flags.junit, flags.coverage)
        options = options_for(workspace, flags.ignore, flags.strict, flags.allow_network, flags.run_tools)
        checker = ExportChecker(workspace, options, print_result, print_result, flags.update, decision)
        for file in checker.check(flags.files):
            totals.add(file)
        totals.write_junit()
        if flags.coverage:
            print_result(totals.coverage_report(workspace.graphs().names()))
    return 0 if totals.passed else 1
