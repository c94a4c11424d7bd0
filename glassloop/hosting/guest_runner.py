"""The runner for a visitor. Whatever a page or an imported file asks for, it keeps to the operator's rules."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.settings import option
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import Store
from glassloop.store.database import Unlock
from glassloop.workspace import Workspace

from . import Hosting, HostingRules
from .quota import counted, take_seat


class GuestRunner(Runner):
    def __init__(self, workspace: Workspace, hosting: Hosting, owner: str) -> None:
        base = workspace.runner(owner)
        store = Store(base.store.database, owner, for_visitor=hosting.for_others)
        super().__init__(store, base.engine_for, base.limits, base._runs, base._when_deleted)
        self._settings, self._hosting = workspace.settings, hosting
        self.project = base.project

    def _permitted(self, setup: AgentSetup, controls: RunControls) -> tuple[AgentSetup, RunControls]:
        if not self._hosting.for_others:
            return setup, controls
        context = option(self._settings.flags, "context") or ""  # the operator's, since a context can name a model
        setup = setup.model_copy(update={"model": self._settings.setup.model, "context": context})
        return setup, replace(controls, server=self._settings.server)

    @contextmanager
    def _admitted(self, conversation: str, controls: RunControls) -> Iterator[Unlock]:
        free = controls.tape and controls.tape.strict  # it is answered from a recording, and calls no model
        rules = HostingRules() if free else self._hosting.rules
        with super()._admitted(conversation, controls) as release_conversation:
            leave_seat = take_seat(self.store, rules.max_runs) if rules.max_runs else lambda: None

            def release() -> None:
                leave_seat()
                release_conversation()

            try:
                with counted(self.store, rules.max_turns_per_minute) if rules.max_turns_per_minute else nullcontext():
                    yield release
            except BaseException:
                leave_seat()
                raise
