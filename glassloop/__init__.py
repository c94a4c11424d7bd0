"""Chat with a LangGraph agent and watch its graph run. What this module exports is public, and the rest is internal."""

import importlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .answer import Answer

# The functions below import the rest late, since a graph's own process imports this package without our dependencies.
if TYPE_CHECKING:
    from .evaluation.baseline import ComparedEvaluation
    from .watching.in_process import Watching

__all__ = ["Answer", "GlassloopError", "ask", "evaluate", "replay", "watch"]

# In a clone, `agent` here is a link to the folder beside this one. Git on Windows makes it a plain file.
if not Path(__file__).with_name("agent").is_dir():
    __path__.append(str(Path(__file__).parent.parent))


class GlassloopError(Exception):
    """Nothing was run: a setting or the message is wrong, the conversation is busy, or the store cannot be used."""


def ask(
    message: str | Mapping[str, Any],
    *,
    thread: str | None = None,
    agent: str | None = None,
    model: str | None = None,
    tools: Sequence[str] = (),
    middleware: Sequence[str] = (),
    graph: str | Path | None = None,
    context: Mapping[str, Any] | None = None,
    attach: Sequence[str | Path] | str | Path = (),
) -> Answer:
    """Runs one turn, as `glassloop ask` does. What is not given comes from the environment and `.env`.

    `graph` is what `--graph` takes. The message may then be a dict, which is the graph's input.
    `attach` names images, PDFs or text files to send with the message.
    """
    from . import api

    with _as_public_error():
        workspace = api.workspace_for(agent, model, tools, middleware, graph, context)
        return api.ask(workspace, message, thread, attach)


def evaluate(
    cases: str | Path,
    *,
    evaluators: Sequence[str | Callable[..., Any]] = (),
    agent: str | None = None,
    model: str | None = None,
    tools: Sequence[str] = (),
    middleware: Sequence[str] = (),
    graph: str | Path | None = None,
    context: Mapping[str, Any] | None = None,
    concurrency: int = 4,
    repeat: int = 1,
    threshold: float = 0.5,
    junit: str | Path | None = None,
    csv: str | Path | None = None,
    name: str = "",
    baseline: str = "",
    store: str = "copy",
    lower_is_better: str | Sequence[str] = (),
    judge_model: str = "",
    min_pass_rate: float = 1,
) -> "ComparedEvaluation":
    """Runs a file of cases, as `glassloop eval` does. The result is true if enough cases passed.

    An evaluator is a function with LangSmith's signature, or "FILE.py:NAME".
    """
    from . import api
    from .evaluation.job import EvaluationJob
    from .evaluation.options import RunOptions

    with _as_public_error():
        workspace = api.workspace_for(agent, model, tools, middleware, graph, context)
        options = RunOptions(
            concurrency=concurrency,
            repeat=repeat,
            threshold=threshold,
            lower_is_better=(lower_is_better,) if isinstance(lower_is_better, str) else tuple(lower_is_better),
            judge_model=judge_model,
            store=store,
            min_pass_rate=min_pass_rate,
        )
        job = EvaluationJob(
            Path(cases),
            workspace,
            options,
            evaluators=evaluators,
            name=name,
            baseline=baseline,
            junit=Path(junit) if junit else None,
            csv=Path(csv) if csv else None,
        )
        return job.finish()


def watch(*, project: str | None = None, owner: str | None = None, no_http: bool = False) -> "Watching":
    """Records every graph run of this process from now on, as `glassloop watch` does. It is also a context manager."""
    from .watching.in_process import Watching

    with _as_public_error():
        return Watching(project, owner, no_http)


# The subpackage `replay` and the function below share a name. A later first import of it would replace the function.
importlib.import_module(".replay", __name__)


def replay(
    *files: str | Path,
    graph: str | Path | None = None,
    graph_name: str | None = None,
    context: Mapping[str, Any] | None = None,
    python: str | Path | None = None,
    tools: Sequence[str] = (),
    mcp: str | Path | None = None,
    ignore: str | Sequence[str] = (),
    strict: bool = False,
    allow_network: bool = False,
    update: bool = False,
    run_tools: str | Sequence[str] = (),
) -> str:
    """Runs exports against today's code, as `glassloop replay` does, and gives the report.

    A difference raises `AssertionError` with the report, so that a test needs nothing but this call.
    Only the tools in `run_tools`, or "all", run their own code. Any other whose source has changed gives a warning.
    """
    from . import api

    __tracebackhide__ = True  # pytest then points at the test
    with _as_public_error():
        flags = api.flags_for(graph, context, tools, graph_name=graph_name, python=python, mcp=mcp)
        replayed = api.replay(files, flags, ignore, strict, allow_network, update, run_tools)
    if not replayed.passed:
        raise AssertionError(replayed.report)
    for warning in replayed.warnings:
        warnings.warn(warning, stacklevel=2)
    return replayed.report


@contextmanager
def _as_public_error() -> Iterator[None]:
    from .config.errors import ExplainedError

    try:
        yield
    except ExplainedError as problem:
        raise GlassloopError(str(problem)) from problem
