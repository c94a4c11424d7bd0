"""Which files the loaded graphs came from, so that saving any of them reloads."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from glassloop.record.tracebacks import is_users

PROMPTS_AND_SETTINGS = (".md", ".txt", ".json", ".yaml", ".yml", ".toml", ".j2", ".jinja", ".jinja2", ".env")


class Sources:
    def __init__(self) -> None:
        self._read: set[str] = set()
        self._modules: set[ModuleType] = set()
        self._modules_counted = 0
        self._noting = False
        sys.addaudithook(self._note)

    @contextmanager
    def noting_reads(self) -> Iterator[None]:
        self._noting = True
        try:
            yield
        finally:
            self._noting = False

    def files(self, error: BaseException | None = None) -> tuple[Path, ...]:
        if len(sys.modules) != self._modules_counted:  # it is asked after every turn, and few turns import anything
            self._note_new_modules()
        names: list[object] = [*self._read]
        if error:  # a module that failed is not in `sys.modules`
            names += [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
            names.append(getattr(error, "filename", None))
        files = {Path(name).absolute() for name in names if isinstance(name, str) and is_users(name)}
        if isinstance(error, ImportError):  # a folder changes when the missing module is written or installed
            files |= {file.parent for file in files} | {Path(entry) for entry in sys.path if Path(entry).is_dir()}
        return tuple(files)

    def _note_new_modules(self) -> None:
        loaded = list(sys.modules.values())
        for module in {each for each in loaded if type(each) is ModuleType} - self._modules:
            # Not `getattr`, which would wake a lazy module.
            if isinstance(file := vars(module).get("__file__"), str) and is_users(file):
                self._read.add(file)
            self._modules.add(module)
        self._modules_counted = len(loaded)

    def _note(self, event: str, details: tuple[Any, ...]) -> None:
        reads = self._noting and event == "open" and details[1] in ("r", "rb")
        if reads and str(details[0]).endswith(PROMPTS_AND_SETTINGS):
            self._read.add(str(details[0]))
