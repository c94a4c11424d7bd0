"""Runs evaluators in the project's Python. Requests and replies are one JSON object to a line."""

import gc
import os
import sys
import threading
from pathlib import Path
from typing import BinaryIO

from glassloop.config.errors import UsageError
from glassloop.config.frozen import Frozen
from glassloop.config.keys import guard_environment, hide_keys
from glassloop.log.to_json import valid_text

from .arguments import CaseData
from .function import EvaluatorFiles, EvaluatorFunction, RawScore, lacks_a_package


class EvaluatorRequest(Frozen):
    id: int
    roots: tuple[Path, ...]  # where the project's imports are looked for
    file: Path
    name: str
    case: CaseData | None = None  # without one, the evaluator is only loaded


class EvaluatorReply(Frozen):
    id: int
    scores: tuple[RawScore, ...] = ()
    problem: str = ""  # why it cannot be loaded
    lacks_a_package: bool = False


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    """Files are loaded on the main thread, as they may set a signal's handler. Each case gets a thread."""
    files, writing = EvaluatorFiles(), threading.Lock()

    def reply(answer: EvaluatorReply) -> None:
        with writing:
            replies.write(hide_keys(answer.model_dump_json()).encode() + b"\n")
            replies.flush()

    def score(request: EvaluatorRequest, function: EvaluatorFunction) -> None:
        reply(EvaluatorReply(id=request.id, scores=tuple(function.raw_scores(request.case)) if request.case else ()))

    gc.enable()
    for request in map(EvaluatorRequest.model_validate_json, requests):
        sys.path[:0] = [str(root) for root in request.roots if str(root) not in sys.path]
        try:
            function = files.find(request.file, request.name)
        except UsageError as error:
            reply(EvaluatorReply(id=request.id, problem=valid_text(str(error)), lacks_a_package=lacks_a_package(error)))
        else:
            guard_environment()  # the file may have loaded keys that Glassloop never saw
            threading.Thread(target=score, args=[request, function], daemon=True).start()
    os._exit(0)
