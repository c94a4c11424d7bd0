"""How the store grows over one long conversation, against a scripted model: python -m benchmarks.storage

Each turn is a question, a calculator call and an answer. The turns take the five implementations in rotation, with
the built-in tools. Flags of `glassloop ask`, such as --context-tokens 4000, are passed on.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from glassloop.agent.tools import BUILT_IN
from tests.support.chat import IMPLEMENTATIONS, Chat, environment
from tests.support.server import ModelServer, call, say

SHORT, LONG = 60, 600
MOST_MEGABYTES, MOST_GROWTH = 15, 12


def converse(server, home, numbers):
    """Gives the megabytes on disk after these turns."""
    chat = Chat(*sys.argv[1:], *(part for name in BUILT_IN for part in ("--tools", name)))
    for number in numbers:
        question, agent = f"What is {number} times 7?", IMPLEMENTATIONS[number % len(IMPLEMENTATIONS)]
        server.will(call("calculator", {"expression": f"{number} * 7"}, f"call_{number}"), say(f"It is {number * 7}."))
        started = time.perf_counter()
        assert chat.ask(question, agent=agent).answered and server.told()[-1] == str(number * 7)
        seconds = time.perf_counter() - started
        server.bodies.clear()
    chat.workspace.database.close()  # which folds SQLite's write-ahead log into the file
    megabytes = sum(file.stat().st_size for file in home.rglob("*") if file.is_file()) / 1e6
    print(f"{numbers.stop} turns: {megabytes:.2f} MB; the last took {seconds:.2f} s", flush=True)
    return megabytes


def main():
    server = ModelServer()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(environment(server, folder), GLASSLOOP_DATABASE_URL="")
        os.chdir(folder)  # away from any .env
        short = converse(server, Path(folder), range(SHORT))
        long = converse(server, Path(folder), range(SHORT, LONG))
    print(f"Growth: {long / short:.1f} times. The targets are {MOST_MEGABYTES} MB and {MOST_GROWTH} times.")
    return long > MOST_MEGABYTES or long / short > MOST_GROWTH


if __name__ == "__main__":
    sys.exit(main())
