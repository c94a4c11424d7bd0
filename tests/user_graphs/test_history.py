from hypothesis import given
from hypothesis import strategies as st

from glassloop.user_graphs.broken_history import fault_in
from tests.support.server import unsound


@given(st.lists(st.sampled_from(["human", "one call", "two calls", "result 0", "result 1"]), max_size=6))
def test_a_fault_is_found_in_just_those_histories_that_a_provider_refuses(kinds):
    ours, sent, asked_at = [], [], None
    for place, kind in enumerate(kinds):
        if kind.startswith("result"):
            message = {"content": "x", "tool_call_id": f"{asked_at}-{kind[-1]}"}
            ours.append(message | {"type": "tool"})
            sent.append(message | {"role": "tool"})
        else:
            asked_at, count = place, ["human", "one call", "two calls"].index(kind)
            made = [{"id": f"{place}-{n}", "name": "f", "function": {"arguments": "{}"}} for n in range(count)]
            ours.append({"type": "ai" if made else "human", "content": "x", "tool_calls": made})
            sent.append({"role": "assistant" if made else "user", "content": "x", "tool_calls": made})
    assert bool(fault_in(ours)) == bool(unsound(sent))
