"""How long Stop takes, against a scripted model: python -m benchmarks.stop

In the runner, it is timed from the command until a watcher sees the stored ending. With Ctrl-C, it is timed from the
signal until `glassloop ask` has exited. The runs take the five implementations in rotation.
"""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time

from tests.support.chat import COMMAND, IMPLEMENTATIONS, PROBES, Chat, environment, until
from tests.support.server import ModelServer, call, say

TARGET_MS = 300
SETTLE = 0.2  # seconds from the request to the stop, so that the turn is well into its wait

MOMENTS = {
    "a silent model": say(threading.Event()),
    "streaming tokens": say(*["word ", 0.005] * 5000),
    "a running tool": call("wait_for", {"file": "never"}),
}


def in_the_runner(agent, await_moment):
    chat = Chat(thread=str(time.time()))
    feed = chat.start(agent=agent)
    await_moment()
    started = time.perf_counter()
    chat.stop()
    assert feed.finish().end.outcome == "stopped"
    return time.perf_counter() - started


def with_ctrl_c(agent, await_moment):
    command = [COMMAND, "ask", "Go", "--agent", agent, "--tools", PROBES]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        await_moment()
        started = time.perf_counter()
        child.send_signal(signal.SIGINT)
        assert child.communicate()[1].endswith("Stopped.\n")
        return time.perf_counter() - started


def measure(server, stop, reply, rounds):
    def await_moment():
        until(lambda: server.bodies)
        time.sleep(SETTLE)

    for agent in IMPLEMENTATIONS * rounds:
        server.bodies.clear()
        server.will(reply)
        yield stop(agent, await_moment) * 1000


def main():
    server, slowest = ModelServer(), 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment(server, folder), GLASSLOOP_DATABASE_URL="")
        os.chdir(folder)  # away from any .env
        for way, stop, rounds in [("Runner", in_the_runner, 4), ("Ctrl-C", with_ctrl_c, 1)]:
            for moment, reply in MOMENTS.items():
                times = list(measure(server, stop, reply, rounds))
                slowest = max(slowest, *times)
                figures = f"median {statistics.median(times):.0f} ms, slowest of {len(times)} {max(times):.0f} ms"
                print(f"{way}, {moment}: {figures}", flush=True)
    print(f"The target is {TARGET_MS} ms.")
    return slowest > TARGET_MS


if __name__ == "__main__":
    sys.exit(main())
