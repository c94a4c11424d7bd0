"""A graph that a node started in the background may outlive the run. The turn's record waits for it, for a while."""

from collections.abc import Mapping

from glassloop.log import events as e

LONGEST_WAIT = 60  # seconds


def given_up(graphs: Mapping[str, str]) -> list[e.Event]:
    """The events that close the record of these graphs, whose names are given by their ids."""
    events: list[e.Event] = []
    for graph, name in graphs.items():
        text = f"The graph {name} was still running when this turn's record was closed. The rest of it is not recorded."
        events += [e.GraphFinished(graph=graph, status="stopped"), e.Notice(text=text)]
    return events
