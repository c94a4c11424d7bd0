"""How often a local model calls the right tools, among tools that it has never seen.

    python -m benchmarks.local_model.scores FOLDER [--model local:smollm2]

FOLDER is berkeley-function-call-leaderboard/bfcl_eval/data in a clone of github.com/ShishirPatil/gorilla. Its cases
were written and labelled by the authors of the Berkeley Function Calling Leaderboard. Those in chains.csv are
model-labelled. Both runs appear on the Evaluations page.
"""

import argparse
import json
import os
import random
import re
from collections import Counter
from itertools import permutations
from pathlib import Path

from platformdirs import user_cache_path

import glassloop
from glassloop.models import local

HERE = Path(__file__).parent
DRAWN = {"simple_python": 8, "multiple": 5, "parallel": 5, "irrelevance": 6}
JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array", "any": "string"}


def draw(folder):
    """The same cases every time, in LangSmith's form."""
    for kind, count in DRAWN.items():
        name = f"BFCL_v4_{kind}.json"
        answers = {} if kind == "irrelevance" else {a["id"]: a for a in lines_of(folder / "possible_answer" / name)}
        for case in random.Random(0).sample(lines_of(folder / name), count):
            tools = [as_tool(function) for function in case["function"]]
            calls = answers[case["id"]]["ground_truth"] if answers else []
            inputs = {"question": case["question"][0][-1]["content"], "tools": tools}
            yield {"kind": kind, "inputs": inputs, "outputs": {"calls": calls}}


def lines_of(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def as_tool(function):
    """The leaderboard names types as Python does, and has dots in names. Providers take neither."""
    text = re.sub(r'"type": "(\w+)"', lambda m: f'"type": "{JSON_TYPES.get(m[1], m[1])}"', json.dumps(function))
    return {"type": "function", "function": json.loads(text) | {"name": function["name"].replace(".", "_")}}


def right_calls(outputs, reference_outputs):
    """The expected calls in any order and no others, each argument with one of its accepted values."""
    made, expected = outputs["calls"], reference_outputs["calls"]
    right = len(made) == len(expected) and any(all(map(is_call, order, expected)) for order in permutations(made))
    return {"score": right and '"arguments"' not in outputs["text"], "comment": f"Expected {json.dumps(expected)}"}


def is_call(call, expected):
    [(name, arguments)] = expected.items()
    return call["name"] == name.replace(".", "_") and is_value(call["args"], arguments)


def is_value(value, accepted):
    """In an object, each field lists its accepted values, and "" among them means that it may be left out."""
    if isinstance(accepted, dict):
        return (
            isinstance(value, dict)
            and value.keys() <= accepted.keys()
            and all(any(is_value(value.get(name, ""), one) for one in some) for name, some in accepted.items())
        )
    if isinstance(accepted, list):
        return isinstance(value, list) and len(value) == len(accepted) and all(map(is_value, value, accepted))
    if isinstance(accepted, str) and isinstance(value, str):  # as the leaderboard does, ignore case and punctuation
        return re.sub(r"[ ,./_*^-]", "", value).lower() == re.sub(r"[ ,./_*^-]", "", accepted).lower()
    return value == accepted


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default=local.DEFAULT.spec)
    flags = parser.parse_args()

    cases = list(draw(flags.folder))
    file = user_cache_path("glassloop", appauthor=False, ensure_exists=True) / "leaderboard.jsonl"
    file.write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")
    model = local.find(flags.model)
    local.prepare(model, lambda progress: print(progress.stage, f"{progress.done / 1e9:.1f} GB", end="\r"))
    endpoint = local.serve(model)
    os.environ.update(BENCHMARK_URL=endpoint.url, BENCHMARK_KEY=endpoint.key, GLASSLOOP_MAX_MODEL_CALLS="4")

    single = glassloop.evaluate(file, graph=f"{HERE / 'first_reply.py'}:graph", evaluators=[right_calls], concurrency=1)
    right = Counter(case["kind"] for case, result in zip(cases, single.results, strict=True) if result.passed)
    for kind, count in DRAWN.items():
        print(f"{kind}: {right[kind]} of {count}", flush=True)
    tools = [str(HERE / "chain_tools.py")]
    chains = glassloop.evaluate(HERE / "chains.csv", model=flags.model, tools=tools, concurrency=1)
    print(f"chains: {chains.run.passed} of {chains.run.cases}")
    print(f"{model.path.name}: {single.run.passed + chains.run.passed} of {single.run.cases + chains.run.cases}")


if __name__ == "__main__":
    main()
