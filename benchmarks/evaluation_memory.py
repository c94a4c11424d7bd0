"""Peak memory of `glassloop eval` with 100 and with 1,000 cases, on an instant scripted model.

python -m benchmarks.evaluation_memory
"""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.chat import COMMAND, environment
from tests.support.server import ModelServer

GRAPH = """
from langchain.agents import create_agent
graph = create_agent("openai:scripted")
"""


def peak_megabytes(cases, flags):
    """Of the command and its child processes together."""
    server, peak = ModelServer(), 0
    with tempfile.TemporaryDirectory() as home:
        Path(home, "my_graph.py").write_text(GRAPH)
        Path(home, "cases.csv").write_text("input,expected\n" + "".join(f"Question {n},Done\n" for n in range(cases)))
        command = [COMMAND, "eval", "cases.csv", "--junit", "report.xml", *flags]
        child = psutil.Popen(command, cwd=home, env=os.environ | environment(server, home), stdout=subprocess.DEVNULL)
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (child, *child.children(recursive=True))))
            time.sleep(0.2)
    server.close()
    assert child.returncode == 0, "a case failed"
    return peak / 1e6


if __name__ == "__main__":
    for name, flags in {"built-in agent": [], "a user's graph": ["--graph", "my_graph.py:graph"]}.items():
        few, many = (peak_megabytes(cases, flags) for cases in (100, 1000))
        print(f"{name}: {few:.0f} MB for 100 cases, {many:.0f} MB for 1,000 ({many / few:.2f} times)", flush=True)
