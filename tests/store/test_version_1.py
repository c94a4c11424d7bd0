"""A store from the first release still opens."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.chat import Chat


def test_its_conversations_read_as_they_did_and_go_on(home, server):
    with closing(sqlite3.connect(home / "glassloop.db")) as database:
        database.executescript(Path(__file__).with_name("version_1.sql").read_text(encoding="utf-8"))
    chat = Chat(thread="first")

    assert [(turn.question, turn.answer, turn.end.outcome) for turn in chat.store.turns("first")] == [
        ("What is 6 * 7?", "It is 42.", "answered"),
        ("Tell a story.", "Once upon", "stopped"),
        ("Mail it to Sam.", "Sent.", "answered"),
    ]
    assert [each.title for each in Chat(owner="ada@example.edu").store.newest(10)] == ["Hello"]
    assert chat.ask().answered
    assert server.told()[0] == "42"
