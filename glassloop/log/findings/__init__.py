"""Findings: faults that a turn's log shows by itself, with no model and no set-up.

Each kind is one file here, with a `TITLE` and a `find(inspection)` that yields a `Finding` for each fault.
A false alarm costs more than a miss, so a kind stays silent when in doubt.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from ..inspection import Inspection
from ..wire import MALFORMED
from . import (
    cache_miss,
    cut_off,
    dropped_write,
    duplicated_state,
    empty_retrieval,
    large_result,
    ran_again,
    repeated_call,
)
from .finding import Finding as Finding

KINDS = {
    "dropped_write": dropped_write,
    "duplicated_state": duplicated_state,
    "ran_again": ran_again,
    "repeated_call": repeated_call,
    "cut_off": cut_off,
    "cache_miss": cache_miss,
    "large_result": large_result,
    "empty_retrieval": empty_retrieval,
}


def findings_in(inspection: Inspection, muted: Collection[str] = ()) -> list[Finding]:
    """The turn's findings, in the order of their steps. Of a fault that a node repeats, only the first is given."""
    first: dict[tuple[str, str, str], Finding] = {}
    for name, kind in KINDS.items():
        if name in muted:
            continue
        with suppress(*MALFORMED):  # an imported file can hold values of any shape
            for finding in kind.find(inspection):
                first.setdefault((name, finding.step.node, finding.subject), replace(finding, kind=name))
    return sorted(first.values(), key=lambda finding: finding.step.started)


def title_of(kind: str) -> str:
    return str(KINDS[kind].TITLE) if kind in KINDS else kind
