"""Python imports this at start-up, since `glassloop watch` puts its folder on PYTHONPATH.

It runs in every Python process of the watched command, so it does next to nothing until LangGraph is imported.
"""

import os
import sys

HERE = os.path.dirname(__file__)  # noqa: PTH120 (pathlib is slow to import)
SPOOL = os.environ.get("GLASSLOOP_SPOOL", "")
NO_HTTP = bool(os.environ.get("GLASSLOOP_SPOOL_NO_HTTP"))


class LangGraphWatcher:
    """An import hook that finds nothing. It only notices that the program is about to import LangGraph."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "langgraph" and not hasattr(self, "noticed"):
            self.noticed = True
            if sys.version_info >= (3, 11):  # noqa: UP036
                load_glassloop()
            else:
                print("glassloop: Runs are not recorded, as that needs Python 3.11 or later.", file=sys.stderr)


def load_glassloop() -> None:
    """By its path, since the program's environment need not have it."""
    import importlib.util
    from pathlib import Path

    if "glassloop" not in sys.modules:
        spec = importlib.util.spec_from_file_location("glassloop", Path(HERE).parents[1] / "__init__.py")
        assert spec and spec.loader
        sys.modules["glassloop"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["glassloop"])
    from glassloop.watching.first_graph import record_from_the_first_graph

    record_from_the_first_graph(Path(SPOOL), NO_HTTP)


def run_the_programs_own_sitecustomize() -> None:
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        sys.modules[__name__] = ours
        if error.name != __name__:
            raise


sys.path[:] = [entry for entry in sys.path if entry != HERE]
if SPOOL:
    sys.meta_path.insert(0, LangGraphWatcher())
run_the_programs_own_sitecustomize()
