"""LangGraph's loop and its tasks, which are private to it, behind the few methods that the recorder needs."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from langgraph.constants import START, TAG_HIDDEN
from langgraph.errors import EmptyChannelError
from langgraph.pregel.debug import map_debug_task_results

from glassloop.record import private_api as private
from glassloop.record.spans import Writes


class LoopTask:
    """One run of a node, or of a `@task`."""

    def __init__(self, task: Any) -> None:
        self._task = task
        self.id: str = task.id
        self.name: str = task.name
        self.input: Any = task.input

    @property
    def is_a_step(self) -> bool:
        """A task that already has writes finished before a pause, and does not run again."""
        return not (self._task.writes or TAG_HIDDEN in self._task.config.get("tags", ()))

    @property
    def has_own_input(self) -> bool:
        """That of a `Send` or of a `@task`. Any other input is the state."""
        return bool(self._task.path[0] == private.PUSH)

    @property
    def was_called(self) -> bool:
        """By another task, as a `@task` is."""
        return self.has_own_input and self._task.path[-1] is True

    def write(self, writes: Writes) -> None:
        self._task.config["configurable"][private.CONFIG_KEY_SEND](writes)

    def heard_by(self, on_writes: Callable[[Writes], None], on_custom: Callable[[Any], None], input: Any) -> Any:
        """A copy for LangGraph to run on this input. Its two writers tell us too, and its config gains no entry."""
        settings = self._task.config["configurable"]
        runtime = settings[private.CONFIG_KEY_RUNTIME]
        if not isinstance(runtime.stream_writer, _HeardWriter):  # a subgraph may have its parent's
            runtime = runtime.override(stream_writer=_HeardWriter(runtime.stream_writer, on_custom))
        send = _HeardWriter(settings[private.CONFIG_KEY_SEND], on_writes)
        settings = settings | {private.CONFIG_KEY_RUNTIME: runtime, private.CONFIG_KEY_SEND: send}
        return dataclasses.replace(self._task, input=input, config=self._task.config | {"configurable": settings})


@dataclasses.dataclass(frozen=True)
class _HeardWriter:
    write: Callable[..., Any]
    hear: Callable[[Any], None]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        for written in (*args, *kwargs.values())[:1]:
            self.hear(written)
        return self.write(*args, **kwargs)


class _NothingToWaitFor:
    """A future that is done, for a thread and for a task."""

    def result(self) -> None:
        pass

    def __await__(self) -> Iterator[None]:
        return iter(())


class Loop:
    """Runs one graph once, a superstep at a time."""

    def __init__(self, loop: Any) -> None:
        self._loop = loop

    @property
    def store(self) -> Any:
        return self._loop.store

    @property
    def channels(self) -> Mapping[str, Any]:
        return self._loop.channels  # type: ignore[no-any-return]

    @property
    def state_keys(self) -> Sequence[str]:
        """There are none if the state is one value."""
        keys = self._loop.stream_keys
        return () if isinstance(keys, str) else keys

    @property
    def saves_only_on_exit(self) -> bool:
        return bool(self._loop.durability == "exit")

    @property
    def is_done(self) -> bool:
        return bool(self._loop.status == "done")

    @property
    def is_at_breakpoint(self) -> bool:
        """One that the graph has from `interrupt_before` or `interrupt_after`."""
        return self._loop.status in ("interrupt_before", "interrupt_after")

    @property
    def has_unfinished_tasks(self) -> bool:
        return any(not task.writes for task in self._loop.tasks.values())

    @property
    def awaits_its_input(self) -> bool:
        """A `StateGraph` writes its input to the state in a task of its own."""
        return any(task.name == START for task in self._loop.tasks.values())

    def expect_no_checkpoint(self) -> None:
        """A subgraph inherits our `durability="sync"`. With no checkpointer it would wait for a save, and crash."""
        if self._loop.checkpointer is None:
            self._loop._put_checkpoint_fut = _NothingToWaitFor()

    def tasks(self) -> list[LoopTask]:
        """Those of this superstep."""
        return [*map(LoopTask, self._loop.tasks.values())]

    def has_task(self, task: str) -> bool:
        return task in self._loop.tasks

    def read(self, keys: str | Sequence[str] | None = None) -> Any:
        """The state, or these channels. None for an entrypoint, which has no state before it returns."""
        try:
            return private.read_channels(self._loop.channels, self._loop.stream_keys if keys is None else keys)
        except EmptyChannelError:
            return None

    def read_without_input(self) -> Any:
        """Before the first superstep: what the checkpointer had."""
        given = self._loop.input_keys
        given = [given] if isinstance(given, str) else given
        if not self.state_keys:
            return None if self._loop.stream_keys in given else self.read()
        return self.read([key for key in self.state_keys if key not in given])

    def result_of(self, task: str, writes: Writes) -> Any:
        """What the task wrote to the state, by channel."""
        [reported] = map_debug_task_results((self._loop.tasks[task], writes), self._loop.stream_keys)
        return reported["result"]

    def channels_read_by(self, task: str) -> str | Sequence[str]:
        return self._loop.nodes[self._loop.tasks[task].name].channels  # type: ignore[no-any-return]

    # For edits at a breakpoint

    def replace_channel(self, name: str, channel: Any) -> None:
        """The channel gets a new version too, or a checkpointer would keep the old value."""
        loop = self._loop
        loop.channels[name], versions = channel, loop.checkpoint["channel_versions"]
        if loop.checkpointer_get_next_version:
            versions[name] = loop.checkpointer_get_next_version(max(versions.values()), None)
        self.save_whole(name)

    def save_whole(self, name: str) -> None:
        """A `DeltaChannel` is saved as the writes to it, and an edit is not one of those."""
        if type(self._loop.channels.get(name)).__name__ == "DeltaChannel":
            getattr(self._loop, "_delta_channels_forced_snapshot", set[str]()).add(name)

    def forget_answers(self, task: str) -> None:
        """A task keeps the answers to its interrupts even if it fails. Without them it asks again."""
        loop = self._loop
        loop.tasks[task].config["configurable"][private.CONFIG_KEY_SCRATCHPAD].resume.clear()
        loop.submit(loop.checkpointer_put_writes, loop.checkpoint_config, [(private.RESUME, [])], task)


def are_results(writes: Writes) -> bool:
    """Whether they are what a task returned, and not the mark of its error or its interrupt."""
    return writes[0][0] not in (private.ERROR, private.INTERRUPT)
