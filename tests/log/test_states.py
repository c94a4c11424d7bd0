from hypothesis import given
from hypothesis import strategies as st

from glassloop.log.delta import added
from glassloop.log.events import StateChanged
from glassloop.log.states import States
from glassloop.log.to_json import lines_of


def whole(graph, state):
    return StateChanged(delta=lines_of(state), inside=graph and "step", graph=graph)


@given(st.lists(st.tuples(st.sampled_from(["", "a", "b"]), st.lists(st.integers(0, 5)))))
def test_the_states_of_graphs_that_run_side_by_side_read_back_as_written(changes):
    writer, reader = States([]), States([])
    for graph, items in changes:
        assert tuple(reader.read(writer.write(event := whole(graph, {"items": items})))) == event.delta


def test_a_step_in_a_subgraph_stores_only_what_it_added_to_a_list_or_a_dict():
    states = States([])
    for size in range(1, 20):
        state = {"notes": list(range(size)), "files": {f"file {n}": n for n in range(size)}}
        graph = "outer" if size % 2 else f"inner {size}"
        assert len(added(states.write(whole(graph, state)).delta)) <= 4
