"""What watching costs a program, beside OpenInference's tracer: python -m benchmarks.watch

The program makes tool turns against an instant model on loopback. It runs bare, under `glassloop watch`, and traced
with a batch exporter to loopback, in turn and several times over, in the environment that `make bench` installs.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from tests.support.chat import COMMAND, environment
from tests.support.server import ModelServer
from tests.watching.conftest import Project, clerk

PYTHON = str(Path(__file__).absolute().parents[1] / ".venv-chainlit/bin/python")
ROUNDS, TURNS = 3, 200

PROGRAM = """
import json, os, sys, time
if traces := os.environ.get("TRACES"):
    from openinference.instrumentation.langchain import LangChainInstrumentor
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(traces)))
    LangChainInstrumentor().instrument(tracer_provider=provider)
from shop import asking, graph
graph.invoke(asking("warm"))
ready, started = time.time(), time.perf_counter()
for number in range(int(sys.argv[1])):
    graph.invoke(asking(f"item {number}"))
print(json.dumps([ready, (time.perf_counter() - started) / int(sys.argv[1])]))
"""
NO_GRAPH = """
import subprocess, sys, time
started = time.perf_counter()
for _ in range(50):
    subprocess.run([sys.executable, "-c", "pass"])
print((time.perf_counter() - started) / 50)
"""


class Traces(BaseHTTPRequestHandler):
    received = 0

    def do_POST(self):
        Traces.received += len(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def timed(command, **variables):
    """Milliseconds until the first turn is over, and for each later one."""
    started = time.time()
    done = subprocess.run(
        [*command, "main.py", str(TURNS)], env=os.environ | variables, capture_output=True, check=True
    )
    ready, turn = json.loads(done.stdout)
    return (ready - started) * 1000, turn * 1000


def main():
    server, traces = ModelServer(), ThreadingHTTPServer(("127.0.0.1", 0), Traces)
    server.otherwise = clerk
    threading.Thread(target=traces.serve_forever, daemon=True).start()
    watched = [COMMAND, "watch", "--", PYTHON]
    ways = {
        "bare": lambda: timed([PYTHON]),
        "glassloop watch": lambda: timed(watched),
        "OpenInference": lambda: timed([PYTHON], TRACES=f"http://127.0.0.1:{traces.server_port}/v1/traces"),
    }
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment(server, folder), GLASSLOOP_DATABASE_URL="")
        os.chdir(folder)
        (project := Project(Path(folder))).write(PROGRAM)
        rounds = [{name: way() for name, way in ways.items()} for _ in range(ROUNDS)]
        assert len(project.answers()) == ROUNDS * (TURNS + 1) and Traces.received
        idle = [float(project.run(*command, "-c", NO_GRAPH).stdout) * 1000 for command in ([PYTHON], watched)]
    for name in ways:
        turns = [each[name][1] for each in rounds]
        start = median(each[name][0] for each in rounds)
        print(f"{name:16} turn {median(turns):.1f} ms ({min(turns):.1f} to {max(turns):.1f}), start {start:.0f} ms")
    print(f"A Python that never imports LangGraph starts in {idle[0]:.1f} ms bare, and {idle[1]:.1f} ms watched.")


if __name__ == "__main__":
    sys.exit(main())
