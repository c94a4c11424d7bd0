"""Seconds for a warm turn with one tool call, for each built-in model, in one run. Use an idle machine.

    python -m benchmarks.local_model.speed [--beside CHECKOUT]

CHECKOUT is another clone with a .venv, such as an earlier release. Its default model is timed too. The models take
turns at each question, so that a change in the machine's load affects them alike.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import mean

QUESTIONS = [
    "What is 348 * 2719?",
    "What time is it in Sydney?",
    "Find flights from Berlin to Rome on 2027-05-04.",
    "Email ana@example.org to say that the report is ready.",
]
# It uses only `glassloop.ask`, which every release has. All six tools are on offer, but none can reach the network.
ASKER = """
import importlib, sys, time, unittest.mock
import glassloop
unittest.mock.patch("ddgs.DDGS", side_effect=OSError).start()
importlib.import_module("glassloop.agent.tools.weather").fetch = unittest.mock.Mock(side_effect=OSError)
for question in sys.stdin:
    started = time.perf_counter()
    answer = glassloop.ask(question.strip(), model=sys.argv[1], agent="scratch")
    print(time.perf_counter() - started, answer.outcome, *answer.steps, flush=True)
"""


def ask(asker, question):
    print(question, file=asker.stdin, flush=True)
    seconds, *how = asker.stdout.readline().split()
    return float(seconds), " ".join(how)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--beside", metavar="CHECKOUT", type=Path)
    beside = parser.parse_args().beside
    models = {"SmolLM3": (sys.executable, "local:smollm3"), "SmolLM2": (sys.executable, "local:smollm2")}
    models |= {"beside": (beside.absolute() / ".venv/bin/python", "local")} if beside else {}

    with ExitStack() as stack:
        askers, times = {}, {name: [] for name in models}
        for name, (python, spec) in models.items():
            home = stack.enter_context(tempfile.TemporaryDirectory())
            env = os.environ | {"GLASSLOOP_HOME": home, "GLASSLOOP_DATABASE_URL": ""}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            askers[name] = stack.enter_context(
                subprocess.Popen([python, "-c", ASKER, spec], cwd=home, env=env, **pipes)
            )
            print(f"{name}: started and answered Hello in {ask(askers[name], 'Hello')[0]:.1f} s", flush=True)
        for question in QUESTIONS:
            for name, asker in askers.items():
                seconds, how = ask(asker, question)
                times[name].append(seconds)
                odd = "" if how == "answered agent tools agent" else f"  NOT ONE CALL: {how}"
                print(f"{name:8} {seconds:5.1f} s  {question}{odd}", flush=True)
    *_, (reference, its_times) = times.items()
    for name, seconds in times.items():
        print(f"{name:8} mean {mean(seconds):.1f} s, {mean(seconds) / mean(its_times):.2f} times {reference}")


if __name__ == "__main__":
    main()
