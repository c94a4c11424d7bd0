"""Makes the checkpoints of an imported or watched conversation again, by running its graph on the recording."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from glassloop.config.errors import UsageError
from glassloop.log.captions import ending
from glassloop.log.turn import Turn
from glassloop.log.turn_parts import Step
from glassloop.runtime.engine import RunControls
from glassloop.runtime.runner import Runner
from glassloop.store.conversations import UNLISTED, new_id
from glassloop.user_graphs.engine import UserGraphEngine

from .matching import LOADED_BEFORE, lenient_matcher
from .playback.player import Player
from .playback.tape import OnMiss, ReplayTape
from .recorded_turn import StepPaths, read_turns

INSTEAD = "Fork from the start of the turn, by changing its question."


@contextmanager
def rebuilt_up_to(
    runner: Runner, conversation: str, turn: Turn, step: Step, graph: str
) -> Iterator[tuple[str, Turn, Step]]:
    """A conversation that no list shows, stopped before the step, with its own version of the turn and the step."""
    turns, copy = runner.store.turns(conversation, last=turn.number), f"{UNLISTED}rebuilt {new_id()}"
    recorded_turns = list(read_turns(turns))
    matcher = lenient_matcher(recorded_turns, time.time() - LOADED_BEFORE)
    if any(each.lacks_replies or not each.rules.follows_steps for each in recorded_turns):
        raise UsageError(f"This step has no checkpoint here, and its recording cannot make one. {INSTEAD}")
    engine, controls = cast(UserGraphEngine, runner.engine_for(turn.setup)), RunControls(asks_before_repeats=False)
    try:
        for recorded in recorded_turns:
            # A step gets its recorded replies even if its prompt has been mended since.
            tape = ReplayTape([recorded], OnMiss.END_TURN, matcher, any_prompt=True)
            until = recorded.paths[step.id] if recorded is recorded_turns[-1] else None
            setup = engine.fitted(recorded.turn.setup.model_copy(update={"graph": graph}))
            again = Player(runner, copy, tape, setup, controls, stop_before=until).play()
            reached = [again.steps[each] for each, path in StepPaths(again.events).items() if path == until]
            if not reached and (until or (recorded.turn.answered and not again.answered)):
                why = ending(again.end) if again.end else ""
                where = f"in turn {again.number + 1} today's code does not follow the recording to it"
                raise UsageError(
                    " ".join(filter(None, [f"This step has no checkpoint here, and {where}.", why, INSTEAD]))
                )
        yield copy, again, reached[0]
    finally:
        runner.delete(copy)
