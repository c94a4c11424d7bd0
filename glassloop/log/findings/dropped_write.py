"""A node returned a key that the state does not have, and LangGraph dropped it without a word."""

from collections.abc import Iterator
from difflib import get_close_matches

from ..events import KeysDropped
from ..inspection import Inspection
from .finding import Finding

TITLE = "Dropped write"


def find(inspection: Inspection) -> Iterator[Finding]:
    turn = inspection.turn
    # A node that runs a subgraph often returns its whole state, whose private keys are meant to be dropped.
    ran_a_subgraph = {graph.step for graph in turn.graphs.values() if not graph.in_tool}
    for event in turn.events:
        if not isinstance(event, KeysDropped) or event.step not in turn.steps or event.step in ran_a_subgraph:
            continue
        step = turn.steps[event.step]
        for key in event.keys:
            mend = f"Add '{key}' to the state's class, or stop returning it."
            if alike := get_close_matches(key, event.state_keys, n=1, cutoff=0.75):
                mend = f"Return '{alike[0]}' if that was meant, or add '{key}' to the state's class."
            yield Finding(
                step,
                happened=f"{step.node} returned '{key}', which the state does not have, so LangGraph dropped it.",
                mend=mend,
                evidence={"Dropped": key, "The state's keys": ", ".join(event.state_keys)},
                subject=key,
            )
