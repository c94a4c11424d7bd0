"""One run of a file of cases: runs its conversations side by side, and stores each attempt once it is scored."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.scratch_store import ScratchStore
from glassloop.log.events import Waiting
from glassloop.log.turn import Turn
from glassloop.runtime.engine import RunControls
from glassloop.store.conversations import new_id
from glassloop.store.evaluations import EvaluationStore, case_conversation
from glassloop.user_graphs.worker_process import PROCESS_ENDED
from glassloop.workspace import Workspace

from . import reports
from .baseline import Baseline, ComparedEvaluation, baseline_for
from .case_chat import CaseChats
from .cases import Case, conversations_of, read_cases, unread_columns
from .commit import commit_of
from .evaluators.process import EvaluatorProcess
from .evaluators.scoring import Evaluators, GivenEvaluator, name_of
from .options import RunOptions
from .results import Attempt, Evaluation, EvaluationRun, load
from .scorer import Scorer

LOOK_FOR_STOP = 0.2  # seconds
LONGEST_NAME = 200
SERVERS_STORE = "The cases read and write the Agent Server's own store, which cannot be copied."

Chat = tuple[list[int], int]  # the numbers of a conversation's cases, and which repeat of them it is


class EvaluationJob:
    """Making it checks the settings, the evaluators and every case. Nothing runs until `finish`."""

    def __init__(
        self,
        file: Path,
        workspace: Workspace,
        options: RunOptions,
        *,
        evaluators: Sequence[GivenEvaluator] = (),
        name: str = "",
        baseline: str = "",
        junit: Path | None = None,
        csv: Path | None = None,
        setup: AgentSetup | None = None,
        controls: RunControls | None = None,
        failed_in: EvaluationRun | None = None,
    ) -> None:
        """With `failed_in`, only the cases that did not pass in that run are run."""
        if options.lower_is_better and not evaluators:
            raise UsageError("--lower-is-better names an evaluator's score. Add an --evaluator.")
        self.options, self._workspace, self._junit, self._csv = options, workspace, junit, csv
        self._setup = setup = setup or workspace.default_setup()
        self._controls = controls or RunControls(workspace.settings.server)
        self._chats = CaseChats(workspace.runner(), setup)
        self.store = EvaluationStore(self._chats.runner.store)
        self.on_attempt: Callable[[Attempt], object] = lambda attempt: None
        self.on_wait: Callable[[Waiting, Turn], None] = lambda wait, turn: None  # for a download, say
        self._attempts_made, self._failed = Counter[int](), set[int]()  # by the case's number
        self._keeping = threading.Lock()
        self._is_over = False

        workspace.check(setup)
        project = workspace.graphs().project() if setup.graph else None
        if setup.graph and not project and options.store == "empty":
            raise UsageError(f"{SERVERS_STORE} For --store empty, give --graph the project's folder.")
        if len(name) > LONGEST_NAME:
            raise UsageError(f"--name is over {LONGEST_NAME} characters. Shorten it.")
        self.cases = read_cases(file, workspace, setup, bool(evaluators))
        if failed_in:
            self.cases = _not_passed(self.cases, load(self.store, failed_in))
        notices = [] if evaluators else unread_columns(self.cases)
        notices += [SERVERS_STORE] if setup.graph and not project else []
        commit = commit_of(project[0].folder if project else Path.cwd())
        self.run = _without_keys(
            EvaluationRun(
                id=new_id(),
                file=str(file.resolve()),
                agent=setup.graph or f"{setup.agent}, {setup.model}",
                started=time.time(),
                cases=len(self.cases),
                repeat=options.repeat,
                name=name.strip(),
                commit=commit.id,
                tree_changed=commit.tree_changed,
                setup=setup,
                options=options,
                evaluators=tuple(map(name_of, evaluators)),
                failed_in=failed_in.id if failed_in else "",
                notices=tuple(notices),
            )
        )
        self._baseline = baseline_for(self.store, self.run, baseline) if baseline else None

        with ExitStack() as cleanup:
            process = EvaluatorProcess(*project) if project else None
            if process:
                cleanup.callback(process.close)
            self._evaluators = Evaluators(evaluators, options, process)
            self._scorer = Scorer(self.cases, self._evaluators, options, workspace.settings, self._controls.server)
            reports.check_writable([path for path in (junit, csv) if path], file)
            cleanup.callback(self.store.lock(self.run.id) or (lambda: None))
            self.run = self.run.model_copy(update={"started": time.time()})
            self._save({})
            self._cleanup = cleanup.pop_all()

    def finish(self) -> ComparedEvaluation:
        """After a stop or Ctrl-C, the reports and `so_far` have all that had finished."""
        self._chats.on_wait = self.on_wait
        pool = ThreadPoolExecutor(self.options.concurrency, "case")
        chats = [(cases, repeat) for cases in conversations_of(self.cases) for repeat in range(self.options.repeat)]
        with self._cleanup:
            try:
                # A case that kills the graph's process takes those beside it along. Alone, only that one fails again.
                for chat in self._run_all(pool, chats, alone=self.options.concurrency == 1):
                    self._chats.runner.delete(self._conversation(chat))
                    self._run_all(pool, [chat], alone=True)
            finally:
                self._end()
                pool.shutdown(wait=False, cancel_futures=True)
                evaluation = self.so_far()
                reports.write_files(evaluation, self.cases, self._junit, self._csv)
        return evaluation

    def so_far(self) -> ComparedEvaluation:
        evaluation = load(self.store, self.run)
        baseline = Baseline(load(self.store, self._baseline), evaluation) if self._baseline else None
        return ComparedEvaluation(evaluation.run, evaluation.results, baseline)

    def _run_all(self, pool: ThreadPoolExecutor, chats: list[Chat], alone: bool) -> list[Chat]:
        """Returns when all have ended or the run is stopped. Gives the chats that are to run again, alone."""
        ended: SimpleQueue[Future[Chat | None]] = SimpleQueue()
        for chat in chats:
            pool.submit(self._run_chat, chat, alone).add_done_callback(ended.put)
        crashed, left, next_look = [], len(chats), 0.0
        while left and not self._is_over:
            if time.monotonic() >= next_look:
                self._is_over, next_look = self.store.take_stop(self.run.id), time.monotonic() + LOOK_FOR_STOP
            try:
                again = ended.get(timeout=LOOK_FOR_STOP).result()
            except Empty:
                continue
            crashed += [again] if again else []
            left -= 1
        return [] if self._is_over else crashed

    def _run_chat(self, chat: Chat, alone: bool) -> Chat | None:
        """Its attempts are kept together, as it may have to run again from its first row. Gives the chat if it must."""
        numbers, repeat = chat
        conversation, empty = self._conversation(chat), self.options.store == "empty"
        scratch = ScratchStore(name=conversation if empty else self.run.id, empty=empty)
        controls, attempts, models = replace(self._controls, scratch_store=scratch), {}, list[str]()
        try:
            for number, played in self._chats.play(conversation, {n: self.cases[n] for n in numbers}, controls):
                if played.problem.startswith(PROCESS_ENDED) and not alone:
                    return chat
                attempts[number * self.options.repeat + repeat] = self._scorer.attempt(number, played)
                models += played.done.models if played.done else []
        finally:
            if empty:
                self._drop_store(scratch.name)
        self._keep(attempts, models)
        return None

    def _conversation(self, chat: Chat) -> str:
        numbers, repeat = chat
        return case_conversation(self.run.id, numbers[0] * self.options.repeat + repeat)

    def _keep(self, attempts: dict[int, Attempt], models: list[str]) -> None:
        with self._keeping:
            if self._is_over:
                return
            for attempt in attempts.values():
                self._attempts_made[attempt.case] += 1
                self._failed.update(() if attempt.passed else [attempt.case])
                finished = self._attempts_made[attempt.case] == self.options.repeat
                totals = {
                    "seconds": time.time() - self.run.started,
                    "finished": self.run.finished + finished,
                    "passed": self.run.passed + (finished and attempt.case not in self._failed),
                    "cost": self.run.cost + attempt.cost,
                    "models": tuple(dict.fromkeys([*self.run.models, *models])),
                }
                self.run = self.run.model_copy(update=totals)
                self.on_attempt(attempt)
            self._save(attempts)

    def _end(self) -> None:
        with self._keeping:
            self._is_over = True
        self._chats.stop()
        self._drop_store(self.run.id)
        notices = (*self.run.notices, *self._evaluators.notices())
        problem = self._evaluators.problem() if self.run.finished == self.run.cases else ""
        self.run = self.run.model_copy(update={"notices": notices, "problem": problem})
        self._save({})

    def _drop_store(self, name: str) -> None:
        if self._setup.graph:
            self._workspace.graphs().drop_scratch_store(name)

    def _save(self, attempts: dict[int, Attempt]) -> None:
        run, bodies = self.run, {number: hide_keys(each.model_dump_json()) for number, each in attempts.items()}
        self.store.save(run.id, run.file, run.started, hide_keys(run.model_dump_json()), bodies)


def _without_keys(run: EvaluationRun) -> EvaluationRun:
    return EvaluationRun.model_validate_json(hide_keys(run.model_dump_json()))


def _not_passed(cases: list[Case], earlier: Evaluation) -> list[Case]:
    """Those that failed in that run, or did not finish. A conversation runs whole, if any of its rows is among them."""
    results, stopped = earlier.by_identity(), earlier.run.finished < earlier.run.cases and not earlier.run.failed_in

    def is_due(case: Case) -> bool:
        result = results.get((hide_keys(case.label), hide_keys(case.key)))
        return not result.passed or len(result.attempts) < earlier.run.repeat if result else stopped

    due = {number for chat in conversations_of(cases) if any(is_due(cases[n]) for n in chat) for number in chat}
    if not due:
        raise UsageError("The file no longer has any of the cases that failed. Run the whole file.")
    return [case for number, case in enumerate(cases) if number in due]
