"""One person's saved preferences. Each has a row of its own, so two tabs never overwrite each other's choices."""

import json

from .change_listener import UNKNOWN
from .conversations import CHAT_SETTINGS, Store

_SAVE = "INSERT INTO preferences VALUES (?, ?, ?) ON CONFLICT (owner, name) DO UPDATE SET value = excluded.value"


def read_preferences(store: Store) -> dict[str, str]:
    sql = "SELECT name, value FROM preferences WHERE owner = ? AND name NOT LIKE ?"
    return dict(store.database.read(sql, store.owner, f"{CHAT_SETTINGS}%"))


def write_preferences(store: Store, values: dict[str, str]) -> None:
    store.database.write(*((_SAVE, (store.owner, name, value)) for name, value in values.items()))
    store.database.announce(json.dumps([store.owner, UNKNOWN]))  # to the person's other tabs


def read_chat_settings(store: Store, chat: str) -> str:
    """The settings that one chat has of its own, or nothing. They are deleted with the chat."""
    sql = "SELECT value FROM preferences WHERE owner = ? AND name = ?"
    rows = store.database.read(sql, store.owner, CHAT_SETTINGS + store.key(chat))
    return str(rows[0][0]) if rows else ""


def write_chat_settings(store: Store, chat: str, value: str) -> None:
    write_preferences(store, {CHAT_SETTINGS + store.key(chat): value})
