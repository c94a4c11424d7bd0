"""Tells a turn in the terminal as it runs."""

import re
import sys
from collections.abc import Callable
from typing import TextIO

from glassloop.config.keys import hide_keys
from glassloop.log import events as e
from glassloop.log import words
from glassloop.log.approval import requests_in
from glassloop.log.parts import Step
from glassloop.log.to_json import to_json
from glassloop.log.turn import Turn

CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # in a model's text, they could drive the terminal


def say(text: str, end: str = "\n") -> None:
    print(CONTROL_CODES.sub("", hide_keys(text)), end=end, file=sys.stderr, flush=True)


class Narrator:
    def __init__(self, as_json: bool, out: TextIO | None = None) -> None:
        self.as_json, self.out = as_json, out or sys.stdout
        self.explain: Callable[[Turn], str] = lambda turn: ""  # a failure, better than its traceback would
        self._wait = ""

    def tell(self, event: e.Event, turn: Turn) -> None:
        if self.as_json:
            print(event.model_dump_json(ensure_ascii=True), file=self.out, flush=True)
        match event:
            case e.Waiting() if event.text:
                size = f", {event.total / 1e9:.1f} GB: {event.done * 20 // event.total * 5}%" if event.total else ""
                if self._wait != (text := event.text + size):
                    say(text)
                self._wait = text
            case e.Retrying() if event.wait:
                say(f"   {event.reason}; trying again in {round(event.wait, 1):g} s")
            case e.StepFinished(status="done"):
                for number, step in enumerate(words.listed_steps(turn), 1):
                    if step.id == event.step:
                        self._step(number, step)
            case e.TurnPaused():
                for interrupt in event.interrupts:
                    calls = [f"{r.name}({words.arguments(r.args)})" for r in requests_in(interrupt)]
                    asks = f"Waiting for approval: {'; '.join(calls)}" if calls else f"Asks: {to_json(interrupt.value)}"
                    say(asks if len(event.interrupts) == 1 else f"{asks}  ({interrupt.node}, id {interrupt.id})")
            case e.TurnEnded():
                self._ending(event, turn)

    def _step(self, number: int, step: Step) -> None:
        say(
            f"{number:>2} {step.node}  {words.doing(step)}".rstrip()
            + f"  ({words.duration(step.ended - step.started)})"
        )
        for call in step.tool_calls:
            asked = f"{call.name}({words.shorten(words.arguments(call.args), 120)})"
            mark = "[rejected] " if call.rejected else "[error] " * (call.status == "error")
            say(f"   {asked} -> {mark}{words.shorten(call.result, 200)}")
        for mark in [*words.marks(step), *(words.shorten(words.note(note), 200) for note in step.notes)]:
            say(f"   {mark}")

    def _ending(self, end: e.TurnEnded, turn: Turn) -> None:
        answer = turn.answer if end.output is None else to_json(end.output)
        if answer and not self.as_json and end.outcome in ("answered", "stopped"):
            print(CONTROL_CODES.sub("", answer) if self.out.isatty() else answer, file=self.out, flush=True)
        if turn.answered and not answer:
            say("The reply is empty.")
        elif not turn.answered:
            say((end.outcome == "failed" and self.explain(turn)) or end.traceback + words.ending(end))
