"""Starts, resumes and stops one person's turns. A conversation runs in one place at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any

from glassloop.agent.middleware import MIDDLEWARE
from glassloop.config.agent_setup import AgentSetup
from glassloop.config.errors import Busy, ExplainedError, UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.approval import requests_in
from glassloop.log.decisions import BREAKPOINT
from glassloop.log.delta import diff
from glassloop.log.find_attachments import Block, content_of, name_of, notes_on
from glassloop.log.program_call import ProgramCall
from glassloop.log.repair_history import seed_for
from glassloop.log.to_json import Message, jsonable, lines_of, to_json, valid_text
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Command, Stop
from glassloop.store.conversations import Store
from glassloop.store.database import StoreError, Unlock

from .check_decisions import check_answer, check_decision, complete_answers
from .earlier_calls import earlier_calls
from .earlier_decisions import standing_in
from .engine import Engine, Job, RunControls
from .follow_turn import Feed, feed_by_polling, feed_of_run
from .run import Run
from .tool_gate import Gate

LOCK_WAIT = 0.3  # a watcher holds the lock for a moment, to see whether a turn is alive
INTERRUPTED = "Glassloop stopped in the middle of this turn. All that had finished is kept."


class Runner:
    def __init__(
        self,
        store: Store,
        engine_for: Callable[[AgentSetup], Engine],
        limits: Limits,
        runs: dict[str, Run],
        when_deleted: Callable[[str], None] = lambda key: None,
    ) -> None:
        self.store, self.engine_for, self.limits = store, engine_for, limits
        self._runs = runs  # of the whole process, by the conversation's key
        self._when_deleted = when_deleted
        self.project = ""  # the project under which a new chat with a user's graph is stored
        # The tools that this person wants to approve now, whatever a turn's setup says. It is called on any thread.
        self.needs_approval: Callable[[], Collection[str]] = tuple

    def ask(
        self,
        conversation: str,
        question: str,
        setup: AgentSetup,
        controls: RunControls,
        retry: bool = False,
        *,
        number: int | None = None,
        allowed_repeats: e.AllowedRepeats = (),
        repaired: list[Message] | None = None,
        attachments: Sequence[Block] = (),
        kept_edits: tuple[e.Edit, ...] = (),
    ) -> Feed:
        """Starts a turn. With `retry`, the question is the one that the history already ends on.

        `number` is the turn that the caller means to start. If that turn has this question already, nothing starts.
        A `repaired` history replaces the one that a user's graph has.
        """
        if attachments and not question.strip():
            question = ", ".join(map(name_of, attachments))
        question, (setup, controls) = self._checked(question), self._permitted(setup, controls)
        if attachments:
            self.engine_for(setup).check_input(setup, question, has_files=True)
        setup = AgentSetup.model_validate_json(hide_keys(to_json(setup)))
        if feed := self._already_asked(conversation, question, number):
            return feed
        with self._admitted(conversation, controls) as release:
            if feed := self._already_asked(conversation, question, number):  # by a click that had the lock first
                release()
                return feed
            last = self._close_last_turn(conversation)
            retried = last if retry and last and last.question == question else None  # another tab may have moved on
            state, request = self.store.before(conversation)
            attachments = retried.start.attachments if retried else tuple(attachments)
            content = None if retried else content_of(question, attachments)
            call = controls.program_call or ProgramCall()
            began_with, before = call.applied_to(state), None if call.fresh_memory else last
            seed = {"messages": repaired} if repaired else seed_for(began_with, before, setup, content)
            lines = began_with if setup.graph else list(lines_of(seed))  # a user's graph keeps its own history
            holds = any(MIDDLEWARE[name].holds_answers for name in setup.middleware if name in MIDDLEWARE)
            start = e.TurnStarted(
                question=question,
                setup=setup,
                retry=bool(retried),
                holds_answers=holds,
                attachments=attachments,
                allowed_repeats=allowed_repeats,
                kept_edits=kept_edits,
                closes_calls=bool(repaired),
                input=call.input,
                fresh_memory=call.fresh_memory,
            )
            events: list[e.Event] = [start, e.StateChanged(delta=diff(state, lines), seed=True)]
            events += [e.Notice(text=note) for note in notes_on(content)]
            events += [call.labels.model_copy(update={"at": start.at})] if call.labels else []
            turn = Turn(last.number + 1 if last else 0, events)
            self.store.begin(conversation, question, turn.number, events, project=self.project if setup.graph else "")
            job = self._job(conversation, turn, setup, controls)
            job = replace(job, seed=seed, retry=bool(retried), closes_calls=bool(repaired))
            return self._start(Run(self.store, conversation, turn, lines, request, release), job, 1)

    def resume(
        self, conversation: str, answers: dict[str, Any], model: str, controls: RunControls, pause: str = ""
    ) -> Feed:
        """Answers waiting interrupts, by id; any others ask again. `pause` is the `pause_id` that they belong to.

        The graph that goes on is the one that paused, whatever is chosen now.
        """
        with self._admitted(conversation, controls) as release:
            turn = self.store.last_turn(conversation)
            waiting = {each.id: each for each in turn.pause.interrupts} if turn and turn.pause else {}
            if not (turn and answers and answers.keys() <= waiting.keys() and pause in ("", turn.pause_id)):
                raise UsageError("That request is no longer waiting for an answer, so nothing was done.")
            setup, controls = self._permitted(turn.setup.model_copy(update={"model": model}), controls)
            self.engine_for(setup).describe(setup)
            answers = complete_answers(turn) | jsonable(answers)
            state, request = self.store.before(conversation)
            for interrupt, answer in answers.items():
                check_answer(waiting[interrupt], answer, request)
            if isinstance(update := answers.get(BREAKPOINT), dict):
                self.engine_for(setup).check_update(setup, "", update)
            self._add(conversation, turn, e.TurnResumed(answers=answers))
            job = replace(self._job(conversation, turn, setup, controls), answers=answers)
            return self._start(Run(self.store, conversation, turn, state, request, release), job, len(turn.events))

    def decide(
        self, conversation: str, pause: str, interrupt: str, place: int, answer: Any, model: str, controls: RunControls
    ) -> None:
        """Stores the answer to a question, or the decision on one call, and resumes once the pause has them all."""
        if not self._paused_at(conversation, pause):
            return
        with self._locked(conversation) as release:
            if (turn := self._paused_at(conversation, pause)) and turn.pause:
                [asked] = [each for each in turn.pause.interrupts if each.id == interrupt]
                answer, last_request = jsonable(answer), self.store.before(conversation)[1]
                if requests := requests_in(asked):
                    check_decision(requests[place], answer, last_request)
                else:
                    check_answer(asked, answer, last_request)
                self._add(conversation, turn, e.Decided(interrupt=interrupt, place=place, answer=answer))
            release()
        if turn and turn.pause and len(answers := complete_answers(turn)) == len(turn.pause.interrupts):
            self.resume(conversation, answers, model, controls, pause)

    def attempts(self, conversation: str, turn: Turn) -> list[Turn]:
        """Every attempt at this turn, from the first to this one."""
        found = [turn]
        while found[0].start.retry and (earlier := self.store.turns(conversation, *[found[0].number - 1] * 2)):
            found[:0] = earlier
        return found

    def running(self, conversation: str) -> Run | None:
        """The conversation's turn, if it is running in this process now."""
        run = self._runs.get(self.store.key(conversation))
        return run if run and not run.over.is_set() else None

    def follow(self, conversation: str) -> Feed | None:
        """The conversation's last turn, running or not."""
        run = self._runs.get(self.store.key(conversation))
        if run and not run.over.is_set():
            return feed_of_run(run)
        if not (turn := self.store.last_turn(conversation)):
            return None
        if run and run.unsaved and turn.number == run.turn.number and turn.running:
            return feed_of_run(run)

        def poll(seen: int) -> list[e.Event]:
            events = self.store.events(conversation, turn.number, seen)
            if turn.running and not events and (release := self.store.lock(conversation)):
                try:  # the lock died with the process that ran the turn
                    last = self._close_last_turn(conversation, paused_too=False)
                finally:
                    release()
                gone: list[e.Event] = [e.TurnEnded(outcome="stopped")]
                return self.store.events(conversation, turn.number, seen) if last else gone
            return events

        feed = feed_by_polling(turn, poll)
        if turn.running:
            feed.wait(0)
        return feed

    def send(self, conversation: str, command: Command) -> None:
        run = self._runs.get(self.store.key(conversation))
        if run and not run.over.is_set():
            run.send(command)
        elif (turn := self.store.last_turn(conversation)) and turn.running:
            self.store.post_command(conversation, turn.number, command.model_dump_json())
        elif turn and turn.pause and isinstance(command, Stop) and command.turn in (None, turn.number):
            with self._locked(conversation) as release:
                self._close_last_turn(conversation)
                release()

    def delete(self, conversation: str) -> None:
        """Deletes a chat with all its versions, since a list shows them as one."""
        found = self.store.find(conversation)
        for version in [each.id for each in self.store.versions(found)] if found else [conversation]:
            self.delete_version(version)

    def delete_version(self, conversation: str) -> None:
        with suppress(StoreError):  # a damaged conversation can still be deleted
            self.send(conversation, Stop())
        with self._locked(conversation, wait=2) as release:
            with suppress(StoreError):
                self._close_last_turn(conversation)
            self._when_deleted(self.store.key(conversation))
            self.store.delete(conversation)
            self._runs.pop(self.store.key(conversation), None)
            release()

    def _checked(self, question: str) -> str:
        if len(question) > (limit := self.limits.max_message_chars):
            raise UsageError(
                f"The message is over the limit of {limit:,} characters. Shorten it, or raise --max-message-chars."
            )
        if not question.strip():
            raise UsageError("The message is empty. Type a question.")
        return hide_keys(valid_text(question))

    def _already_asked(self, conversation: str, question: str, number: int | None) -> Feed | None:
        turns = [] if number is None else self.store.turns(conversation, number, number)
        return self.follow(conversation) if turns and turns[0].question == question else None

    def _paused_at(self, conversation: str, pause: str) -> Turn | None:
        turn = self.store.last_turn(conversation)
        return turn if turn and turn.pause and turn.pause_id == pause else None

    def _job(self, conversation: str, turn: Turn, setup: AgentSetup, controls: RunControls) -> Job:
        """Every run gets its gate here, so nothing that starts or resumes a turn can leave it out."""
        attempts = self.attempts(conversation, turn)

        def earlier() -> list[e.EarlierCall]:
            return earlier_calls(self.store, conversation, attempts) if controls.asks_before_repeats else []

        gate = Gate(turn, earlier, lambda: self.needs_approval(), controls.tape)
        job = Job(self.store.owner, self.store.key(conversation), turn.number, setup, turn.question, controls, gate)
        standing = standing_in(attempts, hold_for=gate.guarded_calls() if setup.graph else ())
        return replace(job, calls_made=len(turn.model_calls), standing=standing)

    def _permitted(self, setup: AgentSetup, controls: RunControls) -> tuple[AgentSetup, RunControls]:
        """What a run may use. A hosted runner puts the operator's model and server here."""
        return setup, controls

    def _admitted(self, conversation: str, controls: RunControls) -> AbstractContextManager[Unlock]:
        """The lock for a run. A hosted runner adds its limits here."""
        return self._locked(conversation)

    @contextmanager
    def _locked(self, conversation: str, wait: float = LOCK_WAIT) -> Iterator[Unlock]:
        """The lock is released here only on an error. Otherwise it is the caller's, to pass on to a run."""
        if not (release := self.store.lock(conversation, wait)):
            raise Busy("This conversation is busy with another turn. Wait for it, or stop it.")
        try:
            yield release
        except BaseException:
            release()
            raise

    def _close_last_turn(self, conversation: str, paused_too: bool = True) -> Turn | None:
        turn = self.store.last_turn(conversation)
        if turn and (turn.running or (turn.pause and paused_too)):
            ending = e.TurnEnded(outcome="interrupted", message=INTERRUPTED)
            self._add(conversation, turn, e.TurnEnded(outcome="declined") if turn.pause else ending)
        # A turn that was cut short after a pause may not have had the time to clear its checkpoint.
        if turn and turn.end and not turn.answered and any(isinstance(event, e.TurnPaused) for event in turn.events):
            with suppress(ExplainedError):  # what ran that turn may be gone, and the conversation must go on
                self.engine_for(turn.setup).forget(self.store.key(conversation), turn.number)
        return turn

    def _add(self, conversation: str, turn: Turn, event: e.Event) -> None:
        event = e.parse_event(hide_keys(event.model_dump_json()))
        self.store.append(conversation, turn.number, len(turn.events), event)
        turn.apply(event)

    def _start(self, run: Run, job: Job, seen: int) -> Feed:
        def unlist() -> None:
            if not run.unsaved and self._runs.get(job.key) is run:  # an unsaved ending exists only in memory
                del self._runs[job.key]

        self._runs[job.key] = run
        feed = feed_of_run(run, seen)
        run.start(job.gate, lambda emit: self.engine_for(job.setup).driver(job, emit), unlist)
        return feed
