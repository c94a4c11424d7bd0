"""Deletes many conversations at once, and gives their space back."""

from collections.abc import Sequence

from glassloop.store.conversations import Conversation, Store
from glassloop.store.database import batches

from .runner import Runner


def delete_all(runner: Runner, conversations: Sequence[Conversation]) -> int:
    """Those that are running are kept. Gives how many were deleted."""
    idle = [each for each in conversations if not _is_running(runner.store, each)]
    for chat in (each for each in idle if each.origin != "watched"):
        runner.delete(chat.id)  # with its checkpoints; a watched program keeps its own
    for _, ids in batches([each.id for each in idle if each.origin == "watched"]):
        runner.store.delete(*ids)
    runner.store.database.reclaim_space()
    return len(idle)


def _is_running(store: Store, conversation: Conversation) -> bool:
    """Looks again, as the user may have taken a while to agree. The lock of a killed process is free."""
    if not (now := store.find(conversation.id)) or now.outcome != "running":
        return False
    if release := store.lock(conversation.id):
        release()
    return not release
