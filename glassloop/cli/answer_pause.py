"""Answers a paused turn from the terminal: by flags, or by asking."""

import argparse
import re
from typing import Any

from glassloop.config.errors import UsageError
from glassloop.log import approval
from glassloop.log.captions import arguments
from glassloop.log.events import Interrupt
from glassloop.log.turn import Turn
from glassloop.runtime.check_decisions import json_or_text

from .terminal import say

INTERRUPT_ID = re.compile(r"[0-9a-f]{32}")


def from_flags(flags: argparse.Namespace, turn: Turn | None) -> dict[str, Any]:
    if not (turn and turn.pause):
        raise UsageError("Nothing in this conversation waits for an answer. Check --thread.")
    if flags.request not in (None, turn.pause_id):
        raise UsageError("That request was answered already. Another one waits now, and was left waiting.")
    if flags.answer is not None:
        return _by_id(json_or_text(flags.answer), turn.pause.interrupts)
    if not (answers := decide_every_call(turn, decision_in(flags))):
        raise UsageError("The graph asks a question, and not for approval. Answer it with --answer.")
    return answers


def decision_in(flags: argparse.Namespace) -> approval.Decision | None:
    """What `--approve` or `--reject` says, if either was given."""
    if flags.approve:
        return approval.approve()
    return None if flags.reject is None else approval.reject(flags.reject)


def decide_every_call(turn: Turn, decision: approval.Decision | None) -> dict[str, Any]:
    """The answers to the turn's requests for approval. A call that was already decided on the page stays so."""
    if not (turn.pause and decision):
        return {}
    answers = {}
    for interrupt in turn.pause.interrupts:
        if count := len(approval.requests_in(interrupt)):
            made = [turn.decisions.so_far.get((interrupt.id, place), decision) for place in range(count)]
            answers[interrupt.id] = approval.answer_to(interrupt, made)
    return answers


def from_prompts(interrupts: tuple[Interrupt, ...]) -> dict[str, Any]:
    answers = {}
    for interrupt in interrupts:
        if requests := approval.requests_in(interrupt):
            answers[interrupt.id] = approval.answer_to(interrupt, [_decide(request) for request in requests])
        else:
            to = f" to {interrupt.node or interrupt.id}" if len(interrupts) > 1 else ""
            answers[interrupt.id] = json_or_text(_read(f"Your answer{to}, as JSON or text: "))
    return answers


def _by_id(answer: Any, interrupts: tuple[Interrupt, ...]) -> dict[str, Any]:
    """An object whose keys are ids of interrupts answers each by itself. Any other value answers them all."""
    waiting, keys = [interrupt.id for interrupt in interrupts], list(answer) if isinstance(answer, dict) else []
    unknown = [key for key in keys if key not in waiting]
    if keys and not unknown:
        return dict(answer)
    if any(INTERRUPT_ID.fullmatch(key) for key in keys):
        raise UsageError(f"No interrupt with the id {unknown[0]} is waiting. These are: {', '.join(waiting)}.")
    return dict.fromkeys(waiting, answer)


def _decide(request: approval.ApprovalRequest) -> approval.Decision:
    choices = {"approve": "[y]es", "edit": "[e]dit", "respond": "[r]espond", "reject": "[n]o"}
    offered = ", ".join(shown for kind, shown in choices.items() if kind in request.allowed)
    while True:
        match _read(f"Run {request.name}({arguments(request.args)})? {offered}: ").strip().lower():
            case "y" | "yes":
                return approval.approve()
            case "e" | "edit":
                return approval.edit(request, json_or_text(_read("New arguments, as JSON: ")))
            case "r" | "respond":
                return approval.respond(_read("Your response: "))
            case "n" | "no":
                return approval.reject(_read("Reason, for the model (optional): "))


def _read(prompt: str) -> str:
    say(prompt, end="")
    return input()
