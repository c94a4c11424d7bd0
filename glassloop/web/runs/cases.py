"""The cases of one run of an evaluation, when the Runs page shows those."""

from dataclasses import dataclass

from glassloop.config.errors import UsageError
from glassloop.evaluation.results import find_run, load
from glassloop.log import captions
from glassloop.store.conversations import Store
from glassloop.store.evaluations import EvaluationStore

Case = tuple[str, int]  # its conversation's id, and its turn


@dataclass(frozen=True)
class Cases:
    tally: str
    failed: dict[Case, str]  # with the reason, for each attempt that did not pass


def cases_of(store: Store, run_id: str) -> Cases:
    evaluations = EvaluationStore(store)
    if not (run := find_run(evaluations, run_id)):
        raise UsageError("There is no such run of an evaluation. Remove that filter.")
    attempts = load(evaluations, run).attempts
    failed = {(each.thread, each.turn): each.reason for each in attempts if not each.passed}
    return Cases(f"{run.passed:,} of {captions.count(run.cases, 'case')} passed.", failed)
