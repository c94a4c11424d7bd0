"""Records a conversation again from its first difference on, with the real model and the real tools."""

from glassloop.config.errors import ExplainedError
from glassloop.log import approval
from glassloop.log.captions import ending
from glassloop.log.turn import Turn
from glassloop.record.turn_commands import Stop
from glassloop.runtime.engine import RunControls

from .check_conversation import Replay
from .playback.player import Player
from .playback.tape import OnMiss
from .recorded_turn import RecordedTurn

WAITS = (
    "waits for an answer that the recording does not have. "
    "Give --approve or --reject for a call that needs approval, or have the conversation again in the chat."
)


def recorded_again(replay: Replay, first: int, decision: approval.Decision | None) -> list[Turn]:
    """`first` is the number of the first turn that differs. Raises `ExplainedError` if a turn cannot be finished."""
    for recorded in replay.recorded_turns[:first]:
        if recorded.rules.has_whole_state:
            replay.go_on_from_recorded(recorded.turn)
        else:
            replay.check_turn(recorded)
    last = None
    for recorded in replay.recorded_turns[first:]:
        if not (recorded.turn.start.retry and last and last.answered):  # there is no failure left to retry
            last = _play_live(replay, recorded, decision, from_the_start=recorded.turn.number > first)
    return replay.runner.store.turns(replay.conversation)


def _play_live(replay: Replay, past: RecordedTurn, decision: approval.Decision | None, from_the_start: bool) -> Turn:
    runner, recorded, tape = replay.runner, past.turn, replay.tape_for(past, OnMiss.RUN_THE_REST)
    tape.gone_live = from_the_start or past.lacks_replies
    replay.workspace.check(setup := replay.setup_for(recorded))
    controls = RunControls(replay.workspace.settings.server, asks_before_repeats=False)
    turn = Player(runner, replay.conversation, tape, setup, controls, new_decision=decision).play()
    was = recorded.end.outcome if recorded.end else ""
    if not turn.end:
        if was not in ("declined", "interrupted"):  # then it was left waiting in the recording too
            raise ExplainedError(f"Turn {recorded.number + 1} {WAITS}")
        runner.send(replay.conversation, Stop())
    elif turn.end.outcome not in ("answered", was):
        raise ExplainedError(f"Turn {recorded.number + 1} did not finish. {ending(turn.end)}")
    return turn
