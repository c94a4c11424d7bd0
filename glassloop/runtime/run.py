"""One turn while it runs in this process: it stores each event, and wakes whoever is watching."""

import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from weakref import WeakSet

from glassloop.config.errors import ExplainedError, summary
from glassloop.config.keys import hide_keys
from glassloop.log import events as e
from glassloop.log.delta import added, diff
from glassloop.log.states import States
from glassloop.log.to_json import messages_of, state_of, valid_text
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Command, Go, Release, Stop, parse_command
from glassloop.store.conversations import Store
from glassloop.store.database import StoreError, Unlock

from .check_decisions import schema_error
from .engine import Driver, Emit
from .token_filter import TokenFilter
from .tool_gate import Gate

POLL = 0.1  # seconds between looks for a command from another process

# Work that is done, or about to be, is stored at once. Other events wait for the next of these, or for POLL.
URGENT = {
    *(e.RequestSent, e.ModelReplied, e.ToolStarted, e.ToolFinished, e.ToolCrashed),
    *(e.StepFinished, e.Held, e.Continued, e.EditRefused, e.TurnPaused, e.TurnEnded),
}


class Run:
    def __init__(
        self, store: Store, conversation: str, turn: Turn, state: list[str], request: list[str], release: Unlock
    ) -> None:
        self.store, self.conversation, self.turn = store, conversation, turn
        self.events = list(turn.events)  # the fleeting ones too
        self.over = threading.Event()
        self.unsaved = False
        self._states, self._request, self._release = States(state), request, release
        self._reported = States(state)  # the recorder's differences are from what it last reported
        self._stored = len(turn.events)
        self._changed = threading.Condition()
        self._watchers: WeakSet[threading.Event] = WeakSet()
        self._tokens = TokenFilter()
        self._gate: Gate | None = None  # a watched turn has none
        self._driver: Driver | None = None
        self._early_commands: list[Command] = []

    def start(self, gate: Gate, make_driver: Callable[[Emit], Driver], when_over: Callable[[], None]) -> None:
        self._gate = gate
        # Daemons, because a turn that is stopped may leave its thread waiting for a silent model or tool.
        threading.Thread(target=self._drive, args=[make_driver], name="turn", daemon=True).start()
        threading.Thread(target=self._keep_in_touch, args=[when_over], name="store", daemon=True).start()

    def send(self, command: Command) -> None:
        if isinstance(command, Stop):  # the turn ends now, whatever its threads are doing
            if command.turn in (None, self.turn.number):
                self.emit(e.TurnEnded(outcome="stopped", withdrawn=True, withdrawn_after_text=True))
            return
        if isinstance(command, Go):
            if not (decision := self._decide(command)):
                return
            command = Release(decision=decision, to_the_end=command.to_the_end)
        with self._changed:
            if not (driver := self._driver):
                self._early_commands.append(command)
        if driver:
            driver.obey(command)

    def events_since(self, seen: int, timeout: float | None) -> list[e.Event]:
        with self._changed:
            self._changed.wait_for(lambda: len(self.events) > seen or self.over.is_set(), timeout)
            return self.events[seen:]

    def notify(self, watcher: threading.Event) -> None:
        """Sets `watcher` after each change from now on."""
        with self._changed:
            self._watchers.add(watcher)

    def emit(self, event: e.Event) -> None:
        self._change(self._record, event)

    def emit_all(self, events: Sequence[e.Event]) -> None:
        """For events that happened elsewhere, and so hold nothing up: they are stored in one transaction."""

        def record_all() -> None:
            for event in takewhile(lambda _: self.turn.running, events):
                self._record(event, later=True)
            self._save()

        self._change(record_all)

    def abandon(self) -> None:
        """Stores nothing more. Whoever opens the conversation next marks the turn as interrupted."""
        self._change(self._show, e.TurnEnded(outcome="interrupted"))  # so that nobody goes on waiting for it

    def _decide(self, go: Go) -> e.Continued | None:
        """Stores the decision. None if it is for an earlier hold, or is refused, or could not be stored."""
        with self._changed:
            turn = self.turn
            if not turn.pause_id or go.pause not in ("", turn.pause_id):
                return None
            edits = []
            for target, value in go.edits.items():
                call = turn.tool_calls.get(target)
                if call and (fault := schema_error(call.name, value, self._request)):
                    self.emit(e.EditRefused(reason=fault))
                    return None
                part: e.EditedPart = "text" if isinstance(value, str) else "arguments"
                edits.append(e.Edit(part=part, target=target, value=value, was=call.args if call else None))
            edits += [e.Edit(part="channel", target=name, value=value) for name, value in go.update.items()]
            steps = () if go.stay else tuple(step.id for step in turn.held)
            self.emit(decision := e.Continued(steps=steps, edits=tuple(edits)))
            return decision if turn.running else None

    def _change(self, change: Callable[..., None], *arguments: e.Event) -> None:
        with self._changed:
            if self.over.is_set():
                return
            try:
                change(*arguments)
            except StoreError as problem:
                self.unsaved = True
                self._show(e.TurnEnded(outcome="failed", message=hide_keys(str(problem))))
            if not self.turn.running:
                self._finish()
            self._changed.notify_all()
            for watcher in self._watchers:
                watcher.set()

    def _record(self, event: e.Event, later: bool = False) -> None:
        if type(event) is e.GraphBuilt and event.shape == self.turn.trail.built:  # it resumed on the same code
            return
        if type(event) is e.TurnEnded:
            for reply in self.turn.replies:
                if reply.call and not reply.ended:
                    self._record(e.ModelCutOff(call=reply.call))
        if type(event) is e.Token:
            self._show(self._tokens.shown(event))
            return
        if isinstance(event, e.ModelReplied | e.ModelCutOff | e.Retrying) and (
            rest := self._tokens.rest_of(event.call)
        ):
            self._show(rest)
        event = event if type(event) in e.FLEETING else self._completed(event)
        if (clean := hide_keys(text := event.model_dump_json())) != text:
            event = e.parse_event(clean)
        if type(event) in URGENT and not later:
            self._save(event)
        self._show(event)

    def _save(self, *coming: e.Event) -> None:
        if events := [*self.turn.events[self._stored :], *coming]:
            self.store.append(self.conversation, self.turn.number, self._stored, *events)
            self._stored += len(events)

    def _show(self, event: e.Event) -> None:
        self.turn.apply(event)
        self.events.append(event)

    def _completed(self, event: e.Event) -> e.Event:
        """Fills in what takes a memory of earlier events."""
        match event:
            case e.StateChanged():
                event = self._reported.whole(event)
                gone = () if event.inside else set(self._states.top).difference(added(event.delta))
                revised = tuple(str(message.get("id")) for message in messages_of(state_of(gone)))
                event = self._states.write(event)
                return event.model_copy(update={"revised": revised if added(event.delta) else ()})
            case e.TurnPaused() if self._gate:
                return self._gate.explained(event)
            case e.RequestSent():
                previous, self._request = self._request, added(event.delta)
                return event.model_copy(update={"delta": diff(previous, self._request)})
            case e.ModelReplied() if reply := self.turn.model_calls.get(event.call):
                return event.model_copy(update={"first_token": reply.first_token or None})
            case e.ModelCutOff() if reply := self.turn.model_calls.get(event.call):
                return event.model_copy(update={"text": reply.text, "reasoning": reply.reasoning})
        return event

    def _finish(self) -> None:
        self.over.set()
        if self._driver:
            self._driver.obey(Stop())
        self._release()

    def _drive(self, make_driver: Callable[[Emit], Driver]) -> None:
        try:
            driver = make_driver(self.emit)
            with self._changed:
                if self.over.is_set():
                    return
                self._driver = driver
                for command in self._early_commands:
                    driver.obey(command)
            driver.run()
        except ExplainedError as problem:
            self.emit(e.TurnEnded(outcome="failed", message=valid_text(str(problem))))
        except BaseException as error:
            message, trace = valid_text(summary(error)), valid_text(traceback.format_exc())
            self.emit(e.TurnEnded(outcome="failed", message=message, traceback=trace))

    def _keep_in_touch(self, when_over: Callable[[], None]) -> None:
        while not self.over.wait(POLL):
            if len(self.turn.events) > self._stored:  # or every watcher would be woken for nothing
                self._change(self._save)
            with suppress(StoreError):  # the turn's next event reports it
                for command in self.store.take_commands(self.conversation, self.turn.number):
                    self.send(parse_command(command))
        when_over()
