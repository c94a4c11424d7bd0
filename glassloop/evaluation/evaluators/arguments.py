"""What an evaluator is given: a case and its result as LangSmith would pass them."""

from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from langchain_core.documents import Document
from langchain_core.messages import messages_from_dict
from langsmith.schemas import Example, Run

from glassloop.config.frozen import Frozen
from glassloop.log.to_json import is_message, messages_of

ARGUMENTS = ("inputs", "outputs", "reference_outputs", "run", "example")


class Call(Frozen):
    """To a tool or a retriever. `inputs` and `outputs` are as in a LangSmith run of that type."""

    type: Literal["tool", "retriever"]
    name: str
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    started: float
    ended: float
    error: str = ""


class CaseData(Frozen):
    """A case and what the agent did with it, as JSON data, so that it can go to another process."""

    question: str
    inputs: dict[str, Any]
    reference: dict[str, Any]
    other_columns: dict[str, Any]
    answer: str
    output: Any
    calls: tuple[Call, ...]  # in order
    started: float
    ended: float


class Fields(dict[str, Any]):
    """A dict with further fields that are found by name, but are not listed, printed or compared.

    An exact match needs `outputs` to have just the reference's fields, while a check of the trajectory needs
    `outputs["messages"]`. This lets both run on one case.
    """

    def __init__(self, listed: dict[str, Any], further: dict[str, Any]) -> None:
        super().__init__(listed)
        self.further = further

    def __missing__(self, name: str) -> Any:
        return self.further[name]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self.further

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401 (this is `get`)


class Outputs(Fields):
    """A field that is read by name has real messages and `Document`s. The whole stays JSON, for a judge's prompt."""

    def __getitem__(self, name: str) -> Any:
        return _with_objects(super().__getitem__(name))


def argument(name: str, case: CaseData) -> Any:
    """One of `ARGUMENTS`."""
    match name:
        case "inputs":
            return case.inputs
        case "outputs":
            return _outputs(case)
        case "reference_outputs":
            return _reference_outputs(case)
        case "example":
            example = Example(id=uuid4(), inputs=case.inputs, metadata=case.other_columns)
            return example.model_copy(update={"outputs": _reference_outputs(case)})  # validation would make it a dict
    return _run(case)


def _outputs(case: CaseData) -> Outputs:
    """It lists the same fields as the reference, if there is one. The rest is found by name."""
    fields = dict(case.output) if isinstance(case.output, dict) else {}
    if messages := messages_of(fields):
        fields["messages"] = _with_objects(messages)
    everything = {"answer": case.answer} | fields
    listed = {name: everything.get(name, case.answer) for name in case.reference} or everything
    tools = [call for call in case.calls if call.type == "tool"]
    seen = {
        "tool_calls": [{"name": call.name, "args": call.inputs, "result": call.outputs["output"]} for call in tools],
        "retrieved": [document for call in case.calls for document in call.outputs.get("documents", ())],
    }
    return Outputs(listed, seen | everything)


def _reference_outputs(case: CaseData) -> Fields:
    said = [("user", case.question), ("assistant", case.reference["answer"])] if "answer" in case.reference else []
    messages = [{"role": role, "content": text} for role, text in said]  # Trajectory evaluators require some.
    return Fields(case.reference, case.other_columns | {"messages": messages})


def _run(case: CaseData) -> Run:
    trace = uuid4()

    def run(name: str, kind: str, started: float, ended: float, **fields: Any) -> Run:
        start, end = (datetime.fromtimestamp(at, UTC) for at in (started, ended))
        return Run(name=name, run_type=kind, start_time=start, end_time=end, trace_id=trace, **fields)

    children = []
    for call in case.calls:
        fields = {"inputs": call.inputs, "outputs": _with_objects(call.outputs), "error": call.error or None}
        children.append(run(call.name, call.type, call.started, call.ended, id=uuid4(), parent_run_id=trace, **fields))
    root = run("LangGraph", "chain", case.started, case.ended, id=trace, inputs=case.inputs, child_runs=children)
    return root.model_copy(update={"outputs": _outputs(case)})


def _with_objects(value: Any) -> Any:
    match value:
        case dict() if is_message(value):
            return messages_from_dict([{"type": value["type"], "data": value}])[0]
        case {"type": "Document", "page_content": str()}:
            return Document(**value)
        case dict():
            return {name: _with_objects(item) for name, item in value.items()}
        case list():
            return [_with_objects(item) for item in value]
    return value
