"""Whatever happens to the program or to us, it behaves as it would alone, and what had finished is kept."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from glassloop.cli import watch
from glassloop.config.agent_setup import AgentSetup
from glassloop.log.events import TurnStarted
from glassloop.watching import spool
from tests.support.chat import COMMAND, until

pytestmark = pytest.mark.slow

TWO_RUNS = """
    from shop import asking, graph
    graph.invoke(asking("tea"))
    print("ready", flush=True)
    input()
    print(graph.invoke(asking("jam"))["messages"][-1].text)
"""


def started(project, code, **how):
    project.write(code)
    program = project.start(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **how)
    assert program.stdout.readline() == b"ready\n"
    return program


def test_a_process_without_langgraph_loads_nothing_of_ours_and_its_own_sitecustomize_runs(project):
    (project.folder / "site").mkdir()
    project.write("print('my own')", "site/sitecustomize.py")
    project.write("import sys, sitecustomize; print(sorted(sys.modules), sys.path, sitecustomize.__file__)")
    env = os.environ | {"PYTHONPATH": str(project.folder / "site")}
    watched = project.watch(env=env).stdout
    assert watched.startswith(b"my own\n")
    assert watched.endswith(project.run(env=env).stdout)


def test_the_program_does_not_get_our_env_file(project):
    project.write("ONLY_OURS=1", ".env")
    project.write("import os; print('ONLY_OURS' in os.environ)")
    assert project.watch().stdout == b"False\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_the_program_once(project, number):
    code = f"import signal, sys; signal.signal({number}, lambda *_: sys.exit(9)); print('ready', flush=True); input()"
    program = started(project, code, start_new_session=True)
    program.send_signal(number)
    assert program.wait() == 9


def test_python_is_the_one_on_the_path_also_where_the_system_looks_elsewhere_first(tmp_path, monkeypatch):
    """Windows looks for a bare name beside the running program, which in a virtual environment is the base Python."""
    for folder, status in (("base", 1), ("environment", 0)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "python").write_text(f"#!/bin/sh\nexit {status}")
        (tmp_path / folder / "python").chmod(0o755)
    plain_popen = subprocess.Popen

    def as_on_windows(command, executable=None, **options):
        return plain_popen(command, executable=executable or tmp_path / "base" / command[0], **options)

    monkeypatch.setattr(subprocess, "Popen", as_on_windows)
    monkeypatch.setenv("PATH", str(tmp_path / "environment"))
    assert watch._wait_for(["python"], dict(os.environ)) == 0


def test_a_command_that_is_missing_or_not_given(project):
    missing = project.watch("no-such-program")
    assert (missing.returncode, b"no-such-program cannot be run" in missing.stderr) == (127, True)
    assert project.run(COMMAND, "watch").returncode == 2
    assert project.watch(sys.executable, flags=["--owner", "ada"]).returncode == 2


def test_what_had_finished_before_a_kill_of_the_whole_group_is_kept(project):
    project.write("""
        import os, shop
        shop.graph.invoke(shop.asking("tea"))
        shop.price.func = lambda item: os.killpg(0, 9)
        shop.graph.invoke(shop.asking("jam"))
    """)
    assert project.watch(start_new_session=True).returncode == -signal.SIGKILL
    (_, [whole]), (_, [cut]) = project.recorded()
    assert (whole.answer, cut.end.outcome) == ("tea costs 3", "interrupted")
    assert [(step.node, step.status) for step in cut.steps.values()] == [("clerk", "done"), ("tools", "stopped")]


def test_the_program_goes_on_when_the_collector_is_killed_and_nothing_is_lost(project):
    program = started(project, TWO_RUNS)
    until(lambda: project.answers() == [("tea", "tea costs 3")])
    [collector] = [each for each in psutil.Process(program.pid).children() if "collector" in str(each.cmdline())]
    until(lambda: not os.listdir(collector.cmdline()[4]))  # noqa: PTH208
    collector.kill()
    assert (program.communicate(b"\n")[0], program.returncode) == (b"jam costs 3\n", 0)
    assert project.answers() == [("jam", "jam costs 3"), ("tea", "tea costs 3")]


def test_the_program_goes_on_when_the_store_cannot_be_used_and_that_is_said_once(project):
    project.write("Not a database, and long enough for SQLite to see that.", "glassloop.db")
    program = started(project, TWO_RUNS)
    out, errors = program.communicate(b"\n")
    assert (out, program.returncode) == (b"jam costs 3\n", 0)
    assert errors.count(b"could not be stored") == 1
    assert b"glassloop.db" in errors


def test_the_program_does_not_wait_for_a_locked_store(project):
    project.store()
    with closing(sqlite3.connect(project.folder / "glassloop.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        program = started(project, TWO_RUNS)
        assert b"glassloop list" in program.stderr.readline()
        assert b"1 run could not be stored" in program.stderr.readline()
    assert program.communicate(b"\n") == (b"jam costs 3\n", b"")
    assert project.answers() == [("jam", "jam costs 3")]


def test_a_spool_that_nobody_empties_stays_bounded_and_says_so_once(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(spool, "MOST_WAITING", 200)
    writer, header = spool.Spool(tmp_path), spool.Header(start=TurnStarted(question="?", setup=AgentSetup()), thread="")
    assert sum(bool(writer.begin(header)) for _ in range(1000)) == 200
    assert capsys.readouterr().err.count("dropped") == 1
