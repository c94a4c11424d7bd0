import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from glassloop.config.errors import UsageError
from glassloop.models.connect import check_model


@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("win32", "ARM64", False),
        ("linux", "armv7l", False),
        ("freebsd14", "amd64", False),
    ],
)
def test_xllamacpp_is_required_only_where_it_has_a_wheel(system, machine, has_wheel):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [required] = [each for each in map(Requirement, project["dependencies"]) if each.name == "xllamacpp"]
    assert required.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_wheel


def test_without_it_the_other_models_work_and_nothing_is_downloaded(chat, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(UsageError, match="Choose another model"):
        check_model("local")
    assert chat.ask().answered
