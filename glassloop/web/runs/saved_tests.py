"""What the project's saved tests reach, as totals that the map can draw."""

from functools import lru_cache
from pathlib import Path

from glassloop.config.errors import ExplainedError
from glassloop.log import captions
from glassloop.log.summary import NodeTotals, Summary, summary_of
from glassloop.replay.check_conversation import graph_of
from glassloop.replay.export import read_file
from glassloop.replay.find_exports import exports_in
from glassloop.store.graph_totals import GraphTotals
from glassloop.web import session


def totals(wanted_graph: str) -> tuple[GraphTotals, str]:
    """Of the graph as its code is now, and a sentence that says which tests were read."""
    workspace = session.workspace()
    names = tuple(workspace.graphs().names())
    graph = wanted_graph if wanted_graph in names else session.current().chosen.graph
    shape = workspace.graphs().description(graph).blueprint.shape
    found, recordings, unread = GraphTotals(workspace.project, graph, shape), 0, 0
    for path in exports_in(workspace.project_folder):
        try:
            summaries = [summary for name, summary in _turns_in(path, path.stat().st_mtime_ns, names) if name == graph]
        except (ExplainedError, OSError):
            unread += 1
            continue
        recordings += bool(summaries)
        for summary in summaries:
            found.edges += summary.edges
            for name, node in summary.nodes.items():
                found.nodes.setdefault(name, NodeTotals()).add(node)
    about = f"{captions.count(recordings, 'recording')} of {graph} in {workspace.project}"
    if unread:
        about += f". {captions.count(unread, 'file')} could not be read: glassloop replay says why."
    return found, about


@lru_cache(maxsize=2000)
def _turns_in(path: Path, _changed: int, _graphs: tuple[str, ...]) -> list[tuple[str, Summary]]:
    """Each turn of a user's graph, with the name of the graph that a replay would run it on."""
    workspace = session.workspace()
    turns = read_file(path, workspace.settings.limits).turns
    return [(graph_of(turn, workspace.graphs()), summary_of(turn)) for turn in turns if turn.setup.graph]
