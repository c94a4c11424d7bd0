"""The kinds of finding that a person has muted, for each project. Chats with a built-in graph have the project ""."""

from glassloop.log.findings import Finding, findings_in
from glassloop.log.inspection import Inspection
from glassloop.log.turn import Turn

from .change_listener import UNKNOWN
from .conversations import Store


def muted_kinds(store: Store) -> dict[str, set[str]]:
    """By project."""
    muted: dict[str, set[str]] = {}
    for project, kind in store.database.read("SELECT project, kind FROM muted_findings WHERE owner = ?", store.owner):
        muted.setdefault(project, set()).add(kind)
    return muted


def muted_in(store: Store, conversation: str) -> set[str]:
    found = store.find(conversation)
    return muted_kinds(store).get(found.project if found else "", set())


def unmuted_findings(store: Store, conversation: str, turn: Turn) -> list[Finding]:
    return findings_in(Inspection(turn, *store.before(conversation, turn.number)), muted_in(store, conversation))


def set_muted(store: Store, project: str, kind: str, muted: bool) -> None:
    mute = "INSERT INTO muted_findings VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    unmute = "DELETE FROM muted_findings WHERE owner = ? AND project = ? AND kind = ?"
    store.write(UNKNOWN, (mute if muted else unmute, (store.owner, project, kind)))
