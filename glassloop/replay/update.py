"""Records a conversation again from its first difference on, with the real model and the real tools."""

from typing import Any

from glassloop.config.errors import ExplainedError
from glassloop.log import approval
from glassloop.log.events import TurnPaused
from glassloop.log.turn import Turn
from glassloop.log.words import ending
from glassloop.record.commands import Stop
from glassloop.runtime.engine import RunControls

from .offline import Replay
from .playback.user_graph_player import UserGraphPlayer
from .recording import Recording

WAITS = (
    "waits for an answer that the recording does not have. "
    "Give --approve or --reject for a call that needs approval, or have the conversation again in the chat."
)


class DecidingPlayer(UserGraphPlayer):
    """A recorded approval holds only for the call that it was given for. Any other gets this `decision`."""

    decision: approval.Decision | None = None

    def _answers_to(self, pause: TurnPaused) -> dict[str, Any] | None:
        recorded = super()._answers_to(pause)
        asked = [(interrupt, approval.requests_in(interrupt)) for interrupt in pause.interrupts]
        if recorded is not None or not (self.decision and all(requests for _, requests in asked)):
            return recorded
        self.tape.gone_live = True
        return {each.id: approval.answer_to(each, [self.decision] * len(requests)) for each, requests in asked}


def recorded_again(replay: Replay, first: int, decision: approval.Decision | None) -> list[Turn]:
    """`first` is the number of the first turn that differs. Raises `ExplainedError` if a turn cannot be finished."""
    for recording in replay.recordings[:first]:
        if recording.turn.setup.graph:
            replay.check_turn(recording)
        else:
            replay.go_on_from_recorded(recording.turn)
    last = None
    for recording in replay.recordings[first:]:
        if not (recording.turn.start.retry and last and last.answered):  # there is no failure left to retry
            last = _play_live(replay, recording, decision, from_the_start=recording.turn.number > first)
    return replay.runner.store.turns(replay.conversation)


def _play_live(replay: Replay, recording: Recording, decision: approval.Decision | None, from_the_start: bool) -> Turn:
    runner, recorded, tape = replay.runner, recording.turn, replay.tape_for(recording, strict=False)
    tape.stays_live, tape.gone_live = True, from_the_start or recording.lacks_replies
    replay.workspace.check(setup := replay.setup_for(recorded))
    controls = RunControls(replay.workspace.settings.server, asks_before_repeats=False)
    player = DecidingPlayer(runner, replay.conversation, tape, setup, controls)
    player.decision = decision
    turn, was = player.play(), recorded.end.outcome if recorded.end else ""
    if not turn.end:
        if was not in ("declined", "interrupted"):  # then it was left waiting in the recording too
            raise ExplainedError(f"Turn {recorded.number + 1} {WAITS}")
        runner.send(replay.conversation, Stop())
    elif turn.end.outcome not in ("answered", was):
        raise ExplainedError(f"Turn {recorded.number + 1} did not finish. {ending(turn.end)}")
    return turn
