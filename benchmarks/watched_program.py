"""The program that `benchmarks.watch` measures. It reads one job to a line, and prints how long each took."""

import json
import os
import secrets
import sys
import time
from itertools import pairwise
from statistics import median
from typing import TypedDict

from langgraph.graph import START, StateGraph
from shop import asking, graph

TOKENS_IN_A_RUN = 50
STEPS = 11
LARGE = {"documents": (2_000, 10_000), "rows": (100_000, 180)}  # 20 MB: how many items, and the length of each's text

step_starts = []


class State(TypedDict, total=False):
    items: list[dict]
    count: int


def count(state):
    step_starts.append((time.perf_counter(), time.process_time()))
    return {"count": state.get("count", 0) + 1}


def chain(steps):
    nodes = [(f"step_{number}", count) for number in range(steps)]
    return StateGraph(State).add_sequence(nodes).add_edge(START, "step_0").compile()


def timed(work):
    wall, processor = time.perf_counter(), time.process_time()
    work()
    if tracer_provider:  # it exports on a thread, which takes the processor and not the caller's time
        seconds = time.perf_counter() - wall
        tracer_provider.force_flush()
        return seconds, time.process_time() - processor
    return time.perf_counter() - wall, time.process_time() - processor


def with_tokens(number):
    return {"configurable": {f"service_{each}_access_token": secrets.token_hex(20) for each in range(number)}}


def turns(number):
    return timed(lambda: [graph.invoke(asking(f"item {each}"), with_tokens(1)) for each in range(number)])


def see_tokens(number):
    small = chain(1)
    runs = range(number // TOKENS_IN_A_RUN)
    return timed(lambda: [small.invoke({"count": 0}, with_tokens(TOKENS_IN_A_RUN)) for _ in runs])


def large_state(shape):
    number, length = LARGE[shape]
    items = [{"id": each, "text": (f"Item {each} is a fine tea. " * length)[:length]} for each in range(number)]
    long = chain(STEPS)
    step_starts.clear()
    return timed(lambda: long.invoke({"items": items}))


def median_step():
    """Of the last `large_state`."""
    return [median(end - start for start, end in pairwise(clock)) for clock in zip(*step_starts, strict=True)]


def start_tracing(address):
    from openinference.instrumentation.langchain import LangChainInstrumentor
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(address)))
    LangChainInstrumentor().instrument(tracer_provider=provider)
    return provider


tracer_provider = start_tracing(os.environ["TRACES"]) if "TRACES" in os.environ else None
for line in sys.stdin:
    job, *arguments = json.loads(line)
    print(json.dumps([*globals()[job](*arguments), os.environ.get("GLASSLOOP_SPOOL")]), flush=True)
