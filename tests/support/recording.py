"""Runs a graph in this process under the recorder, and folds what it recorded."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pytest
from langgraph.graph import START, MessagesState, StateGraph

from glassloop.config.agent_setup import AgentSetup
from glassloop.config.limits import Limits
from glassloop.log import events as e
from glassloop.log.tree import rows
from glassloop.log.turn import Turn
from glassloop.record.hooks import record_every_run
from glassloop.record.recorder import Recorder
from glassloop.record.run_context import RunContext

HELLO = {"messages": [("user", "Hello")]}


def run_async(coroutine):
    """On another thread, since Playwright leaves an event loop running on this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(copy_context().run, asyncio.run, coroutine).result()


class Recording:
    def __init__(self, tape=None):
        self.tape, self.output, self._lock = tape, None, threading.Lock()
        self.turn = Turn(0, [e.TurnStarted(question="Hello", setup=AgentSetup(model="openai:any"))])

    def record(self, event):
        with self._lock:
            self.turn.apply(e.parse_event(event.model_dump_json()))

    def recorder(self, **options):
        return Recorder(RunContext(self.record, Limits(max_model_calls=1000), self.tape), **options)

    def run(self, graph, given=HELLO, config=None, asynchronous=False):
        if self.turn.pause:
            self.record(e.TurnResumed(answers={}))
        recorder = self.recorder()
        try:
            with recorder.recording():
                self.output = run_async(graph.ainvoke(given, config)) if asynchronous else graph.invoke(given, config)
        except Exception as error:
            self.record(recorder.failure(error))
        else:
            self.record(recorder.ending(chats=True))
        return self

    def events(self, kind):
        return [event for event in self.turn.events if isinstance(event, kind)]

    def outline(self):
        return ["  " * row.depth + row.name for row in rows(self.turn)]


@pytest.fixture
def every_run():
    """As under `watch`: each graph that starts gets a `Recording` of its own, in this list."""
    recordings = []

    def begin(graph, given, config, context):
        recordings.append(Recording())
        recorder = recordings[-1].recorder()
        recorder.is_watching = True
        return recorder.root

    record_every_run(begin)
    yield recordings
    record_every_run(None)


def recorded(graph, given=HELLO, tape=None, **options):
    recording = Recording(tape).run(graph, given, **options)
    assert recording.turn.answered, recording.turn.end and recording.turn.end.traceback
    return recording


def graph_of(node, state=MessagesState, **options):
    return StateGraph(state).add_node("only", node).add_edge(START, "only").compile(**options)
