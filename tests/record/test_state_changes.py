"""Each state is reported whole and true, as a difference, and what has not changed is not written out again."""

from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from glassloop.log.delta import added
from glassloop.log.states import States
from glassloop.log.to_json import lines_of
from glassloop.record import state_changes
from glassloop.record.state_changes import StateChanges


class Array(list):
    def __eq__(self, other):
        raise ValueError("the truth of an array is ambiguous")


@dataclass
class Order:
    items: list


class Reader:
    def __init__(self):
        self.events, self.latest, self._states = [], {}, States([])
        self.changes = StateChanges(self._read)

    def _read(self, event):
        self.events.append(event)
        self.latest[event.graph] = tuple(self._states.read(event))


def test_every_change_made_in_place_is_reported():
    asking = AIMessage("", tool_calls=[{"id": "c", "name": "pay", "args": {"to": ["Bo"]}}])
    result, order = ToolMessage("paid", tool_call_id="c", artifact=Array([1])), Order(["tea"])
    messages = [asking, result, ("user", "hi"), HumanMessage("Hi")]
    state, reader = {"count": 0, "messages": messages, "order": order, "files": {"a": [1]}}, Reader()
    for change in [
        lambda: None,
        lambda: asking.tool_calls[0]["args"]["to"].append("Al"),
        lambda: asking.additional_kwargs.update(note="new"),
        lambda: setattr(messages[-1], "content", "Bye"),
        lambda: result.artifact.append(2),
        lambda: messages.reverse(),
        lambda: order.items.append("jam"),
        lambda: state["files"]["a"].append(state["files"]),
        lambda: state["files"].update(b=2),
        lambda: state.update(count=False),
        lambda: messages.clear(),
    ]:
        change()
        reader.changes.report(state)
        assert reader.latest[""] == lines_of(state)


VALUES = st.one_of(st.integers(0, 3), st.lists(st.integers(0, 3)), st.dictionaries(st.sampled_from("xy"), st.none()))


@given(
    st.lists(st.tuples(st.sampled_from(["", "a", "b"]), st.dictionaries(st.sampled_from("pqr"), VALUES, min_size=1)))
)
def test_the_states_of_graphs_that_run_side_by_side_read_back_whole(reports):
    reader = Reader()
    for graph, state in reports:
        reader.changes.report(state, graph, inside=graph and "step")
        assert reader.latest[graph] == lines_of(state)


@pytest.mark.parametrize("large", ["text " * 1000, [{"row": n} for n in range(100)], [Document("text")], {"a": "text"}])
def test_a_value_that_a_step_or_a_subgraph_leaves_alone_is_neither_written_nor_sent_again(large, monkeypatch):
    reader, written = Reader(), []
    reader.changes.report({"before": 1, "large": large, "after": 1})
    monkeypatch.setattr(state_changes, "to_json", lambda value: written.append(value) or str(value))
    reader.changes.report({"before": 2, "large": large, "after": 3})
    reader.changes.report({"large": large, "own": 4}, "subgraph", inside="step")
    assert written == [2, 3, 4]
    assert [added(event.delta) for event in reader.events[1:]] == [['{"before":2}', '{"after":3}'], ['{"own":4}']]
