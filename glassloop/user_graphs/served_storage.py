"""Answers a worker's calls to its checkpointer and its store. So the worker needs no driver and no database URL."""

from glassloop.config.errors import ExplainedError
from glassloop.log.to_json import valid_text
from glassloop.store.database import Database
from glassloop.store.graph_checkpoints import GraphCheckpoints
from glassloop.store.graph_memories import GraphMemories

from .protocol import CallAnswer, CallFailed, CallReturned, StorageCall


def answer(database: Database, call: StorageCall) -> CallAnswer:
    """Never raises, as the worker waits for a reply."""
    whose = call.whose
    kept = GraphCheckpoints(database, whose) if isinstance(whose, str) else GraphMemories(database, whose)
    try:
        return CallReturned(number=call.number, result=getattr(kept, call.method)(*call.arguments))
    except Exception as error:
        reason = (
            str(error) if isinstance(error, ExplainedError) else f"The graph's data was not saved or read: {error!r}"
        )
        return CallFailed(number=call.number, problem=valid_text(reason))
