"""A short hash of a tool's code, by which a replay sees that a tool has changed without running it.

It covers the function or the class, and all that it uses by name from the user's own modules: helpers, prompts and
other constants. It is taken from the syntax, so comments, docstrings, layout and Python's version do not count.
"""

import ast
import hashlib
import inspect
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.util import resolve_name
from types import CodeType, ModuleType
from typing import Any

from .blueprint.source import unwrap
from .tracebacks import is_users

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_parsing = threading.Lock()  # Python 3.11 can fail to parse on two threads at once


def fingerprint_of(tool: Any) -> str:
    """Empty if the tool's code is not in the user's files."""
    functions = [unwrap(each) for name in ("func", "coroutine") if (each := vars(tool).get(name))]
    routines = [each for each in functions if inspect.isfunction(each) or inspect.ismethod(each)]
    roots: list[tuple[str, CodeType | str]] = [(each.__module__, each.__code__) for each in routines]
    roots = roots or [(type(tool).__module__, type(tool).__name__)]
    with _parsing:
        return _fingerprint(tuple((file, root) for module, root in roots if (file := _file_of(module))))


@lru_cache(maxsize=1024)
def _fingerprint(roots: tuple[tuple["SourceFile", CodeType | str], ...]) -> str:
    """Each root is a file, with the code of a function or the name of a class."""
    found: dict[ast.AST, None] = {}
    todo = [(file, node) for file, root in roots for node in file.nodes_of(root)]
    while todo:
        file, node = todo.pop()
        if node not in found:
            found[node] = None
            todo += file.used_by(node)
    words = " ".join(word for node in found for word in _words_in(node))
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:8] if found else ""


class SourceFile:
    def __init__(self, module: ModuleType) -> None:
        self._module, self._tree = module, ast.parse(inspect.getsource(module))
        self._defined: dict[str, list[ast.AST]] = defaultdict(list)  # by name, the top-level statements that set it
        self._imported: dict[str, tuple[str, str]] = {}  # by name, its module and its name there
        for statement in self._tree.body:
            if isinstance(statement, DEFINITIONS):
                self._defined[statement.name].append(statement)
            elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
                for name in ast.walk(statement):
                    if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                        self._defined[name.id].append(statement)
            elif isinstance(statement, ast.ImportFrom):
                with suppress(ImportError):
                    source = resolve_name("." * statement.level + (statement.module or ""), module.__package__)
                    self._imported |= {each.asname or each.name: (source, each.name) for each in statement.names}

    def nodes_of(self, root: CodeType | str) -> list[ast.AST]:
        if isinstance(root, str):
            return [node for node in ast.walk(self._tree) if isinstance(node, ast.ClassDef) and node.name == root]
        functions = (
            n for n in ast.walk(self._tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        )
        return [node for node in functions if _first_line(node) == root.co_firstlineno]

    def used_by(self, node: ast.AST) -> Iterator[tuple["SourceFile", ast.AST]]:
        parts = list(ast.walk(node))
        own = {part.arg for part in parts if isinstance(part, ast.arg)}
        own |= {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        for part in parts:
            match part:
                case ast.Name(name) if name not in own:
                    yield from self.definitions_of(name)
                case ast.Attribute(ast.Name(owner), name) if type(vars(self._module).get(owner)) is ModuleType:
                    if file := _file_of(vars(self._module)[owner].__name__):
                        yield from file.definitions_of(name)

    def definitions_of(self, name: str, hops: int = 5) -> Iterator[tuple["SourceFile", ast.AST]]:
        yield from ((self, statement) for statement in self._defined.get(name, ()))
        if hops and name in self._imported and (file := _file_of(self._imported[name][0])):
            yield from file.definitions_of(self._imported[name][1], hops - 1)


def _file_of(name: str) -> SourceFile | None:
    module = sys.modules.get(name)
    return _parsed(module) if module and is_users(vars(module).get("__file__") or "<none>") else None


@lru_cache(maxsize=256)
def _parsed(module: ModuleType) -> SourceFile | None:
    try:
        return SourceFile(module)
    except (OSError, SyntaxError, ValueError, SystemError):  # the file may be changed or gone since it was imported
        return None


def _first_line(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> int:
    return min(node.lineno for node in (function, *getattr(function, "decorator_list", ())))


def _words_in(root: ast.AST) -> Iterator[str]:
    """Not `ast.dump`, which differs between versions of Python."""
    todo: list[Any] = [root]
    while todo:
        match todo.pop():
            case ast.Expr(ast.Constant(str())) | None:
                pass
            case ast.Constant(value):
                yield repr(value)
            case ast.AST() as node:
                yield type(node).__name__
                todo += [")", *(value for _, value in ast.iter_fields(node))]
            case list(items):
                todo += items
            case word:
                yield str(word)
