"""The package works from outside the checkout, as a wheel and from a git URL."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.browser import App, at_rest, ended, node, send
from tests.support.server import call

ROOT = Path(__file__).parents[2]


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **how)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(source, folder):
    """Into a new environment that borrows our dependencies, but not our editable install, so nothing is downloaded."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    pip = [sys.executable, "-m", "pip"]
    run(*pip, "wheel", "--no-deps", "--no-index", "--no-build-isolation", "--wheel-dir", folder, source)
    run(*pip, "--python", folder / "bin/python", "install", "--no-deps", "--no-index", *folder.glob("*.whl"))
    added = {path.name for path in packages.iterdir() if path.suffix != ".dist-info"}
    (packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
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
