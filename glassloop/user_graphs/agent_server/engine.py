"""The engine for an Agent Server. Each conversation has a thread there, whose id is kept in a file here."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from langgraph_sdk.errors import NotFoundError

from glassloop.config.errors import ExplainedError, UsageError
from glassloop.config.keys import hide_keys
from glassloop.config.limits import Limits
from glassloop.log.shape import Blueprint
from glassloop.log.to_json import to_json
from glassloop.runtime.engine import Abilities, Emit, Job
from glassloop.store.conversations import LOCAL_OWNER
from glassloop.user_graphs import thread_files
from glassloop.user_graphs.engine import SHARED_STORE, Moment, UserGraphEngine, begins
from glassloop.user_graphs.protocol import MOST_MEMORIES, REDUCED, Description, Memory

from .client import AgentServer
from .driver import TURN, RemoteDriver
from .shape import shape_of

PAGE = 100


class RemoteEngine(UserGraphEngine):
    can = Abilities(edit=False, fork_inside=False, take_inputs=True)

    def __init__(self, url: str, home: Path, limits: Limits) -> None:
        self.server, self.home, self.limits = AgentServer(url, limits.timeout), home, limits
        self.client = self.server.client
        self._names: list[str] = []
        self._described: dict[str, Description] = {}

    def names(self) -> list[str]:
        if not self._names:
            with self.server.explained(UsageError), suppress(ValueError, TypeError, KeyError):
                found = self.client.assistants.search(limit=1000, sort_by="created_at", sort_order="asc")
                self._names = list(dict.fromkeys(assistant["graph_id"] for assistant in found))
        if not self._names:
            raise UsageError(f"{self.server.name} offers no graphs. Check that it is an Agent Server's URL.")
        return self._names

    def description(self, graph: str) -> Description:
        return self._described.get(graph) or self._fetch(graph)

    def driver(self, job: Job, emit: Emit) -> RemoteDriver:
        description = self._fetch(job.setup.graph)  # the server may have reloaded
        with self.server.explained():
            known = "" if begins(job) else self._thread(job.key)
            if job.answers is not None and not known:
                raise ExplainedError("The server no longer has the thread that paused. Ask again.")
            thread = known or self._remember(job.key, self.client.threads.create()["thread_id"])
        return RemoteDriver(self.server, description, job, thread, not known, self.limits, emit)

    def copy_thread(self, key: str, new_key: str, until: Moment) -> None:
        if until.step and until.turn.steps[until.step].parent:
            raise UsageError("On an Agent Server, a fork cannot start inside a subgraph. Choose the subgraph's step.")
        with self.server.explained(UsageError):
            thread = self._thread(key)
            state = next((s for s in self._history(thread) if _is_at(s, until)), None) if thread else None
            if not state:
                if until.step:
                    raise UsageError("The server no longer has this step's checkpoint. Fork from the turn's start.")
                return
            copy = self._remember(new_key, self.client.http.post(f"/threads/{thread}/copy", json=None)["thread_id"])
            checkpoint = state["checkpoint"]["checkpoint_id"]
            self.client.threads.update_state(copy, None, as_node="__copy__", checkpoint_id=checkpoint)

    def delete_thread(self, key: str) -> None:
        with (
            suppress(ExplainedError),
            self.server.explained(),
        ):  # a server that is down must not keep a conversation alive
            if thread := self._thread(key):
                self.client.threads.delete(thread)
        thread_files.delete(self.home, key)

    def memories(self, graph: str, owner: str) -> list[Memory]:
        if owner != LOCAL_OWNER:
            raise ExplainedError(SHARED_STORE)
        with self.server.explained():
            items = self.client.store.search_items([], limit=MOST_MEMORIES)["items"]
        return [Memory.model_validate_json(hide_keys(to_json(item))) for item in items]

    def _fetch(self, graph: str) -> Description:
        self.check_name(graph)
        with self.server.explained(UsageError):
            assistant = self.client.assistants.search(graph_id=graph, limit=1, sort_by="created_at", sort_order="asc")
            if not assistant:
                raise UsageError(f"{self.server.name} no longer has the graph {graph!r}. Restart Glassloop.")
            drawing = self.client.assistants.get_graph(assistant[0]["assistant_id"], xray=True)
            schemas = self.client.assistants.get_schemas(assistant[0]["assistant_id"])
        # A server has no schema for a state that Pydantic refuses, and that is usually a chat's.
        given = schemas.get("input_schema") or schemas.get("state_schema") or {"properties": {"messages": {}}}
        for field in given.get("properties", {}).values():
            if field.get("type") == "array":  # it does not say which channels have a reducer, and most lists do
                field[REDUCED] = True
        description = Description(
            blueprint=Blueprint(shape=shape_of(drawing), sources={}),
            input=given,
            channels={"": tuple((schemas.get("state_schema") or {}).get("properties", ()))},
            context=schemas.get("context_schema") or schemas.get("config_schema") or {},
        )
        self._described[graph] = Description.model_validate_json(hide_keys(description.model_dump_json()))
        return self._described[graph]

    def _note(self, key: str) -> Path:
        return thread_files.file_of(self.home, key)

    def _thread(self, key: str) -> str:
        with suppress(FileNotFoundError, NotFoundError):
            return self.client.threads.get(self._note(key).read_text())["thread_id"]
        return ""

    def _remember(self, key: str, thread: str) -> str:
        self._note(key).parent.mkdir(parents=True, exist_ok=True)
        self._note(key).write_text(thread)
        return thread

    def _history(self, thread: str) -> Iterator[Any]:
        """The newest first."""
        before: Any = None
        while page := self.client.threads.get_history(thread, limit=PAGE, before=before):
            yield from page
            oldest = page[-1]["checkpoint"]
            before = {**oldest, "configurable": oldest}  # the API asks for a checkpoint, but reads a config


def _is_at(state: Any, moment: Moment) -> bool:
    if moment.step:
        return any(task["id"] == moment.step for task in state["tasks"])
    return bool(state["metadata"].get(TURN, moment.turn.number) < moment.turn.number)
