"""The runner for a visitor. Whatever a page or an imported file asks for, it keeps to the operator's rules."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from ..runtime.engine import Options
from ..runtime.feed import Feed
from ..runtime.runner import Runner
from ..settings import option
from ..setup import Setup
from ..store.database import Release
from ..workspace import Workspace
from . import Hosting, Rules
from .quota import counted, take_seat


class GuestRunner(Runner):
    def __init__(self, workspace: Workspace, hosting: Hosting, owner: str) -> None:
        plain = workspace.runner(owner)
        super().__init__(plain.store, plain.engine_for, plain.limits, plain._runs, plain._when_deleted)
        self._settings, self._hosting = workspace.settings, hosting

    def ask(self, conversation: str, question: str, setup: Setup, options: Options, retry: bool = False) -> Feed:
        if self._hosting.for_others:  # a graph's context often names a model too
            context = option(self._settings.flags, "context") or ""
            setup = setup.model_copy(update={"model": self._settings.setup.model, "context": context})
            options = replace(options, server=self._settings.server)
        return super().ask(conversation, question, setup, options, retry)

    def resume(self, conversation: str, answers: dict[str, Any], model: str, options: Options) -> Feed:
        if self._hosting.for_others:
            model, options = self._settings.setup.model, replace(options, server=self._settings.server)
        return super().resume(conversation, answers, model, options)

    @contextmanager
    def _admitted(self, conversation: str, options: Options) -> Iterator[Release]:
        free = options.tape and options.tape.strict  # it is answered from a recording, and calls no model
        rules = Rules() if free else self._hosting.rules
        with super()._admitted(conversation, options) as release_conversation:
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
