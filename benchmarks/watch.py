"""What watching costs a program, beside OpenInference's tracer: python -m benchmarks.watch [ROUNDS]

One program runs three ways: bare, under `glassloop watch`, and traced with a batch exporter to loopback. The three
take turns at each job, so that a busy machine slows all alike. They run in the environment that `make bench` installs.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import psutil

from tests.support.chat import COMMAND, environment, until
from tests.support.server import ModelServer
from tests.watching.conftest import Project, clerk

HERE = Path(__file__).absolute().parent
PYTHON = str(HERE.parent / ".venv-chainlit/bin/python")
WATCHED = [COMMAND, "watch", "--", PYTHON]
ROUNDS, TURNS = 20, 10  # turns in a round
TOKENS = 10_000
TARGET = 0.6  # of what OpenInference adds to a turn

NO_GRAPH = """
import subprocess, sys, time
started = time.perf_counter()
for _ in range(20):
    subprocess.run([sys.executable, "-c", "pass"])
print((time.perf_counter() - started) / 20)
"""


class Traces(BaseHTTPRequestHandler):
    received = 0

    def do_POST(self):
        Traces.received += len(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class Program:
    """A running `watched_program.py`."""

    def __init__(self, command, **variables):
        started, pipes = time.perf_counter(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([*command, "watched_program.py"], env=os.environ | variables, **pipes)
        self.do("turns", 1)
        self.start = time.perf_counter() - started

    def do(self, job, *arguments):
        """Milliseconds on the clock, and of the processor. It returns once a collector has caught up."""
        print(json.dumps([job, *arguments]), file=self.process.stdin, flush=True)
        wall, processor, spool = json.loads(self.process.stdout.readline())
        until(lambda: not spool or not any(Path(spool).iterdir()), 600)
        return wall * 1000, processor * 1000

    def collectors_time(self):
        children = psutil.Process(self.process.pid).children()
        [collector] = [child for child in children if "glassloop.watching.collector" in child.cmdline()]
        return sum(collector.cpu_times()[:2]) * 1000


def compare_turns(title, programs, rounds):
    times, before = {name: [] for name in programs}, programs["glassloop watch"].collectors_time()
    for _ in range(rounds):
        for name, program in programs.items():
            times[name].append(program.do("turns", TURNS))
    in_collector = (programs["glassloop watch"].collectors_time() - before) / rounds / TURNS
    print(f"\n{title}, in ms{'clock':>{38 - len(title)}}  processor")
    turn = {name: [median(each) / TURNS for each in zip(*times[name], strict=True)] for name in programs}
    for name, (wall, processor) in turn.items():
        print(f"  {name:35}{wall:8.1f}{processor:11.1f}")
    shares = [(ours - bare) / (theirs - bare) for bare, ours, theirs in zip(*turn.values(), strict=True)]
    print(f"  {f'Share of what it adds (target {TARGET})':35}{shares[0]:8.2f}{shares[1]:11.2f}")
    print(f"  The collector, a process of its own, takes {in_collector:.1f} ms of the processor.")


def compare_large_states(programs):
    print("\nA 20 MB state that no step changes, in ms of the processor")
    for shape in ("documents", "rows"):
        for name in ("bare", "glassloop watch"):
            whole = programs[name].do("large_state", shape)[1]
            step = programs[name].do("median_step")[1]
            print(f"  {f'{shape}, {name}':35}11 steps {whole:7.0f}, each step {step:6.1f}")


def main(rounds=ROUNDS):
    server, traces = ModelServer(), ThreadingHTTPServer(("127.0.0.1", 0), Traces)
    server.otherwise = clerk
    threading.Thread(target=traces.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment(server, folder), GLASSLOOP_DATABASE_URL="")
        os.chdir(folder)
        project = Project(Path(folder))
        shutil.copy(HERE / "watched_program.py", folder)
        programs = {
            "bare": Program([PYTHON]),
            "glassloop watch": Program(WATCHED),
            "OpenInference": Program([PYTHON], TRACES=f"http://127.0.0.1:{traces.server_port}/v1/traces"),
        }
        compare_turns("A tool turn", programs, rounds)
        assert len(project.answers()) == rounds * TURNS + 1 and Traces.received
        for program in programs.values():
            program.do("see_tokens", TOKENS)
        compare_turns(f"After {TOKENS:,} tokens", programs, rounds)
        compare_large_states(programs)
        for program in programs.values():
            program.process.communicate()
        idle = [float(project.run(*command, "-c", NO_GRAPH).stdout) * 1000 for command in ([PYTHON], WATCHED)]
    starts = ", ".join(f"{name} {program.start:.1f} s" for name, program in programs.items())
    print(f"\nFrom launch until the first turn is over, and stored: {starts}.")
    print(f"A Python that never imports LangGraph starts in {idle[0]:.1f} ms bare, and {idle[1]:.1f} ms watched.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
