"""What we need of each private name. If a LangGraph release fails one of these, mend record/private_api.py."""

import ast
import inspect
from pathlib import Path
from typing import Annotated

import pytest
from langchain_core.language_models import BaseChatModel, GenericFakeChatModel
from langchain_core.messages import HumanMessage
from langchain_core.tools import StructuredTool
from langchain_core.tracers.context import collect_runs
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, InjectedStore
from langgraph.store.base import BaseStore
from pydantic import ValidationError, create_model

from glassloop.record import private_api

PACKAGE = Path(private_api.__file__).parents[1]


def greet(state):
    return {}


def graph_of(node):
    return StateGraph(MessagesState).add_node("only", node).add_edge(START, "only").compile()


def test_a_node_wraps_its_function_in_a_runnable_callable():
    wrapper = graph_of(greet).nodes["only"].bound
    assert type(wrapper) is private_api.RunnableCallable
    assert wrapper.func is greet


def test_a_runnable_sequence_lists_its_steps():
    step = private_api.RunnableCallable(greet)
    assert private_api.RunnableSeq(step, step).steps == [step, step]


def test_a_task_keeps_its_function():
    assert isinstance(task(greet), private_api.TaskFunction)
    assert task(greet).func is greet


def test_only_an_entrypoint_has_the_channel_previous():
    assert "__previous__" in entrypoint()(greet).channels
    assert "__previous__" not in graph_of(greet).channels


def test_a_graph_that_a_node_calls_is_found():
    inner = graph_of(greet)

    def call(state):
        return inner.invoke(state)

    assert private_api.find_subgraph_pregel(private_api.RunnableCallable(call)) is inner


def test_a_writer_lists_the_channels_that_it_writes():
    writers = graph_of(greet).nodes[START].writers
    assert all(isinstance(writer, private_api.ChannelWrite) for writer in writers)
    entries = [write for writer in writers for write in writer.writes if type(write) is private_api.ChannelWriteEntry]
    assert [(entry.channel, entry.skip_none) for entry in entries] == [("branch:to:only", False)]
    assert "messages" not in dict.fromkeys(private_api.ChannelWrite.get_static_writes(writers[-1]) or ())


def test_a_tool_checks_its_arguments_without_running():
    add = StructuredTool.from_function(
        lambda a: pytest.fail("it ran"), name="add", description="Adds.", args_schema=create_model("A", a=int)
    )
    private_api.check_arguments(add, {"a": 1}, "call")
    with pytest.raises(ValidationError):
        private_api.check_arguments(add, {"a": "one"}, "call")


def test_a_tool_tells_the_models_arguments_from_those_that_its_node_adds():
    def pay(euros: int, state: Annotated[dict, InjectedState], store: Annotated[BaseStore, InjectedStore]) -> None:
        """Pays."""

    given = {"euros": 5, "state": {}, "store": None}
    assert private_api.without_injected_args(StructuredTool.from_function(pay), given) == {"euros": 5}


def test_a_chat_model_generates_through_two_methods_that_are_given_its_run():
    for name in (private_api.GENERATE, private_api.AGENERATE):
        assert "run_manager" in inspect.signature(getattr(BaseChatModel, name)).parameters


def test_a_chat_model_streams_its_chunks_without_reporting_a_call():
    model = GenericFakeChatModel(messages=iter(["Hello there"]))
    with collect_runs() as heard:
        chunks = list(private_api.stream_unreported(model, [HumanMessage("Hi")], stop=None))
    assert [chunk.text for chunk in chunks] == ["Hello", " ", "there"]
    assert not heard.traced_runs


def private_imports(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.split(".")[0] != "glassloop":
            for alias in node.names:
                parts = [*node.module.split("."), alias.name]
                if any(part.startswith("_") and not part.endswith("__") for part in parts):
                    yield ".".join(parts)


def test_no_other_module_imports_a_private_name():
    files = [file for folder in (PACKAGE, PACKAGE / "agent") for file in folder.rglob("*.py")]
    found = {file.name for file in files if any(private_imports(file))}
    assert found == {"private_api.py"}
