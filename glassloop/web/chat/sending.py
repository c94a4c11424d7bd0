"""The one way in which the chat page starts a turn. It uses no Streamlit, so a message can also come by our socket."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.record.turn_commands import Stop
from glassloop.replay.fork import fork_after
from glassloop.runtime.attachments import from_uploads
from glassloop.store.conversations import checked_id, new_id
from glassloop.web.chat_view import View
from glassloop.web.next_turn import NextTurn
from glassloop.web.session import IN_URL, TabSession
from glassloop.web.shared_workspace import workspace

CHANGED = "A setting or the open chat changed just as you sent this, so it was not sent. Check, and send it again."


def fingerprint(tab: TabSession, next_turn: NextTurn) -> str:
    """Names the open chat and the settings."""
    return f"{tab.open or tab.new_id} {next_turn.fingerprint}"


@dataclass(frozen=True)
class Sender:
    tab: TabSession
    view: View
    with_inputs: Callable[[str], str]  # adds what a user's graph takes besides the message

    def send(
        self,
        next_turn: NextTurn,
        message: str,
        retry: bool = False,
        number: int | None = None,
        files: Sequence[tuple[str, bytes]] = (),
    ) -> None:
        """Raises `ExplainedError`. The files then stay with the input, unless they are what was refused."""
        tab, view = self.tab, self.view
        if files:
            self._attach(files)
        conversation, setup = checked_id(view.id), next_turn.setup()
        workspace().check(setup)
        question, attachments = (message, ()) if retry else (self.with_inputs(message), view.files)

        def ask(conversation: str) -> None:
            controls = next_turn.controls()
            tab.runner.ask(conversation, question, setup, controls, retry, number=number, attachments=attachments)

        found = tab.runner.store.find(conversation) if view.conversation else None
        if found and found.origin == "case":  # it is in no list, and is deleted with its evaluation
            conversation = fork_after(tab.runner, conversation, view.version_id, ask)
        else:
            ask(conversation)
        if not retry:
            view.files = ()
        self._follow(conversation)

    def take_from_socket(self, sent: dict[str, Any]) -> dict[str, Any]:
        """A text message names what its page showed, and is sent only if that still holds. Gives the answer to it."""
        with self.view.explained(self.tab.runner):
            next_turn = self.tab.next_turn()
            if sent["shown"] != fingerprint(self.tab, next_turn):
                raise UsageError(CHANGED)
            self.send(next_turn, str(sent["text"]))
            self.tab.in_address = self.tab.open  # the browser puts it there
            return {"sent": True, "address": {IN_URL: self.view.id}}
        return {"sent": False}

    def stop(self, clicked: dict[str, Any]) -> None:
        """It does not wait for the view's other actions, as `View.explained` would."""
        runner, conversation = self.tab.runner, str(clicked["chat"])
        try:
            if (found := runner.store.find(conversation)) and found.origin != "watched":
                runner.send(conversation, Stop(turn=int(clicked["turn"])))
        except ExplainedError as problem:
            self.view.problem = str(problem)

    def _attach(self, files: Sequence[tuple[str, bytes]]) -> None:
        limits, kept = workspace().settings.limits, self.view.files
        together = (*kept, *(block for block in from_uploads(files, limits) if block not in kept))
        if len(together) > limits.max_attachments:
            raise UsageError(f"A message can have {limits.max_attachments} files. Remove those above the input.")
        self.view.files = together

    def _follow(self, conversation: str) -> None:
        """Shows the turn that has just started, unless the user has opened another chat meanwhile."""
        tab, view = self.tab, self.view
        is_on_screen = tab.open == view.conversation
        view.conversation = view.id
        if is_on_screen:
            tab.open = conversation
        if conversation == tab.new_id:
            tab.new_id = new_id()
        view.look_at(None)
        view.moment, view.before, view.recording_since, view.editing = None, None, 0, None
