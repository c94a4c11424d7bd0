"""A run set beside another: which cases changed, and whether the change is more than chance."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from glassloop.config.errors import UsageError
from glassloop.log import captions
from glassloop.store.evaluations import EvaluationStore

from .results import CaseResult, Evaluation, EvaluationRun, find_run, runs_in
from .significance import FEWEST_CONVERSATIONS, Gain, gain_over

Change = Literal["better", "worse", "same", "new"]

LAST = "last"  # for --baseline: the last run of the same file
SEARCHED = 1000  # runs, for a name


@dataclass(frozen=True)
class Pair:
    """One case in both runs."""

    old: CaseResult | None
    new: CaseResult

    @property
    def gain(self) -> float | None:
        """In its pass rate. None unless both runs judged it."""
        if not self.old or self.old.pass_rate is None or self.new.pass_rate is None:
            return None
        return self.new.pass_rate - self.old.pass_rate

    @cached_property
    def change(self) -> Change:
        """By its pass rate and, where that is the same, by the scores that both runs have."""
        if not self.old:
            return "new"
        gain = self.gain
        if gain == 0:
            old, new = self.old.means(), self.new.means()
            signs = {score.name: -1 if score.lower_is_better else 1 for score in self.new.shown.scores}
            gain = round(sum((new[name] - old[name]) * signs.get(name, 1) for name in new if name in old), 6)
        if not gain:
            return "same"
        return "better" if gain > 0 else "worse"

    @property
    def answer_changed(self) -> bool:
        return self.old is not None and self.old.shown.answer != self.new.shown.answer

    @property
    def checks_changed(self) -> bool:
        if not self.old:
            return False
        old, new = self.old.attempts[0], self.new.attempts[0]
        return old.checks != new.checks if old.key and new.key else old.expected != new.expected


class Baseline:
    """Cases are paired by their input, their thread and their context, since rows move when a file is edited."""

    def __init__(self, old: Evaluation, new: Evaluation) -> None:
        self.old, self.new = old, new
        earlier = old.by_identity()
        self.pairs = [Pair(earlier.get(identity), result) for identity, result in new.by_identity().items()]
        self.counts = Counter(pair.change for pair in self.pairs)
        self.shared = [pair for pair in self.pairs if pair.old]

    @cached_property
    def _gains_by_conversation(self) -> list[list[float]]:
        conversations = defaultdict(list)
        for pair in self.pairs:
            if pair.gain is not None:
                conversations[pair.new.attempts[0].thread].append(pair.gain)
        return list(conversations.values())

    @cached_property
    def gain(self) -> Gain | None:
        """None if there is nothing to test. Cases that were picked for failing would improve by luck alone."""
        if not self._gains_by_conversation or self.new.run.failed_in or self.old.run.failed_in:
            return None
        return gain_over(self._gains_by_conversation)

    @property
    def verdict(self) -> Literal["better", "worse", "unclear"]:
        if not (self.gain and self.gain.is_more_than_chance):
            return "unclear"
        return "better" if self.gain.measured > 0 else "worse"

    @property
    def headline(self) -> str:
        if not self.gain:
            return "Not tested for chance." if self.shared else "The two runs have no case in common."
        if self.verdict != "unclear":
            return f"{self.verdict.capitalize()}, by more than chance."
        return "The change may be chance." if self.gain.measured else "The pass rate is the same."

    @property
    def explanation(self) -> str:
        sentences = []
        judged = sum(pair.gain is not None for pair in self.pairs)
        if gain := self.gain:
            moved = f"{'rose' if gain.measured > 0 else 'fell'} by {abs(gain.measured) * 100:.3g} points"
            chats = len(self._gains_by_conversation)
            over = captions.count(judged, "case") + (
                f" in {captions.count(chats, 'conversation')}" if chats < judged else ""
            )
            sentences.append(f"Over {over}, the pass rate {moved if gain.measured else 'did not move'}.")
            if chats < FEWEST_CONVERSATIONS:
                unit = "conversations" if chats < judged else "cases"
                sentences.append(f"It takes {FEWEST_CONVERSATIONS} {unit} or more to tell a change from chance.")
            else:
                interval = f"{gain.low * 100:+.0f} and {gain.high * 100:+.0f}"
                sentences.append(f"The true change is likely between {interval} (95% interval).")
        elif judged:
            sentences.append("One run has only cases that had failed, and some of those would pass again by luck.")
        if unjudged := len(self.shared) - judged:
            sentences.append(f"Left out, for an error or no score: {captions.count(unjudged, 'case')}.")
        if changed := sum(pair.checks_changed for pair in self.pairs):
            sentences.append(f"The checks of {captions.count(changed, 'case')} were changed too.")
        return " ".join(sentences)

    def on_shared_cases(self) -> tuple[Evaluation, Evaluation]:
        """The old run and the new, with only the cases that both have, so that their totals can be compared."""
        old = [pair.old for pair in self.pairs if pair.old]
        return Evaluation(self.old.run, old), Evaluation(self.new.run, [pair.new for pair in self.shared])


@dataclass(frozen=True, repr=False)
class ComparedEvaluation(Evaluation):
    """An evaluation, with the baseline that it was asked to be compared with, if any."""

    baseline: Baseline | None = field(default=None, compare=False)


def run_before(store: EvaluationStore, run: EvaluationRun) -> EvaluationRun | None:
    """The run whose failed cases this one has, or else the last earlier run of the whole file."""
    if run.failed_in:
        return find_run(store, run.failed_in)
    earlier = (each for each in runs_in(store, SEARCHED, run.file) if each.started < run.started)
    return next((each for each in earlier if each.finished and not each.failed_in), None)


def baseline_for(store: EvaluationStore, run: EvaluationRun, wanted: str) -> EvaluationRun:
    """`wanted` is an id, a name or `last`. A name means the newest such run, of the same file if there is one."""
    runs = runs_in(store, SEARCHED)
    named = sorted((each for each in runs if each.name == wanted), key=lambda each: each.file != run.file)
    if found := find_run(store, wanted) or next(iter(named), None):
        return found
    if wanted == LAST and (found := run_before(store, run)):
        return found
    known = list(dict.fromkeys(each.name or each.id for each in runs))[:5]
    cure = f"The newest are: {', '.join(known)}." if known else "Run the cases once without it, with a --name."
    raise UsageError(f"--baseline: there is no run {wanted!r}{' of this file' if wanted == LAST else ''}. {cure}")
