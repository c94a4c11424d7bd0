"""`langgraph.json` and `.env`, as people save them."""

import json
import sys
from pathlib import Path

import pytest

from glassloop.config.errors import UsageError
from glassloop.user_graphs.project import python_for, read_project

CLEAN = '{\n  "graphs": {"café": "./src/graph.py:graph"},\n  "env": ".env"\n}\n'


def read(folder, config=CLEAN, target="."):
    (folder / "langgraph.json").write_bytes(config.encode() if isinstance(config, str) else config)
    return read_project(target, folder)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("./src/", ".\\\\src\\\\"),
        CLEAN.replace('"./src/graph.py:graph"', '{"path": "./src/graph.py:graph", "description": "Mine"}'),
        CLEAN.replace('"env"', '"$schema": "x", "python_version": "3.12", "env"'),
    ],
)
def test_other_spellings_give_the_same_project(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path) == read(tmp_path, target="langgraph.json")


@pytest.mark.parametrize(
    ("saved", "fault"),
    [
        ("", "The file is empty"),
        (CLEAN.replace('".env"', '".env",'), "Remove the comma"),
        (CLEAN.replace('  "env"', '  // mine\n  "env"'), "line 3, column 3. JSON has no comments"),
        (CLEAN.replace('"env"', "\u201cenv\u201d"), "straight double quotes"),
        (CLEAN.replace("./src/", ".\\src\\"), "Write each backslash twice"),
        (CLEAN.replace('"env"', '"graphs"'), "has 'graphs' twice"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        ("[]", "one JSON object"),
        ('{"graphs": {}}', 'needs "graphs" in this form'),
        (CLEAN.replace('".env"', "[]"), 'needs "env" in this form'),
        (CLEAN.replace(":graph", ""), "needs a file and a variable"),
        (CLEAN.replace(".py", ".ts"), "is JavaScript. Start its Agent Server"),
    ],
)
def test_a_file_that_is_wrong_is_refused_with_its_cause(tmp_path, saved, fault):
    with pytest.raises(UsageError, match=fault):
        read(tmp_path, saved)


def test_env_is_a_file_that_may_be_missing_or_an_object(tmp_path):
    assert read(tmp_path).env == {}
    (tmp_path / ".env").write_bytes('export MODE="fast"  # mine\r\n'.encode("utf-8-sig"))
    assert read(tmp_path).env == {"MODE": "fast"}
    assert read(tmp_path, json.dumps(json.loads(CLEAN) | {"env": {"TRIES": 3}})).env == {"TRIES": "3"}


@pytest.mark.parametrize(
    ("target", "fault"), [(".", "there is no .*langgraph.json"), ("gone.py:graph", "gone.py is not a Python file")]
)
def test_a_target_that_is_not_there_is_named(tmp_path, target, fault):
    with pytest.raises(UsageError, match=fault):
        read_project(target, tmp_path)


def test_python_may_be_named_by_its_environment_and_its_link_is_not_followed(tmp_path):
    (python := tmp_path / "env" / "bin" / "python").parent.mkdir(parents=True)
    python.symlink_to(Path("/bin/sh"))
    assert python_for(read(tmp_path), str(tmp_path / "env")) == python_for(read(tmp_path), str(python)) == str(python)
    with pytest.raises(UsageError, match="--python: nowhere is not a program"):
        python_for(read(tmp_path), "nowhere")


def test_the_projects_python_is_its_own_then_its_workspaces_then_the_active_one(tmp_path, monkeypatch):
    def environment(folder):
        (python := folder / "bin" / "python").parent.mkdir(parents=True)
        python.symlink_to(Path("/bin/sh"))
        return str(python)

    for name in ("desk", "legacy"):
        (tmp_path / "apps" / name).mkdir(parents=True)
    member, excluded = read(tmp_path / "apps/desk"), read(tmp_path / "apps/legacy")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    shared = environment(tmp_path / ".venv")
    assert python_for(member, None) == sys.executable
    active = environment(tmp_path / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert python_for(member, None) == active
    (tmp_path / "pyproject.toml").write_text(
        '[tool.uv.workspace]\nmembers = [".", "apps/*"]\nexclude = ["apps/legacy"]'
    )
    assert (python_for(member, None), python_for(excluded, None)) == (shared, active)
    own = environment(tmp_path / "apps/desk/.venv")
    assert python_for(member, None) == own
