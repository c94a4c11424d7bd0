"""Tells a turn in the terminal as it runs."""

import sys
from collections.abc import Callable
from typing import TextIO

from glassloop.evaluation.output import answer_of
from glassloop.log import captions
from glassloop.log import events as e
from glassloop.log.approval import requests_in
from glassloop.log.repeats import most_relevant, what_happened
from glassloop.log.to_json import to_json
from glassloop.log.turn import Turn

from .terminal import CONTROL_CODES, say
from .tree_lines import Outline


class Narrator:
    def __init__(self, as_json: bool, out: TextIO | None = None) -> None:
        self.as_json, self.out = as_json, out or sys.stdout
        self.explain_failure: Callable[[Turn], str] = lambda turn: ""  # any text is told in place of the traceback
        self._last_wait = ""
        self._outline: Outline | None = None

    def tell(self, event: e.Event, turn: Turn) -> None:
        if self.as_json:
            print(event.model_dump_json(ensure_ascii=True), file=self.out, flush=True)
        if isinstance(event, e.TurnResumed) or not (self._outline and self._outline.turn is turn):
            self._outline = Outline(turn, event.step if isinstance(event, e.StepFinished) else "")
        for line in self._outline.new_lines():
            say(line)
        match event:
            case e.Waiting() if event.text:
                size = f", {event.total / 1e9:.1f} GB: {event.done * 20 // event.total * 5}%" if event.total else ""
                if self._last_wait != (text := event.text + size):
                    say(text)
                self._last_wait = text
            case e.Retrying() if event.wait:
                say(f"   {event.reason}; trying again in {round(event.wait, 1):g} s")
            case e.Notice():
                say(event.text)
            case e.TurnPaused():
                for interrupt in event.interrupts:
                    calls = [f"{r.name}({captions.arguments(r.args)})" for r in requests_in(interrupt)]
                    asks = f"Waiting for approval: {'; '.join(calls)}" if calls else f"Asks: {to_json(interrupt.value)}"
                    say(asks if len(event.interrupts) == 1 else f"{asks}  ({interrupt.node}, id {interrupt.id})")
                    for request in requests_in(interrupt):
                        for earlier in most_relevant(interrupt.earlier, request.name, request.args):
                            say(what_happened(earlier, request.args))
            case e.TurnEnded():
                self._ending(event, turn)

    def _ending(self, end: e.TurnEnded, turn: Turn) -> None:
        answer = answer_of(turn)
        if answer and not self.as_json and end.outcome in ("answered", "stopped"):
            print(CONTROL_CODES.sub("", answer) if self.out.isatty() else answer, file=self.out, flush=True)
        if turn.answered and not answer:
            say("The reply is empty.")
        elif not turn.answered:
            say((end.outcome == "failed" and self.explain_failure(turn)) or end.traceback + captions.ending(end))
