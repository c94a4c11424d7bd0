"""Glassloop's end of the child process in which evaluators run, in the project's Python."""

import itertools
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from glassloop.runtime.exit_with_parent import exiting_with_parent
from glassloop.user_graphs.protocol import Project
from glassloop.user_graphs.worker_process import BOOT, environment_for

from . import serve
from .arguments import CaseData
from .serve import EvaluatorReply, EvaluatorRequest

ENDED = "The evaluators' process ended. What it printed is in the terminal."


class EvaluatorProcess:
    """It starts when it is first needed, and again if an evaluator has ended it."""

    def __init__(self, project: Project, python: str) -> None:
        self._project, self._python = project, python
        self._process: subprocess.Popen[bytes] | None = None
        self._waiting: dict[int, Future[EvaluatorReply]] = {}
        self._ids, self._lock = itertools.count(1), threading.Lock()

    def ask(self, file: Path, name: str, case: CaseData | None = None) -> EvaluatorReply:
        request = EvaluatorRequest(id=next(self._ids), roots=self._project.roots, file=file, name=name, case=case)
        with self._lock:
            self._process = self._process or self._start()
            self._waiting[request.id] = reply = Future[EvaluatorReply]()
            assert self._process.stdin
            with suppress(OSError, ValueError):  # `_read` answers for a process that has ended
                self._process.stdin.write(request.model_dump_json().encode() + b"\n")
                self._process.stdin.flush()
        return reply.result()

    def close(self) -> None:
        with self._lock, suppress(OSError):
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            exiting_with_parent(self._python, str(BOOT), serve.__name__),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment_for(self._project),
            start_new_session=True,  # Ctrl-C is for us
        )
        threading.Thread(target=self._read, args=[process], name="evaluators", daemon=True).start()
        return process

    def _read(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        with suppress(OSError), process:
            for line in process.stdout:
                if line.startswith(b'{"id":') and line.endswith(b"\n"):  # Python's own start-up may print
                    reply = EvaluatorReply.model_validate_json(line)
                    if waiting := self._waiting.pop(reply.id, None):
                        waiting.set_result(reply)
        with self._lock:
            for number, waiting in self._waiting.items():
                waiting.set_result(EvaluatorReply(id=number, problem=ENDED))
            self._process, self._waiting = None, {}
