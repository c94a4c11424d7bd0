"""What holds of both databases."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue

import pytest

from glassloop.config.agent_setup import AgentSetup
from glassloop.log.events import Noted, TurnEnded, TurnStarted
from glassloop.store.conversations import UNLISTED, Conversation, Store
from glassloop.store.database import StoreError
from tests.support.chat import until

ROOT = Path(__file__).parents[2]
ODD_TEXT = "'; DROP TABLE events; -- ? %s %% \\ \0 日本語 🙂"


def turn(question="Hello"):
    return [TurnStarted(question=question, setup=AgentSetup()), TurnEnded(outcome="answered")]


def test_a_conversation_reads_back_as_written_from_another_copy(copy):
    first, second = turn(ODD_TEXT), turn("And then?")
    store = Store(copy(), "ada")
    store.begin("chat ?%s", ODD_TEXT, 0, first)
    store.begin("chat ?%s", "Not the title", 1, second[:1])
    store.append("chat ?%s", 1, 1, second[1])

    other = Store(copy(), "ada")
    assert [each.events for each in other.turns("chat ?%s")] == [first, second]
    assert other.events("chat ?%s", 1, since=1) == second[1:]
    assert other.turn_count("chat ?%s") == 2
    assert other.find("chat ?%s").title == ODD_TEXT.replace("\0 ", "")


def test_the_list_has_the_newest_first_and_leaves_out_the_unlisted(copy):
    store = Store(copy())
    for when, name in enumerate(["old", "new", f"{UNLISTED}side"], 1):
        store.create(Conversation(name, name, updated=1.7e9 + when / 1000, parent="root", parent_turn=2), [turn()])
    store.rename("old", "Renamed")

    assert store.newest(10) == [
        Conversation("new", "new", 1.7e9 + 0.002, "root", 2),
        Conversation("old", "Renamed", 1.7e9 + 0.001, "root", 2),
    ]
    assert len(store.newest(1)) == 1


def test_nothing_of_one_person_is_reached_by_another(copy):
    database = copy()
    ada, bob = Store(database, "ada"), Store(database, "bob")
    ada.begin("chat", "Ada's", 0, events := turn())
    ada.post_command("chat", 0, "hers")
    held = ada.lock("chat")

    assert (bob.newest(10), bob.find("chat"), bob.turns("chat"), bob.events("chat", 0, 0)) == ([], None, [], [])
    assert (bob.turn_count("chat"), bob.take_commands("chat", 0)) == (0, [])
    assert bob.lock("chat")
    bob.rename("chat", "Bob's")
    bob.post_command("chat", 0, "his")
    bob.delete("chat")

    assert (ada.find("chat").title, ada.last_turn("chat").events) == ("Ada's", events)
    assert ada.take_commands("chat", 0) == ["hers"]
    held()


def test_a_write_that_is_sent_twice_is_kept_once(copy):
    store, events = Store(copy()), turn()
    events.insert(1, Noted(step="", name="between"))
    for _ in range(2):
        store.begin("chat", "Title", 0, events[:1])
        store.append("chat", 0, 1, *events[1:])
    assert store.last_turn("chat").events == events


def test_an_event_is_never_replaced_and_a_refused_write_leaves_nothing(copy):
    store = Store(copy())
    store.begin("chat", "Title", 1, events := turn())
    with pytest.raises(StoreError, match="Another copy"):
        store.create(Conversation("chat", "Title"), [turn("Fits"), turn("Clashes")])
    assert [each.events for each in store.turns("chat")] == [events]


def test_a_deleted_conversation_takes_no_more_events(copy):
    store = Store(copy())
    store.begin("chat", "Title", 0, turn()[:1])
    store.delete("chat")
    with pytest.raises(StoreError):
        store.append("chat", 0, 1, Noted(step="", name="late"))
    assert store.turns("chat") == []


def test_commands_are_taken_once_in_order_and_only_by_their_turn(copy):
    sender, taker = Store(copy()), Store(copy())
    for number, command in [(0, "stale"), (1, "first"), (1, "second"), (2, "next")]:
        sender.post_command("chat", number, command)
    assert taker.take_commands("chat", 1) == ["first", "second"]
    assert taker.take_commands("chat", 1) == []
    assert taker.take_commands("chat", 2) == ["next"]


def test_a_lock_has_one_holder_among_copies_and_threads(copy):
    stores = [Store(copy()), Store(copy())] * 4
    with ThreadPoolExecutor(8) as threads:
        for _ in range(5):
            [release] = filter(None, list(threads.map(lambda store: store.lock("chat"), stores)))
            release()


def test_releasing_twice_does_not_free_the_next_holder(copy):
    store, other = Store(copy()), Store(copy())
    (first := store.lock("chat"))()
    second = store.lock("chat")
    first()
    assert not other.lock("chat")
    second()
    assert other.lock("chat")


def test_a_lock_dies_with_its_process(copy, home, monkeypatch):
    monkeypatch.setattr("glassloop.store.postgres.locks.GRACE", 0.1)
    program = """if True:
        import os, pathlib
        from glassloop.store import open_database
        database = open_database(pathlib.Path(os.environ["GLASSLOOP_HOME"]), os.getenv("GLASSLOOP_DATABASE_URL"))
        release = database.lock("key", 0)
        input("held\\n")"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, env=os.environ, **pipes) as holder:
        assert holder.stdout.readline() == b"held\n"
        database = copy()
        assert not database.lock("key", 0)
        holder.kill()
    assert database.lock("key", 10)


def test_copies_that_start_together_all_find_the_tables(copy):
    def start(number):
        database = copy()
        Store(database).begin(str(number), "Title", 0, turn())
        return database.checkpointer().get_tuple({"configurable": {"thread_id": "none"}})

    import langgraph.checkpoint.postgres  # threads that import LangGraph side by side can deadlock
    import langgraph.checkpoint.sqlite  # noqa: F401

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(start, range(6))) == [None] * 6
    assert len(Store(copy()).newest(10)) == 6


def test_a_listener_hears_of_writes_by_this_copy_and_by_another(copy):
    store, heard = Store(copy(), "ada"), SimpleQueue()
    leave = store.on_change(heard.put)
    assert heard.get(timeout=30) == ""  # it listens from here on

    Store(store.database, "bob").begin("his", "Title", 0, turn())
    store.begin("hers", "Title", 0, turn())
    assert heard.get(timeout=30) == "hers"
    Store(copy(), "ada").rename("hers", "Renamed")
    assert heard.get(timeout=30) in ("hers", "")

    leave()
    until(lambda: not store.database.changes.listening)
