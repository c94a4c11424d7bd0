"""Makes the checkpoints of an imported or watched conversation again, by running its graph on the recording."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from glassloop.config.errors import UsageError
from glassloop.log.events import ModelStarted
from glassloop.log.parts import Reply, Step
from glassloop.log.turn import Turn
from glassloop.log.words import ending
from glassloop.record.tape import HttpReply
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import UNLISTED, new_id
from glassloop.user_graphs.engine import UserGraphEngine

from .matching import LOADED_BEFORE, lenient_matcher
from .playback.user_graph_player import UserGraphPlayer
from .playback.user_graph_tape import UserGraphTape
from .recording import Exchange, Spots, recordings_of

INSTEAD = "Fork from the start of the turn, by changing its question."


class LooseGraphTape(UserGraphTape):
    """A step gets its recorded replies even if its prompt has been mended since."""

    until = ""  # the spot of the step to stop before

    def reply_to(self, call: ModelStarted, url: str, body: str) -> HttpReply | Reply | None:
        def in_this_step() -> list[Exchange]:
            spot, spots = self._spots.get(call.step), self.recording.spots
            found = [each for each in self.recording.exchanges if spots.get(each.step) == spot and each.has_reply]
            return sorted(found, key=lambda each: self.matcher.request(each, url, body) is None)

        if exchange := self._take(in_this_step, lambda each: each.rebuilt == (not url), call.step):
            return exchange.reply_for(url, body)
        return super().reply_to(call, url, body)


class _StoppingPlayer(UserGraphPlayer):
    tape: LooseGraphTape

    def _must_step(self) -> bool:
        return super()._must_step() or bool(self.tape.until)

    def _stops_at(self, held: set[str]) -> bool:
        return self.tape.until in Spots(self.feed.turn.events).values() or super()._stops_at(held)


@contextmanager
def rebuilt_up_to(
    runner: Runner, conversation: str, turn: Turn, step: Step, graph: str
) -> Iterator[tuple[str, Turn, Step]]:
    """A conversation that no list shows, stopped before the step, with its own version of the turn and the step."""
    turns, copy = runner.store.turns(conversation, last=turn.number), f"{UNLISTED}rebuilt {new_id()}"
    recordings, matcher = list(recordings_of(turns)), lenient_matcher(turns, time.time() - LOADED_BEFORE)
    if any(each.lacks_replies or not each.turn.setup.graph for each in recordings):
        raise UsageError(f"This step has no checkpoint here, and its recording cannot make one. {INSTEAD}")
    engine, spot = cast(UserGraphEngine, runner.engine_for(turn.setup)), recordings[-1].spots[step.id]
    try:
        for recording in recordings:
            tape = LooseGraphTape([recording], strict=True, matcher=matcher)
            tape.until = spot if recording is recordings[-1] else ""
            setup = engine.fitted(recording.turn.setup.model_copy(update={"graph": graph}))
            again = _StoppingPlayer(runner, copy, tape, setup, RunControls(asks_before_repeats=False)).play()
            reached = [again.steps[each] for each, at in Spots(again.events).items() if at == tape.until]
            if not reached and (tape.until or (recording.turn.answered and not again.answered)):
                why = ending(again.end) if again.end else ""
                where = f"in turn {again.number + 1} today's code does not follow the recording to it"
                raise UsageError(
                    " ".join(filter(None, [f"This step has no checkpoint here, and {where}.", why, INSTEAD]))
                )
        yield copy, again, reached[0]
    finally:
        runner.delete(copy)
