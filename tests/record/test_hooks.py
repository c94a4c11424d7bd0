"""What the recorder's hooks need of the libraries, and how they are set. If a release fails one, mend the hook."""

import importlib
import inspect
import sys
from importlib.machinery import SourceFileLoader

import pytest

from glassloop.record import private_api
from glassloop.record.patching import after_import


@pytest.mark.parametrize(
    ("function", "parameters"),
    [
        (private_api.PregelLoop.tick, ["self"]),
        (private_api.PregelLoop.accept_push, ["self", "task"]),
        (private_api.PregelLoop.output_writes, ["self", "task_id", "writes", "cached"]),
        (private_api.runner.run_with_retry, ["task"]),
        (private_api.runner.arun_with_retry, ["task"]),
        (private_api.retry._should_retry_on, ["retry_policy", "exc"]),
        (private_api.BranchSpec._finish, ["self", "writer", "input", "result"]),
        (private_api.read_channels, ["channels", "select"]),
    ],
)
def test_a_private_function_takes_what_its_hook_expects(function, parameters):
    assert list(inspect.signature(function).parameters)[: len(parameters)] == parameters


@pytest.fixture
def library(tmp_path, monkeypatch):
    (tmp_path / "late_library.py").write_text("VERSION = 2")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    yield "late_library"
    sys.modules.pop("late_library", None)


def test_a_library_is_hooked_when_it_is_imported_and_not_before(library):
    seen = []
    after_import(library, lambda module: seen.append(module.VERSION))
    assert library not in sys.modules
    assert isinstance(importlib.import_module(library).__loader__, SourceFileLoader)  # and not our wrapper of it
    assert seen == [2]


def test_a_release_that_cannot_be_hooked_still_imports(library, caplog):
    after_import(library, lambda module: module.gone)
    assert importlib.import_module(library).VERSION == 2
    assert "cannot record this version of late_library" in caplog.text
