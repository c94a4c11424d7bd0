"""What holds of deltas, plain values and repaired histories, whatever goes in."""

import json

from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessageChunk, convert_to_openai_messages, messages_from_dict

from glassloop.agent.tools import UNPARSED
from glassloop.config.agent_setup import AgentSetup
from glassloop.log import events as e
from glassloop.log.delta import added, diff, patch, pieces_of
from glassloop.log.repair_history import close_calls, message
from glassloop.log.to_json import jsonable, lines_of, state_of
from glassloop.log.turn import Turn
from glassloop.models.join_chunks import assemble
from glassloop.models.prepare_history import acceptable, size_of, trim
from tests.support.server import unsound

TURN = Turn(0, [e.TurnStarted(question="Why?", setup=AgentSetup())])

lines = st.lists(st.sampled_from("abcde"))
words = st.text('ab{}[]",: \\\né😀', max_size=8)
leaves = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | words
values = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=8)
objects = st.dictionaries(words, values, max_size=3)


@st.composite
def histories(draw):
    """Calls without results, results without calls, empty replies and questions in a row."""
    history, ids = [message("human", "First")], ["none"]
    for kind in draw(st.lists(st.sampled_from(["human", "ai", "calls", "tool", "tool"]), max_size=14)):
        if kind == "calls":
            ids += (new := [f"c{len(ids) + n}" for n in range(draw(st.integers(1, 3)))])
            history.append(message("ai", "") | {"tool_calls": [{"id": i, "name": "add", "args": {}} for i in new]})
        elif kind == "tool":
            history.append(message("tool", "result", tool_call_id=draw(st.sampled_from(ids[-3:]))))
        else:
            history.append(message(kind, "Why?" if kind == "human" else draw(st.sampled_from(["", " ", "Because."]))))
    return history


def restored(history):
    return messages_from_dict([{"type": each["type"], "data": each} for each in history])


def streamed(name, pieces):
    parts = [{"name": None if n else name, "args": piece, "id": None, "index": 0} for n, piece in enumerate(pieces)]
    [call] = assemble([AIMessageChunk(content="", tool_call_chunks=[part]) for part in parts], set())[0].tool_calls
    return call["args"]


@given(lines, lines)
def test_a_delta_rebuilds_the_new_list(old, new):
    assert patch(old, diff(old, new)) == new


@given(lines, lines)
def test_a_delta_holds_only_what_was_appended(old, more):
    delta = diff(old, old + more)
    assert added(delta) == more and len(delta) <= len(more) + 1


@given(values)
def test_the_pieces_of_a_request_are_its_bytes(value):
    assert "".join(pieces_of(body := json.dumps(value))) == body


@given(objects)
def test_a_state_survives_as_lines(state):
    assert state_of(lines_of(state)) == state


@given(values | st.binary() | st.just("\ud83d") | st.sets(st.integers()), st.integers(0, 400))
def test_any_value_gives_an_event_that_can_be_read_back(value, depth):
    for _ in range(depth):
        value = [value]
    event = e.Noted(step="", name="", data=jsonable(value))
    assert e.parse_event(event.model_dump_json()) == event


@given(histories())
def test_closing_calls_loses_no_message_and_is_done_in_one_pass(history):
    closed = close_calls(history, TURN)
    assert [m for m in closed if m["type"] != "tool"] == [m for m in history if m["type"] != "tool"]
    assert close_calls(closed, TURN) == closed


@given(histories(), st.integers(0, 200))
def test_any_history_gives_a_sound_request_at_any_budget(history, budget):
    messages = restored([*close_calls(history, TURN), message("human", "Last")])
    kept, dropped = trim(messages, budget)
    assert kept == messages[-len(kept) :] and kept[0].type == "human"
    assert size_of(kept) <= budget or len(kept) == 1
    assert dropped == sum(m.type == "human" for m in messages[: -len(kept)])
    assert unsound(convert_to_openai_messages(acceptable(kept, "openai"))) == ""


@given(objects, st.integers(1, 9), st.data())
def test_arguments_are_whole_in_any_chunks_and_broken_at_any_cut(args, size, data):
    text = json.dumps(args)
    assert streamed("add", [text[at : at + size] for at in range(0, len(text), size)]) == args
    cut = text[: data.draw(st.integers(0, len(text) - 1))]
    assert streamed("add", [cut]) == {UNPARSED: cut}
