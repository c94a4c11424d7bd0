"""Lists, search, titles and deleting, in both databases."""

import random

import pytest

from glassloop.log import events as e
from glassloop.runtime.bulk_delete import delete_all
from glassloop.store.conversations import UNLISTED, Conversation, Store
from glassloop.store.listing import Filter, every, listed, projects
from glassloop.store.titles import title_for
from tests.store.test_store import ODD_TEXT, turn
from tests.support.chat import Chat


def ids(store, text="", limit=10, **filters):
    return [conversation.id for conversation in listed(store, Filter(text, **filters), limit)]


def run_of(store, name, *middle, question="Go", outcome="answered", message="", **about):
    """Written in pieces, as a running turn is."""
    number = store.turn_count(name)
    store.begin(name, question, number, turn(question)[:1], **about)
    for seq, event in enumerate([*middle, e.TurnEnded(outcome=outcome, message=message)], 1):
        store.append(name, number, seq, event)


def test_a_conversation_is_found_by_its_text_tools_nodes_and_errors(copy):
    store = Store(copy())
    mail = e.ToolStarted(call="1", step="1", name="send_email", args={"to": "sam@example.org", "copies": 1234})
    run_of(store, "mail", e.StepStarted(step="1", node="tools"), mail, question="Écris à Sam, au Café")
    reply = e.ModelReplied(call="1", message={"type": "ai", "content": "東京は晴れです. No email, no timeout."})
    run_of(store, "weather", reply)
    run_of(store, "weather", question="And tomorrow?")
    run_of(store, "broken", outcome="failed", message="The node tools failed. Timeout after 5 s")

    expected = {
        "CAFE ecris": ["mail"],
        "sam@example.org 1234": ["mail"],
        "晴れ": ["weather"],
        "東京 tomorrow": ["weather"],
        "tomorr": ["weather"],
        "email": ["weather", "mail"],
        "tool:send_email": ["mail"],
        "tools": ["broken", "mail"],
        "node:tools": ["mail"],
        "timeout": ["broken", "weather"],
        "Error:timeout": ["broken"],
        "sam tomorrow": [],
    }
    assert {text: ids(store, text) for text in expected} == expected


@pytest.mark.parametrize(
    "typed", [ODD_TEXT, '"', "a* OR -b NEAR(c) & !d | 'e':*", "tool:", "\ud800", "x" * 100_000], ids=range(6)
)
def test_whatever_is_typed_is_only_words(copy, typed):
    run_of(store := Store(copy()), "chat", question="Hello")
    assert ids(store, typed) == []


def test_a_search_has_only_the_owners_listed_conversations_and_follows_changes(copy):
    ada, bob = Store(database := copy(), "ada"), Store(database, "bob")
    for store, name, origin in [(ada, "hers", "chat"), (ada, "case", "case"), (ada, f"{UNLISTED}side", "chat")]:
        run_of(store, name, question="Tea", origin=origin)
    run_of(bob, "his", question="Tea")
    assert ids(ada, "tea") == ids(ada) == ["hers"]
    ada.rename("hers", "Breakfast")
    assert ids(ada, "breakfast tea") == ["hers"]
    ada.delete("hers")
    assert (ids(ada, "tea"), ids(bob, "tea")) == ([], ["his"])


def test_a_conversation_with_more_words_than_the_index_takes_is_still_stored(copy):
    words = [f"word{number:032}" for number in range(40_000)]
    run_of(store := Store(copy()), "long", question=" ".join(words))
    run_of(store, "long", question="Finally")
    assert ids(store, f"finally {words[0]}") == ["long"]


@pytest.mark.parametrize("text", ["", "go"])
def test_filters(copy, text):
    store = Store(copy())
    run_of(store, "chat", updated=100)
    run_of(store, "old", origin="watched", project="shop", updated=200)
    run_of(store, "failed", origin="watched", project="shop", outcome="failed", updated=300)
    run_of(store, "other", origin="watched", project="desk", updated=400)

    assert ids(store, text) == ["other", "failed", "old", "chat"]
    assert ids(store, text, limit=2) == ["other", "failed"]
    assert ids(store, text, limit=1, origins=("chat",)) == ["chat"]
    assert ids(store, text, project="shop") == ["failed", "old"]
    assert ids(store, text, outcome="failed") == ["failed"]
    assert ids(store, text, since=200, before=400) == ["failed", "old"]
    assert projects(store) == ["desk", "shop"]


def test_the_versions_of_a_chat_are_listed_once_as_the_one_used_last(copy):
    run_of(store := Store(copy()), "first", updated=100)
    store.create(Conversation("second", "Go", 200, version_of="first"), [turn()])
    assert ids(store) == ["second"]
    run_of(store, "first")
    assert ids(store) == ["first"]
    assert every(store, Filter(before=300)) == []  # or deleting by age would take the version in use
    assert [each.id for each in store.versions(store.find("second"))] == ["first", "second"]


def test_the_versions_of_a_chat_have_one_name_and_one_row_in_a_search(copy):
    run_of(store := Store(copy()), "other")
    run_of(store, "first")
    for version in ("second", "third"):
        store.create(Conversation(version, "Edited", version_of="first"), [turn()])
    assert {each.title for each in store.versions(store.find("first"))} == {"Edited"}
    store.rename("second", "Renamed")
    assert {each.title for each in store.versions(store.find("first"))} == {"Renamed"}
    assert sorted(each.chat for each in listed(store, Filter("go"), 2)) == ["first", "other"]


@pytest.mark.parametrize(
    ("question", "title"),
    [
        (
            '{"home_city": "Oslo", "days": 3, "note": "", "stops": ["Rome", "Bari"]}',
            "home city: Oslo, days: 3, stops: Rome, Bari",
        ),
        ('{"messages": [{"role": "user", "content": "Hi there"}], "n": 1}', "Hi there"),
        ('{"messages": [["user", "Hi there"]]}', "Hi there"),
        ("{not JSON}", "{not JSON}"),
        ("{}", "Untitled"),
        ("[" * 5000, "[" * 79 + "…"),
    ],
    ids=range(6),
)
def test_a_run_without_messages_gets_a_readable_title(question, title):
    assert title_for(question) == title


def test_deleting_keeps_what_runs_and_what_does_not_match(copy):
    store = (runner := Chat().runner).store
    for name in ("old", "other"):
        run_of(store, name, origin="watched", project="desk" if name == "other" else "shop")
    for name in ("killed", "running"):
        store.begin(name, "Go", 0, turn("Go")[:1], origin="watched", project="shop")
    release = store.lock("running")

    assert delete_all(runner, every(store, Filter(project="shop"))) == 2
    assert ids(Store(copy())) == ids(store, "go") == ["running", "other"]
    release()


def test_the_space_comes_back(chat, home):
    def size():
        return sum(file.stat().st_size for file in home.glob("glassloop.db*") if not file.name.endswith("-shm"))

    delete_all(chat.runner, [])
    empty = size()
    for number in range(20):
        text = random.Random(number).randbytes(50_000).hex(" ", 8)
        run_of(chat.store, str(number), question=text, origin="watched")
    assert size() > empty + 2_000_000
    delete_all(chat.runner, every(chat.store, Filter()))
    assert size() < empty + 20_000
