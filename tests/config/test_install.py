"""The line that installs a missing package suits the way in which Glassloop was installed."""

import json
import shlex
import sys
from importlib.metadata import PathDistribution

import pytest

from glassloop.config import install

METADATA = """\
Name: glassloop
Requires-Dist: httpx
Requires-Dist: fastmcp; extra == 'mcp'
Requires-Dist: langchain[mcp]>=1; extra == 'mcp'
Requires-Dist: pytest; extra == 'dev'
"""
FROM_A_FOLDER = {"url": "file:///my%20code/glassloop", "dir_info": {}}
FROM_GIT = {"url": "https://example.com/glassloop", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}


@pytest.fixture
def environment(tmp_path, monkeypatch):
    (folder := tmp_path / "glassloop").mkdir()
    (folder / "METADATA").write_text(METADATA)
    monkeypatch.setattr(sys, "prefix", str(folder))
    monkeypatch.setattr(install, "distribution", lambda name: PathDistribution(folder))
    return folder


def command_for(needed):
    return shlex.split(install.install_hint(needed).removeprefix("Run: "))


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        (FROM_A_FOLDER, " @ file:///my%20code/glassloop"),
        (FROM_GIT, " @ git+https://example.com/glassloop@v1"),
        ({}, ""),
    ],
)
def test_a_uv_tool_is_installed_again_with_all_that_it_had(environment, origin, source):
    (environment / "direct_url.json").write_text(json.dumps(origin))
    had = '{ name = "glassloop", extras = ["ollama"] }, { name = "pandas", specifier = ">=2" }'
    (environment / "uv-receipt.toml").write_text(f"[tool]\nrequirements = [{had}]")
    start = ["uv", "tool", "install"]
    assert command_for("mcp") == [*start, f"glassloop[mcp,ollama]{source}", "--with=pandas>=2"]
    assert command_for("groq") == [*start, f"glassloop[ollama]{source}", "--with=pandas>=2", "--with=groq"]


def test_pipx_injects_the_packages(environment):
    (environment / "pipx_metadata.json").write_text("{}")
    assert command_for("mcp") == ["pipx", "inject", "glassloop", "fastmcp", "langchain[mcp]>=1"]


def test_any_other_environment_gets_them_from_pip_or_else_uv(environment, monkeypatch):
    monkeypatch.setattr(install, "find_spec", lambda name: True)
    assert command_for("groq") == [sys.executable, "-m", "pip", "install", "groq"]
    monkeypatch.setattr(install, "find_spec", lambda name: None)
    assert command_for("groq") == ["uv", "pip", "install", "--python", sys.executable, "groq"]
