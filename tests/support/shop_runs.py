"""Real runs of `shop_graph`, stored as a watched service's."""

from functools import cache

from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.record.blueprint.read import blueprint_of
from glassloop.store.conversations import Conversation
from tests.support.recording import Recording
from tests.support.shop_graph import graph


@cache
def _recorded(route):
    recording = Recording()
    recording.record(e.GraphBuilt(shape=blueprint_of(graph).shape))
    return recording.run(graph, {"route": list(route)}).turn.events


def events_of(route, at=None, question="Help", **labels):
    """With `at`, the run is moved to that time."""
    start, *rest = _recorded(tuple(route))
    start = start.model_copy(update={"question": question, "setup": AgentSetup(graph="shop")})
    events = [start, e.RunLabelled(at=start.at, **labels), *rest]
    return events if at is None else [each.model_copy(update={"at": each.at - start.at + at}) for each in events]


def add_run(store, name, route, project="shop", **how):
    events = events_of(route, **how)
    store.create(Conversation(name, events[0].question, origin="watched", project=project), [events])
    return events
