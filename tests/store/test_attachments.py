"""Large values are stored once, come back byte for byte, and go with their last conversation."""

import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassloop.config.agent_setup import AgentSetup
from glassloop.log.events import Noted, RequestSent, StateChanged, TurnEnded, TurnStarted
from glassloop.log.to_json import lines_of
from glassloop.store import open_database
from glassloop.store.attachments import hash_of
from glassloop.store.conversations import Conversation, Store
from glassloop.store.database import StoreError
from glassloop.store.large_values import put_back, take_out

LOOKS_LIKE_A_MARK = f"<<attachment:{'0' * 32}:1>>"
texts = st.lists(st.sampled_from(['"', "\\", "\n", "é", "\0", "abc", ";base64,", LOOKS_LIKE_A_MARK])).map("".join)
nested = st.recursive(texts, lambda inner: st.builds(json.dumps, st.lists(inner), ensure_ascii=st.booleans()))


def turn(*middle):
    return [TurnStarted(question="Go", setup=AgentSetup()), *middle, TurnEnded(outcome="answered")]


def stored_bytes(store):
    sizes = (f"SELECT coalesce(sum(length(body)), 0) FROM {table}" for table in ("events", "attachments"))
    return sum(store.database.read(sql)[0][0] for sql in sizes)


@given(st.lists(nested, max_size=3), st.integers(1, 12))
def test_what_is_taken_out_leaves_json_and_is_put_back_exactly(values, shortest):
    event, kept = json.dumps(values, ensure_ascii=False), {}

    def keep(value):
        kept[reference := hash_of(value.encode())] = value
        return reference

    json.loads(body := take_out(event, keep, shortest))
    assert put_back(body, kept.__getitem__) == event


def test_a_file_is_stored_once_for_all_events_and_conversations(copy):
    file = base64.b64encode(random.Random(1).randbytes(300_000)).decode()
    request = json.dumps({"image_url": {"url": f"data:image/png;base64,{file}"}})
    events = turn(
        Noted(step="", name="file", data={"base64": file}),
        StateChanged(delta=lines_of({"messages": [{"content": [{"base64": file}]}]})),
        RequestSent(call="call", delta=(request,)),
    )
    store = Store(copy())
    for name in ("first", "fork"):
        store.create(Conversation(name, name), [events])
    assert stored_bytes(store) < 330_000

    store.delete("first")
    assert Store(copy()).last_turn("fork").events == events
    store.delete("fork")
    assert stored_bytes(store) == 0


@pytest.mark.parametrize("as_value", ["".join, list], ids=["text", "many small values"])
def test_a_value_that_is_written_whole_each_time_it_grows_takes_linear_space(home, as_value):
    def space(steps):
        dice, store = random.Random(2), Store(open_database(home / str(steps), ""))
        parts = [dice.randbytes(250).hex() for _ in range(4 * steps)]
        events = turn(*(Noted(step="", name="so far", data=as_value(parts[: 4 * n])) for n in range(steps)))
        store.create(Conversation("chat", "Title"), [events])
        assert store.last_turn("chat").events == events
        return stored_bytes(store) / steps

    assert space(120) < 1.5 * space(30)


@pytest.mark.parametrize("body", [b"not compressed", b"(\xb5/\xfd \x01\t\x00\x00x"])
def test_a_damaged_attachment_is_reported(copy, body):
    store = Store(copy())
    store.create(Conversation("chat", "Title"), [turn(Noted(step="", name="long", data="word " * 500))])
    store.database.write(("UPDATE attachments SET body = ?", (body,)))
    with pytest.raises(StoreError, match="damaged"):
        store.turns("chat")
