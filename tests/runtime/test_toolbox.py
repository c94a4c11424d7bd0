import pytest

from glassloop.config.errors import UsageError
from glassloop.runtime.toolbox import load_tools

HEAD = """
from typing import Annotated, Optional
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
"""


def loaded(folder, arguments, encoding="utf-8"):
    file = folder / "mine.py"
    file.write_text(f"{HEAD}\n@tool\ndef f({arguments}):\n    'A tool.'\n", encoding=encoding)
    return load_tools([str(file)])


@pytest.mark.parametrize(
    "argument",
    [
        "state: Annotated[dict, InjectedState]",
        "user: Annotated[str, InjectedState('user')]",
        "store: Annotated[object, InjectedStore()]",
        "context: ToolRuntime[dict, dict]",
        "context: Optional[ToolRuntime] = None",
    ],
)
def test_a_tool_that_needs_a_graph_is_refused(tmp_path, argument):
    with pytest.raises(UsageError, match="--graph"):
        loaded(tmp_path, argument)


def test_a_tool_may_take_its_config_and_its_call_id(tmp_path):
    assert (
        loaded(tmp_path, "a: list[int], config: RunnableConfig, id: Annotated[str, InjectedToolCallId]").problems == []
    )


def test_an_ordinary_argument_named_config_is_pointed_out(tmp_path):
    assert "argument named config" in loaded(tmp_path, "config: str").problems[0]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_in_utf_16_is_told_so(tmp_path, encoding):
    with pytest.raises(UsageError, match="Save it again as UTF-8"):
        loaded(tmp_path, "", encoding)
