"""One person's saved preferences. Each has a row of its own, so two tabs never overwrite each other's choices."""

import json

from .changes import UNKNOWN
from .conversations import Store

_SAVE = "INSERT INTO preferences VALUES (?, ?, ?) ON CONFLICT (owner, name) DO UPDATE SET value = excluded.value"


def read_preferences(store: Store) -> dict[str, str]:
    return dict(store.database.read("SELECT name, value FROM preferences WHERE owner = ?", store.owner))


def write_preferences(store: Store, values: dict[str, str]) -> None:
    store.database.write(*((_SAVE, (store.owner, name, value)) for name, value in values.items()))
    store.database.announce(json.dumps([store.owner, UNKNOWN]))  # to the person's other tabs
