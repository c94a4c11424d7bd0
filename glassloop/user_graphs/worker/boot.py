"""Starts a worker, in the project's Python. Its syntax must suit any Python 3, to tell an old one so."""

import gc
import importlib.util
import json
import os
import sys
from pathlib import Path

HERE = Path(__file__).absolute().parent
PACKAGE = HERE.parents[1]


def lack() -> str:
    if sys.version_info < (3, 11):  # noqa: UP036
        return f"{sys.executable} is Python {sys.version.split()[0]}. Give --python one that is 3.11 or newer."
    from importlib.metadata import PackageNotFoundError, version

    cure = f"Run: uv pip install --python {sys.executable} --upgrade langgraph"
    try:
        found = version("langgraph")
    except PackageNotFoundError:
        return f"LangGraph is not installed for {sys.executable}. {cure}"
    return f"The project has LangGraph {found}, and Glassloop needs 1.0 or newer. {cure}" if found < "1" else ""


def main() -> None:
    # The pipes move out of the user's reach: `print` then goes to the terminal, and `input` finds nothing.
    requests, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    reports.write(b"\n")
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != HERE.resolve()]

    if problem := lack():
        watched = [entry for entry in sys.path if Path(entry).is_dir()]  # so that installing it is noticed
        for message in ({"kind": "files_read", "files": watched}, {"kind": "cannot_start", "problem": problem}):
            reports.write(json.dumps(message).encode() + b"\n")
        reports.close()
        return
    gc.disable()  # until the first graph is loaded: imports make many objects and little garbage
    # By its path: the folder around it holds our dependencies, which must not mix with the project's.
    spec = importlib.util.spec_from_file_location("glassloop", PACKAGE / "__init__.py")
    assert spec and spec.loader
    sys.modules["glassloop"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["glassloop"])
    server = sys.argv.pop() if sys.argv[1:] else "glassloop.user_graphs.worker.serve"  # evaluators name their own
    importlib.import_module(server).serve(requests, reports)


if __name__ == "__main__":
    main()
