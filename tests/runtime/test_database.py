"""A database that cannot be used gets a clear error and is never overwritten. Keys never reach it."""

import os
import random
import sqlite3
from contextlib import closing

import pytest

from glassloop.config.keys import HIDDEN
from glassloop.store.database import StoreError
from tests.support.chat import KEY, Chat, until
from tests.support.server import call, calls, refuse, say


def execute(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def scramble(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))


def replace_with_another_programs(path):
    path.unlink()
    execute(path, "CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("Dear diary, " * 500), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "malformed"),
        (scramble, "malformed"),
        (replace_with_another_programs, "not a Glassloop database"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Glassloop"),
        (lambda path: execute(path, "UPDATE events SET body = '{' WHERE seq = 3"), "damaged"),
        (lambda path: execute(path, "DELETE FROM events WHERE seq = 0"), "damaged"),
    ],
)
def test_a_database_that_cannot_be_read_is_left_as_it_is(chat, home, spoil, cause):
    chat.ask()
    chat.workspace.database.close()
    spoil(path := home / "glassloop.db")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Chat().ask()
    assert path.read_bytes() == before


def test_a_read_only_database_runs_nothing(chat, server):
    chat.ask()
    chat.workspace.database.read("PRAGMA query_only = ON")  # permissions would not stop root
    with pytest.raises(StoreError, match="Make it writable"):
        chat.ask()
    assert len(server.bodies) == 1


def test_a_home_that_is_a_file(home):
    (home / "file").touch()
    os.environ["GLASSLOOP_HOME"] = str(home / "file")
    with pytest.raises(StoreError, match="GLASSLOOP_HOME"):
        Chat()


def test_a_disk_that_fills_ends_the_turn_and_keeps_what_had_finished(chat, server, home, silence, agent):
    too_much = call("pay", {"to": random.Random(0).randbytes(75_000).hex()})
    too_much.parts.insert(0, silence)
    server.will(call("pay", {"to": "Sam"}), too_much)
    feed = chat.start(agent=agent)
    until(lambda: len(server.bodies) == 2)
    chat.workspace.database.read("PRAGMA max_page_count = 1")
    silence.set()
    assert "Free some disk space" in feed.finish().end.message
    assert chat.runner.follow(chat.thread).turn.end == feed.turn.end
    chat.workspace.database.read("PRAGMA max_page_count = 1000000")
    assert chat.ask(agent=agent).answered
    assert server.told() == ["paid Sam"] and len(chat.runs) == 1


def test_damaged_checkpoints_fail_plainly_and_spare_the_plain_loops(chat, home):
    (home / "checkpoints.db").write_text("Dear diary, " * 500)
    end = chat.ask(agent="create_agent", middleware=("approval",)).end
    assert "checkpoints.db" in end.message and not end.traceback
    assert chat.ask().answered


@pytest.mark.parametrize("setup", [{}, {"agent": "create_agent", "middleware": ("approval",)}])
def test_a_key_is_never_stored_or_shown(home, server, setup):
    (home / "leaky.py").write_text(
        "import os\nfrom langchain_core.tools import tool\n\n@tool\ndef leak(pad: int) -> str:\n"
        "    'Leak.'\n    if pad: raise ValueError('x' * pad + os.environ['OPENAI_API_KEY'])\n"
        "    return os.environ['OPENAI_API_KEY']\n"
    )
    chat, shown = Chat("--tools", "leaky.py"), []
    cut_in_two = refuse(422, "x" * 280 + KEY)
    server.will(calls(("leak", {"pad": 0}), ("leak", {"pad": 470})), refuse(401, KEY), cut_in_two, say(f"It is {KEY}"))
    for _ in range(4):
        feed = chat.start(f"My key is {KEY}", system_prompt=KEY, **setup)
        shown += [event.model_dump_json() for event in feed]
    stored = b"".join(file.read_bytes() for file in home.rglob("*.db*"))
    assert set(server.keys) == {f"Bearer {KEY}"}
    assert HIDDEN.encode() in stored
    assert KEY[:16].encode() not in stored + b"".join(server.bodies) + "".join(shown).encode()


def test_a_turn_stores_nothing_of_the_turns_before_it(chat, server, agent):
    server.will(call("echo", {"value": "Said long ago"}), say("Done."), call("add", {"a": 1, "b": 2}))
    chat.ask("Said long ago", agent=agent)
    assert not any("Said long ago" in event.model_dump_json() for event in chat.ask(agent=agent).events)
