"""The package works from outside the checkout, as a wheel and from a git URL."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from tests.support.browser import App, at_rest, ended, node, send
from tests.support.server import call

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **how)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(source, folder):
    """Into a new environment that borrows our dependencies, but not our editable install, so nothing is downloaded."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    alone = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache"]
    run(find_uv_bin(), "pip", "install", "--python", folder, *alone, source)
    added = {path.name for path in packages.iterdir() if path.suffix not in (".dist-info", ".pth")}
    return folder / "bin/glassloop", added


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed, so that the test sees changes that are not committed yet."""
    folder = tmp_path_factory.mktemp("repository")
    ignored = shutil.ignore_patterns(".git", ".venv*", ".env", "secrets.toml", "__pycache__", ".*_cache", "tests")
    shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.mark.slow
def test_a_wheel_adds_one_name_and_runs_every_command(repository, home, server):
    command, added = install(repository, home / "env")
    assert added == {"glassloop"}
    server.will(call("calculator", {"expression": "6 * 7"}))
    assert run(command, "ask", "Go", "--thread", "t") == "Done.\n"
    assert server.told() == ["42"]
    assert "byte for byte" in run(command, "compare", "Go", "--agent", "scratch", "--agent", "pregel")
    (home / "t.json").write_text(run(command, "export", "t"))
    run(command, "replay", "t.json")
    assert run(command, "ask", "Go", "--graph", ROOT / "tests/user_graphs/project") == "Done.\n"


def test_an_install_from_git_serves_every_page_beside_a_project_named_like_our_parts(repository, home, page):
    command, _ = install(f"git+{repository.as_uri()}", home / "env")
    for name in ("agent", "ui"):
        (home / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    app = App(env=dict(os.environ), cwd=home, command=command, probes=False)
    try:
        for path in ("learn", "compare", "tools"):
            page.goto(app.url + path)
            page.get_by_test_id("stMain").get_by_role("heading").first.wait_for()
            at_rest(page)
            assert not page.get_by_test_id("stException").count()
        page.goto(app.url)
        node(page, "agent")
        send(page, "Go")
        ended(page)
    finally:
        app.kill()


def requirements(lines):
    return {canonicalize_name(found.name): found for found in map(Requirement, lines)}


def test_every_library_that_the_source_imports_is_declared():
    extras = [line for name, lines in PROJECT["optional-dependencies"].items() if name != "dev" for line in lines]
    declared = {"glassloop", *requirements([*PROJECT["dependencies"], *extras])}
    imported = set()
    for file in [*(ROOT / "glassloop").rglob("*.py"), *(ROOT / "agent").rglob("*.py")]:
        for statement in ast.walk(ast.parse(file.read_text())):
            if isinstance(statement, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in statement.names}
            elif isinstance(statement, ast.ImportFrom) and not statement.level:
                imported.add(statement.module.partition(".")[0])
    providers = packages_distributions()
    libraries = imported - sys.stdlib_module_names - declared
    assert {name for name in libraries if not declared & set(map(canonicalize_name, providers[name]))} == set()


def test_users_install_the_versions_that_the_tests_ran_on():
    cure = "Run: make pins"
    editable, *lines = (ROOT / "requirements.txt").read_text().splitlines()
    pinned, tested = requirements(lines), requirements((ROOT / "tests/requirements.txt").read_text().splitlines())
    assert editable == "-e ."
    assert {name for name, pin in pinned.items() if pin.specifier != tested[name].specifier} == set(), cure
    for name, wanted in requirements(PROJECT["dependencies"]).items():
        assert name in pinned, cure
        assert str(pinned[name].specifier).removeprefix("==") in wanted.specifier, cure


def test_the_agent_folder_imports_nothing_of_the_machinery():
    files = [file for file in (ROOT / "agent").rglob("*.py") if file.name != "cli.py"]
    assert [file for file in files if re.search(r"(from|import) (glassloop|\.\.\.)", file.read_text())] == []


def test_a_tools_file_can_import_packages_named_like_our_parts(home, serve, page, server):
    names = ("agent", "config", "store", "ui", "app", "pages", "tests")
    for name in names:
        (home / name).mkdir()
        (home / name / "__init__.py").write_text(f"WHOSE = 'my {name}'")
    (home / "mine.py").write_text(
        f"import {', '.join(names)}\nfrom langchain_core.tools import tool\n\n"
        f"@tool\ndef whose() -> str:\n    'Whose.'\n    return {' + '.join(f'{name}.WHOSE' for name in names)}\n"
    )
    server.will(call("whose", {}))
    page.goto(serve("--tools", "mine.py").url)
    send(page, "Go")
    ended(page)
    assert server.told() == ["".join(f"my {name}" for name in names)]
