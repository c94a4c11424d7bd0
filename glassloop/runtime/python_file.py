"""Runs a user's Python file, for the tools or evaluators that it defines."""

import importlib.util
import sys
import traceback
from itertools import takewhile
from pathlib import Path

from glassloop.config.errors import UsageError, summary


def run_file(file: Path) -> dict[str, object]:
    """It can import its neighbours, the package that it is in, and what is in the working folder."""
    packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), file.absolute().parents))[::-1]
    name = ".".join([*(folder.name for folder in packages), f"user_file_{len(sys.modules)}_{file.stem}"])
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.insert(0, str(file.parent))  # as for a script
    roots = [*(folder.parent for folder in packages[:1]), Path.cwd()]
    sys.path += [str(root) for root in roots if str(root) not in sys.path]  # last, so that they hide no library
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        if "null bytes" in str(error) and b"\0" in file.read_bytes():
            raise UsageError(f"{file} is not UTF-8 text: it looks like UTF-16. Save it again as UTF-8.") from error
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", None) or 1
        raise UsageError(f"{file} failed to import at line {line}. {summary(error)}") from error
    return vars(module)
