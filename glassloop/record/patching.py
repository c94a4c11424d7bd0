"""Wraps the functions of libraries. It imports only the standard library, so a program can load it before any other."""

import functools
import importlib.util
import logging
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Function = Callable[..., Any]


def wrap(owner: Any, name: str, make_wrapper: Callable[[Function], Function]) -> None:
    """Replaces a class's method or a module's function with `make_wrapper(original)`, unless that was done before."""
    original = getattr(owner, name)
    if not hasattr(original, "wrapped_by_glassloop"):
        wrapper = functools.wraps(original)(make_wrapper(original))
        vars(wrapper)["wrapped_by_glassloop"] = True
        setattr(owner, name, wrapper)


def after_import(name: str, act: Callable[[ModuleType], None]) -> None:
    """Calls `act` with the module as soon as the program has imported it. A program that never does pays nothing."""
    if name in sys.modules:
        _try(act, importlib.import_module(name))  # waits, if another thread is still importing it
    else:
        sys.meta_path.insert(0, _ImportWatcher(name, act))


def _try(act: Callable[[ModuleType], None], module: ModuleType) -> None:
    """A release of a library that we do not know must not stop the program that imports it."""
    try:
        act(module)
    except Exception as error:
        logging.getLogger("glassloop").warning("Glassloop cannot record this version of %s: %r", module.__name__, error)


class _ImportWatcher:
    def __init__(self, name: str, act: Callable[[ModuleType], None]) -> None:
        self._name, self._act, self._searching = name, act, False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self._name or self._searching:
            return None
        self._searching = True  # so that the search below asks only the other finders
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec and spec.loader:
            spec.loader = _ActingLoader(spec.loader, self._act)
        return spec  # type: ignore[no-any-return]


class _ActingLoader:
    def __init__(self, loader: Any, act: Callable[[ModuleType], None]) -> None:
        self._loader, self._act = loader, act

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _try(self._act, module)
