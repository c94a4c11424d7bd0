from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from glassloop.log.to_json import lines_of
from glassloop.record.state_lines import MANY, StateLines


class Array(list):
    def __eq__(self, other):
        raise ValueError("the truth of an array is ambiguous")


def test_remembered_lines_follow_every_change_made_in_place():
    asking = AIMessage("", tool_calls=[{"id": "c", "name": "pay", "args": {"to": ["Bo"]}}])
    result = ToolMessage("paid", tool_call_id="c", artifact=Array([1]))
    state = {"count": 1, "messages": [asking, result, ("user", "hi"), *(HumanMessage("Hi") for _ in range(MANY))]}
    lines = StateLines()
    for change in [
        lambda: None,
        lambda: asking.tool_calls[0]["args"]["to"].append("Al"),
        lambda: asking.additional_kwargs.update(note="new"),
        lambda: setattr(state["messages"][-1], "content", "Bye"),
        lambda: result.artifact.append(2),
        lambda: state["messages"].reverse(),
    ]:
        change()
        assert lines.of(state) == lines_of(state)
