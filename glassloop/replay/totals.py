"""What a replay of many files adds up to: whether all passed, a JUnit file, and coverage."""

from collections.abc import Sequence
from pathlib import Path

from glassloop.config.errors import UsageError

from .check_exports import CheckedFile
from .coverage import Coverage, with_offered_tools
from .find_exports import is_export
from .junit import JunitCase, as_junit, write_report


class Totals:
    def __init__(self, junit: Path | None, counts_coverage: bool) -> None:
        self._junit, self._counts_coverage = junit, counts_coverage
        self._cases: list[JunitCase] = []
        self._coverage: dict[str, Coverage] = {}  # by the graph's name
        if junit and junit.is_file() and is_export(junit):
            raise UsageError(f"--junit would overwrite the recording {junit}. Name another file.")
        if junit:
            write_report(junit, "")  # an old file must not speak for a run that ends in an error

    @property
    def passed(self) -> bool:
        return not any(case.failure for case in self._cases)

    def add(self, file: CheckedFile) -> None:
        failure = "" if file.passed else file.turns[-1].verdict.text
        self._cases.append(JunitCase("replay", file.path.as_posix(), file.seconds, failure, details=file.report))
        if self._counts_coverage:
            self._cover(file)

    def write_junit(self) -> None:
        if self._junit:
            seconds = sum(case.seconds for case in self._cases)
            write_report(self._junit, as_junit("glassloop replay", seconds, self._cases))

    def coverage_report(self, graphs: Sequence[str]) -> str:
        lines = [coverage.as_text(graph) for graph, coverage in self._coverage.items()]
        lines += [f"No recording runs the graph {graph}." for graph in graphs if graph not in self._coverage]
        return "\n".join(lines)

    def _cover(self, file: CheckedFile) -> None:
        """Today's runs count and not the recorded ones, which may know a node by an older name."""
        today = [turn.sides[-1].turn for turn in file.turns if turn.sides]
        for turn, offered in with_offered_tools(today):
            graph = turn.setup.graph or turn.setup.agent
            self._coverage.setdefault(graph, Coverage(turn.trail.built)).add(turn, offered)
