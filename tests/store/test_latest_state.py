from glassloop.log import events as e
from glassloop.log.delta import diff
from glassloop.store.conversations import Conversation
from glassloop.store.latest_state import LONG


def state_after(word, turns):
    return [f'["words","{word} {number}"]' for number in range(turns)] + [f'{{"turns":{turns}}}'] * bool(turns)


def turn(chat, word, number):
    delta = diff(state_after(word, number), state_after(word, number + 1))
    return [e.TurnStarted(question=word, setup=chat.setup), e.StateChanged(delta=delta)]


def test_a_long_conversation_is_read_once_and_never_mistaken_for_a_namesake(chat, monkeypatch):
    store, parsed = chat.store, []
    monkeypatch.setattr(
        "glassloop.store.conversations.parse_event", lambda body: parsed.append(1) or e.parse_event(body)
    )
    for word in ("old", "new"):
        store.create(Conversation("long", ""), [turn(chat, word, number) for number in range(LONG + 5)])
        for count in (LONG + 5, LONG + 1, 3, LONG + 5):
            assert store.before("long", count)[0] == state_after(word, count)
        store.begin("long", word, LONG + 5, turn(chat, word, LONG + 5))
        parsed.clear()
        assert (store.before("long")[0], len(parsed)) == (state_after(word, LONG + 6), 2)
        store.delete("long")
