"""The Functional API declares no graph, so we read one from the entrypoint's source: which task can follow which."""

import ast
import inspect
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from langchain_core.runnables.utils import get_function_nonlocals

from glassloop.log.shape import END, START, Edge
from glassloop.record.private_api import TaskFunction

Last = frozenset[str]  # the tasks that may have been the last to run, at some point in the code
NOWHERE: Last = frozenset()


def flow_of(entrypoint: Any) -> tuple[dict[str, Any], list[Edge]]:
    """Each task's function by name, and the edges. With no source there are no edges until a run takes them."""
    flow = _Flow()
    flow.lead(flow.call(entrypoint, frozenset({START})), END)
    if not flow.tasks:
        return {task.__name__: task.func for task in get_function_nonlocals(entrypoint) if _is_task(task)}, []
    ways_out = Counter(source for source, _ in flow.steps)
    return flow.tasks, [Edge(source=a, target=b, conditional=ways_out[a] > 1) for a, b in flow.steps]


def _is_task(value: Any) -> bool:
    return isinstance(value, TaskFunction)


@dataclass
class _Flow:
    tasks: dict[str, Any] = field(default_factory=dict)
    steps: dict[tuple[str, str], None] = field(default_factory=dict)  # an ordered set
    calling: list[Any] = field(default_factory=list)

    def lead(self, last: Last, target: str) -> Last:
        self.steps |= {(source, target): None for source in sorted(last)}
        return frozenset({target})

    def call(self, function: Any, last: Last) -> Last:
        if function in self.calling or not isinstance(function, FunctionType):
            return last
        try:
            # The `if` makes any indentation parse, even that of a function with a string that starts at the margin.
            lines = inspect.getsource(function)
            tree = ast.parse(f"if True:\n{lines}" if lines[0].isspace() else lines)
            definition = next(n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
        except (OSError, SyntaxError, StopIteration):
            return last
        self.calling.append(function)
        body = _Body(self, inspect.unwrap(function))
        last = body.through(definition.body, last) | body.returns
        self.calling.pop()
        return last


class _Body:
    """Walks one function in the order that it would run, down every branch."""

    def __init__(self, flow: _Flow, function: Any) -> None:
        self.flow = flow
        self.module = function.__module__
        self.names = {k: v for k, v in function.__globals__.items() if k not in function.__code__.co_varnames}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                self.names[name] = cell.cell_contents
        self.returns = self.breaks = self.continues = NOWHERE

    def through(self, nodes: Iterable[ast.AST | None], last: Last) -> Last:
        for node in filter(None, nodes):
            last = self.step(node, last)
        return last

    def step(self, node: ast.AST, last: Last) -> Last:
        match node:
            case ast.Name() | ast.Attribute() if (value := self.resolve(node)) is not None:
                return self.use(value, last)
            case ast.Call():
                return self.through([*node.args, *node.keywords, node.func], last)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():  # a fan-out, and not a loop
                made = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                return self.through([*node.generators, *made], last)
            case ast.If():
                last = self.step(node.test, last)
                return self.through(node.body, last) | self.through(node.orelse, last)
            case ast.IfExp():
                last = self.step(node.test, last)
                return self.step(node.body, last) | self.step(node.orelse, last)
            case ast.Match():
                last = self.step(node.subject, last)
                final = node.cases[-1]
                exhaustive = isinstance(final.pattern, ast.MatchAs) and not final.pattern.pattern and not final.guard
                return (NOWHERE if exhaustive else last).union(*(self.step(case, last) for case in node.cases))
            case ast.Try():
                tried = self.through(node.body, last)
                handled = (self.step(handler, tried or self.returns or last) for handler in node.handlers)
                return self.through(node.finalbody, self.through(node.orelse, tried).union(*handled))
            case ast.While():
                return self.loop(node, node.test, last)
            case ast.For() | ast.AsyncFor():
                return self.loop(node, None, self.step(node.iter, last))
            case ast.Return():
                self.returns |= self.through([node.value], last)
            case ast.Break():
                self.breaks |= last
            case ast.Continue():
                self.continues |= last
            case ast.Raise():
                pass
            case _:
                return self.through(ast.iter_child_nodes(node), last)
        return NOWHERE

    def loop(self, node: ast.While | ast.For | ast.AsyncFor, test: ast.expr | None, last: Last) -> Last:
        outer = self.breaks, self.continues
        self.breaks = self.continues = tested = NOWHERE
        for _ in range(2):  # the second lap finds the edges back
            tested |= self.through([test], last)
            last = self.through(node.body, tested) | self.continues
        endless = isinstance(test, ast.Constant) and test.value
        breaks, (self.breaks, self.continues) = self.breaks, outer
        return breaks | self.through(node.orelse, NOWHERE if endless else tested)

    def resolve(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute) and (owner := self.resolve(node.value)) is not None:
            return inspect.getattr_static(owner, node.attr, None)
        return self.names.get(node.id) if isinstance(node, ast.Name) else None

    def use(self, value: Any, last: Last) -> Last:
        if _is_task(value):
            self.flow.tasks[value.__name__] = value.func
            return self.flow.call(value.func, self.flow.lead(last, value.__name__))  # a task can call tasks
        if isinstance(value, FunctionType) and value.__module__ == self.module:  # so can a helper
            return self.flow.call(value, last)
        return last
