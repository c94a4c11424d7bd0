"""What a turn can be found by: pairs of a field and a value, such as ("node", "tools") or ("outcome", "failed")."""

import hashlib
from typing import NamedTuple

from glassloop.log.to_json import valid_text

from .conversations import Store

LONGEST_VALUE = 200  # a longer one is cut, in the store and in a filter alike
ANY = "any"  # as the value of `finding` or `mark`


class Label(NamedTuple):
    field: str
    value: str

    @property
    def short(self) -> str:
        """Stands for the label in a turn's own row, where a second condition can be checked with no look-up."""
        return hashlib.blake2b(f"{self.field}:{self.value}".encode(), digest_size=6).hexdigest()


# On each turn that counts as a run. An evaluation's cases lack it, and so do the earlier turns that a fork copied.
COUNTED = Label("counted", "yes")


def label(field: str, value: str) -> Label:
    return Label(field, storable(value))


def storable(text: str) -> str:
    return valid_text(text[:LONGEST_VALUE]).replace("\0", " ")


def edge_value(source: str, target: str) -> str:
    return f"{source} → {target}"


def values_of(store: Store, field: str, most: int = 200) -> list[str]:
    """In order. Each is one look-up in the index, where DISTINCT would read every turn."""
    sql = "SELECT min(value) FROM turn_labels WHERE owner = ? AND field = ? AND value > ?"
    values = [""]
    while len(values) <= most and (value := store.database.read(sql, store.owner, field, values[-1])[0][0]):
        values.append(value)
    return values[1:]
