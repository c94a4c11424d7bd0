"""What the project's saved tests reach, as totals that the map can draw."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from glassloop.config.errors import ExplainedError
from glassloop.log import words
from glassloop.log.summary import NodeTotals, Summary, summary_of
from glassloop.replay.export import read_file
from glassloop.replay.find_exports import exports_in
from glassloop.store.graph_totals import GraphTotals
from glassloop.web import session


def totals(wanted_graph: str) -> tuple[GraphTotals, str]:
    """Of the graph as its code is now, and a sentence that says which tests were read."""
    workspace = session.workspace()
    graph = wanted_graph if wanted_graph in workspace.graphs().names() else session.current().chosen.graph
    shape = workspace.graphs().description(graph).blueprint.shape
    found, recordings, unread = GraphTotals(workspace.project, graph, shape), 0, 0
    for path in exports_in(folder := workspace.project_folder):
        summaries = None
        with suppress(ExplainedError, OSError):
            summaries = [each for each in _summaries(path, path.stat().st_mtime_ns) if each.graph == graph]
        recordings, unread = recordings + bool(summaries), unread + (summaries is None)
        for summary in summaries or ():
            found.edges += summary.edges
            for name, node in summary.nodes.items():
                found.nodes.setdefault(name, NodeTotals()).add(node)
    about = f"{words.count(recordings, 'recording')} of {graph} in {folder.name}."
    return found, about + (
        f" {words.count(unread, 'file')} could not be read: `glassloop replay` says why." * bool(unread)
    )


@lru_cache(maxsize=2000)
def _summaries(path: Path, _changed: int) -> list[Summary]:
    return [summary_of(turn) for turn in read_file(path, session.workspace().settings.limits).turns]
