"""The edges of a bare Pregel graph: from each actor to those that a channel it writes will wake."""

from collections.abc import Mapping, Sequence
from typing import Any

from langgraph.channels import Topic
from langgraph.pregel import Pregel

from glassloop.log.shape import END, START, Edge
from glassloop.record.private_api import ChannelWrite, ChannelWriteEntry


def edges_of(graph: Pregel[Any, Any, Any, Any]) -> list[Edge]:
    writes = {START: dict.fromkeys(_names(graph.input_channels), False)}
    writes |= {name: _writes(actor, graph.channels) for name, actor in graph.nodes.items()}
    edges = []
    for source, channels in writes.items():
        woken = [
            Edge(source=source, target=target, conditional=optional, label=channel)
            for channel, optional in channels.items()
            for target, actor in graph.nodes.items()
            if channel in actor.triggers
        ]
        edges += woken
        if source != START and all(edge.conditional for edge in woken):  # the run ends when nobody is woken
            outputs = [channel for channel in channels if channel in _names(graph.output_channels)]
            edges.append(Edge(source=source, target=END, conditional=bool(woken), label=", ".join(outputs)))
    return edges


def _writes(actor: Any, kinds: Mapping[str, Any]) -> dict[str, bool]:
    """Each channel that the actor writes, and whether the write may wake nobody: a skipped None, an empty list."""
    channels: dict[str, bool] = {}
    for writer in actor.writers:
        channels |= {channel: True for channel, _, _ in ChannelWrite.get_static_writes(writer) or ()}
        if isinstance(writer, ChannelWrite):
            channels |= {
                write.channel: write.skip_none or isinstance(kinds.get(write.channel), Topic)
                for write in writer.writes
                if isinstance(write, ChannelWriteEntry)
            }
    return channels


def _names(channels: str | Sequence[str]) -> Sequence[str]:
    return [channels] if isinstance(channels, str) else channels
