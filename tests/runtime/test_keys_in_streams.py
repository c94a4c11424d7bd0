import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassloop.config import keys
from glassloop.log import wire
from glassloop.log.events import ReplyReceived, Token
from tests.support.chat import KEY, Chat, reach
from tests.support.server import say


def streamed(feed):
    tokens = []
    while feed.turn.running:
        tokens += [event for event in feed.wait(1) if isinstance(event, Token)]
    return "".join(token.text for token in tokens), "".join(token.reasoning for token in tokens)


@pytest.mark.parametrize("size", [1, 7, 100])
def test_a_key_is_hidden_in_every_token(chat, server, size):
    words = f"It is {KEY}, yes"
    pieces = [words[place : place + size] for place in range(0, len(words), size)]
    server.will(say(*({"reasoning_content": piece} for piece in pieces), *pieces))
    assert streamed(chat.start()) == ("It is [key hidden], yes",) * 2


def test_a_key_cannot_be_pieced_together_from_the_reply_as_it_came(provider):
    keys.guard(KEY)
    provider.will(say("It is ", KEY[:9], KEY[9:20], f"{KEY[20:]}, yes"))
    (chat := Chat()).ask()
    stored = [event.text for event in chat.store.last_turn("test").events if isinstance(event, ReplyReceived)][-1]
    assert KEY[9:20] not in stored
    assert wire.read_reply(wire.api_at(provider.visits[-1][0]).name, stored)["content"] == "It is [key hidden], yes"


def test_most_of_a_key_is_not_shown_by_a_stop(chat, server, silence):
    server.will(say(f"It is {KEY[:-1]}", silence))
    assert reach(chat.start(), lambda turn: turn.answer).answer == "It is "
    chat.stop()
    assert chat.store.last_turn("test").answer == "It is [key hidden]"


KEYS = ("abcdefghijkla-longer", "abcdefghijkla", "zzzzzzzzzzzzy")  # the longest first


@given(st.lists(st.sampled_from([*sorted(KEYS), "a", "abc", "z", " "])), st.data())
def test_any_split_gives_what_the_whole_would(parts, data):
    text = "".join(parts) + "."
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keys, "_keys", KEYS)
        stream = keys.StreamedText()
        shown = [stream.add(text[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        assert "".join(shown) + stream.finish() == keys.hide_keys(text)


@given(st.lists(st.sampled_from([*sorted(KEYS), "a", "z", '"', "\n", "é"])), st.data())
def test_a_reply_as_it_came_keeps_its_chunks_and_loses_its_keys(parts, data):
    text = "".join(parts)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    pieces = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    body = "\n".join(json.dumps({"id": "a", "delta": {"content": piece}}) for piece in pieces)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keys, "_keys", KEYS)
        hidden = keys.RunKeys().hide_in_chunks(body)
        joined = "".join(json.loads(line)["delta"]["content"] for line in hidden.splitlines())
        assert not any(key in joined for key in KEYS) and len(hidden.splitlines()) == len(pieces)
        assert (keys.HIDDEN in joined) if keys.hide_keys(text) != text else hidden == body
