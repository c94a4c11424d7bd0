"""What takes a real process: signals, a second process and a terminal."""

import json
import os
import pty
import signal
import subprocess
import threading

import pytest

from glassloop.log.repair_history import UNKNOWN
from tests.support.chat import Chat, reach, runs_in, until
from tests.support.server import call, calls, say

pytestmark = pytest.mark.slow

APPROVAL = ("--agent", "create_agent", "--middleware", "approval")


def in_a_tool(chat):
    feed = until(lambda: chat.runner.follow(chat.thread), seconds=120)
    reach(feed, lambda turn: [made.status for made in turn.tool_calls.values()] == ["success", "running"])
    until(lambda: len(chat.runs) == 2)
    return feed


def test_ctrl_c_keeps_the_partial_text(spawn, server):
    server.will(say("Once upon", silence := threading.Event()))
    child = spawn("Tell", "--json")
    next(line for line in child.stdout if json.loads(line)["kind"] == "token")
    child.send_signal(signal.SIGINT)
    assert (child.wait(30), child.stderr.read()) == (1, "Stopped.\n")
    silence.set()
    turn = Chat().store.last_turn("test")
    assert (turn.end.outcome, turn.answer) == ("stopped", "Once upon")


def test_a_second_process_is_busy_until_the_first_is_killed(spawn, ask, chat, server):
    server.will(calls(("pay", {"to": "Sam"}), ("wait_for", {"file": "never"})))
    child = spawn("First", "--agent", "functional")
    watcher = in_a_tool(chat)
    busy = ask("Me too", "--thread", "test")
    assert busy.status == 1 and "busy" in busy.err
    child.kill()
    assert watcher.finish().end.outcome == "interrupted"
    assert ask("Second", "--thread", "test").status == 0
    assert server.told() == ["paid Sam", UNKNOWN]
    assert len(chat.runs) == 2


def test_another_process_can_stop_the_turn(spawn, chat, server):
    server.will(calls(("pay", {"to": "Sam"}), ("wait_for", {"file": "never"})))
    child = spawn("First")
    watcher = in_a_tool(chat)
    chat.stop()
    assert (watcher.finish().end.outcome, child.wait(30)) == ("stopped", 1)


def test_the_printed_command_approves_in_a_shell(spawn, server, home):
    server.will(call("pay", {"to": "Sam"}))
    child = spawn("Pay", *APPROVAL, "--thread", "Sam's $HOME")
    [command] = [line for line in child.stderr if line.endswith("--approve\n")]
    assert (child.wait(), runs_in(home)) == (3, [])
    approved = subprocess.run(command, shell=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (approved.returncode, approved.stdout) == (0, "Done.\n")
    assert runs_in(home) == [["pay", {"to": "Sam"}]]


def test_a_terminal_is_asked_about_each_call(spawn, server, home):
    server.will(calls(("pay", {"to": "Ann"}), ("pay", {"to": "Bob"}), ("pay", {"to": "Cy"})))
    keyboard, terminal = pty.openpty()
    wrong_edit, right_edit = "what\ny\ne\n{}\ny\n", 'y\ne\n{"to": "Bea"}\nn\nNot Cy.\n'
    os.write(keyboard, (wrong_edit + right_edit).encode())
    child = spawn("Pay", *APPROVAL, stdin=terminal, stderr=terminal)
    assert (child.communicate(timeout=120)[0], child.returncode) == ("Done.\n", 0)
    os.close(terminal)
    shown = os.read(keyboard, 4096).decode()
    os.close(keyboard)
    assert 'Run pay(to="Bob")?' in shown and "'to' is a required property" in shown
    assert sorted(args["to"] for _, args in runs_in(home)) == ["Ann", "Bea"]
    assert any("Not Cy." in told for told in server.told())


def test_a_tools_file_imports_from_its_own_package_and_the_working_folder(spawn, home, server):
    """As in LangGraph's starter, whose package is `src/agent`. Nothing is installed."""
    tools = (
        "import config, store.orders, ui\nfrom agent.words import FIRST\nfrom .words import SECOND\n"
        "from langchain_core.tools import tool\n\n@tool\ndef whose() -> str:\n    'Whose.'\n"
        "    return ' '.join([FIRST, SECOND, config.WORD, store.orders.WORD, ui.WORD])\n"
    )
    files = {
        "src/agent/__init__.py": "",
        "src/agent/words.py": "FIRST, SECOND = 'all', 'of'",
        "src/agent/tools.py": tools,
    }
    files |= {"config.py": "WORD = 'these'", "store/orders.py": "WORD = 'are'", "ui/__init__.py": "WORD = 'mine'"}
    for name, source in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(source)
    server.will(call("whose"))
    out, err = spawn("Go", "--tools", "src/agent/tools.py").communicate()
    assert (out, server.told()) == ("Done.\n", ["all of these are mine"]), err
