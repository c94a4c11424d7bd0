"""Saving a conversation as a test: its name, the tools that it lists, and the check as CI would run it."""

import ast
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from glassloop.replay.export import export_of
from glassloop.replay.saved_test import SavedTest, saved_test_of
from glassloop.replay.saved_test.bare_check import BareResult, needed_variables
from glassloop.replay.saved_test.files import name_for
from glassloop.replay.saved_test.seen_tools import seen_tools
from tests.replay.conftest import shell
from tests.support.browser import ended, press, send, shown
from tests.support.chat import KEY, Chat
from tests.support.server import call, say
from tests.support.warm_path import put_glassloop_on_the_path

DESK = '''
import os, socket, sqlite3, subprocess, sys, urllib.request
from pathlib import Path

from dotenv import load_dotenv
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

load_dotenv()
model = ChatOpenAI(model="scripted")
with open("loads.txt", "a") as loads:
    print(sys.executable, file=loads)


def add() -> int:
    """Compute."""
    import wave  # its bytecode may be written now
    return len(Path("desk.py").read_text()[:2]) + 1


def shorten() -> str:
    """Ask a model."""
    return model.invoke("Shorten this.").text


def file_away() -> None:
    """Write a file."""
    Path("filed.txt").write_text("Filed.")


async def launch() -> None:
    """Start a process."""
    subprocess.run(["true"])


def dial() -> None:
    """Connect."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()


graph = create_agent(model, [add, shorten, file_away, launch, dial], system_prompt=os.getenv("SHOP_NAME", "A shop"))
'''


@pytest.fixture
def desk(home, monkeypatch):
    """A project whose prompt comes from `.env`."""
    Path("desk.py").write_text(DESK)
    Path(".env").write_text("UNUSED=whatever\nSHOP_NAME=Acme Teas\nMAIL_API_KEY=mk-9f8e7d6c5b4a3f2e1d0c\n")
    put_glassloop_on_the_path(home, monkeypatch)
    return home


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Where is order 7?", "where_is_order_7"),
        ("Где мой заказ?", "где_мой_заказ"),
        ("注文はどこですか", "注文はどこですか"),
        ("मेरा ऑर्डर", "मेरा_ऑर्डर"),
        ("../../x²", "x2"),
        ("🙂", "conversation"),
        ("NUL", "nul_chat"),
    ],
)
def test_a_title_in_any_script_gives_a_name(title, name):
    assert name_for(title) == name


ODD = st.text("aZ7_ \"'\\\n\r\0{}./²ſİßя注\u0301\u200d\u2028\x7f🙂")


@given(ODD, ODD)
def test_any_title_and_value_give_a_python_file_that_holds_them_as_text(title, value):
    test = SavedTest(name_for(title), "", {"env": {"NAME": value}})
    function = ast.parse(test.files()[f"test_{test.name}.py"].encode()).body[-1]
    assert function.name.startswith("test_") and len(test.name.encode()) < 240
    assert ast.literal_eval(function.body[0].value.keywords[0].value) == {"NAME": value}


def test_names_never_collide_and_an_edited_test_is_never_replaced(home, glassloop):
    chats = [Chat(thread=thread) for thread in "ab"]
    for chat in chats:
        chat.ask("Hello")
    for thread, name in ("a", "hello"), ("b", "hello_2"), ("a", "hello"):
        assert glassloop("export", thread, "--test", "tests")[1].startswith(f"tests/test_{name}.py\n")
    for chat in chats:
        Path("test.zip").write_bytes(saved_test_of(export_of(chat.store, chat.thread), chat.settings).zipped())
        shutil.unpack_archive("test.zip", "tests")
    assert len(list(Path("tests").glob("test_*.py"))) == len(list(Path("tests").glob("*.json"))) == 4

    edited = (file := Path("tests/test_hello.py")).read_text().replace("tools=", 'ignore="x", tools=')
    file.write_text(edited)
    status, _, errors = glassloop("export", "a", "--test", "tests")
    assert status == 2 and "was edited" in errors and file.read_text() == edited


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--check"], "Add --test FOLDER"),
        (["--test", "tests", "--run-tools", "add"], "never ran add. It ran no tool."),
        (["--test", "tests", "--env", "SHOP=x"], "SHOP=x is not set"),
    ],
)
def test_wrong_usage_is_explained_and_writes_nothing(chat, glassloop, flags, words):
    chat.ask()
    status, _, errors = glassloop("export", chat.thread, *flags)
    assert status == 2 and words in errors and not Path("tests").exists()


@pytest.mark.slow
def test_each_tool_is_listed_with_what_it_was_seen_to_do(desk, server):
    server.will(call("add"), call("shorten"), say("Short."), call("file_away"), call("launch"), call("dial"), say("Ok"))
    (chat := Chat("--graph", "desk.py:graph")).ask()
    chat.workspace.graphs().close()
    assert [(tool.name, tool.description, tool.suggested) for tool in seen_tools(chat.store.turns(chat.thread))] == [
        ("add", "computes", True),
        ("shorten", "calls a model", True),
        ("file_away", "writes a file", False),
        ("launch", "starts a process", False),
        ("dial", "makes a connection that is not recorded", False),
    ]


@given(st.sets(st.integers(0, 19), max_size=3), st.sampled_from(["differs", "KeyError: '{name}'", "[-{value}-]"]))
def test_the_needed_variables_are_found_in_few_runs(needed, report):
    values = {f"V{number}": f"value {number}." for number in range(20)}
    wanted = {f"V{number}" for number in needed}

    @cache
    def attempt(names):
        missing = min(wanted - names, default="")
        return BareResult(not missing, report.format(name=missing, value=values.get(missing)))

    assert needed_variables(values, attempt) == wanted
    assert attempt.cache_info().misses <= 1 + len(wanted) * (6 if report == "differs" else 1)


@pytest.mark.slow
def test_the_check_names_a_setting_that_ci_lacks_and_the_test_can_hold_it(desk, server, glassloop):
    export = ("export", "t", "--graph", "desk.py:graph", "--test", "tests", "--check")
    server.will(call("file_away"), say("Filed."))
    assert glassloop("ask", "File it", "--thread", "t", "--graph", "desk.py:graph")[0] == 0
    Path("filed.txt").unlink()
    status, out, errors = glassloop(*export)
    assert status == 1 and "it needs SHOP_NAME from .env" in out and out.endswith("--env SHOP_NAME\n")
    assert "file_away writes a file. The test does not run it." in errors and not Path("filed.txt").exists()

    assert glassloop(*export, "--env", "SHOP_NAME", "--env", "MAIL_API_KEY")[0] == 0
    assert 'env={"MAIL_API_KEY": "made-up", "SHOP_NAME": "Acme Teas"}' in Path("tests/test_file_it.py").read_text()
    assert not any(KEY in file.read_text() or "mk-9f8e" in file.read_text() for file in Path("tests").iterdir())


@pytest.mark.slow
def test_saved_tests_need_nothing_of_ours_but_the_command_and_share_one_load(desk, server, glassloop):
    Path(".env").unlink()
    chat = Chat("--graph", "desk.py:graph")
    for chat.thread in ("Где мой заказ?", "注文はどこですか"):
        chat.ask(chat.thread)
        saved_test_of(export_of(chat.store, chat.thread), chat.settings).write(Path("tests/saved"))
    chat.workspace.graphs().close()
    Path("tests/saved/__init__.py").touch()
    Path("tests/conftest.py").write_text("import sys\nsys.modules['glassloop'] = None  # it cannot be imported\n")
    Path("loads.txt").unlink()
    command = [sys.executable, "-m", "pytest", "-v"]
    out = subprocess.run(command, cwd="tests", capture_output=True, encoding="utf-8").stdout
    assert "::test_где_мой_заказ PASSED" in out and "2 passed" in out
    assert Path("loads.txt").read_text() == f"{sys.executable}\n"


def test_the_dialog_runs_only_the_chosen_tools_and_shows_the_result_before_the_download(desk, serve, page, server):
    Path(".env").unlink()
    server.will(call("add"), call("file_away"), say("Filed."))
    page.goto(serve("--graph", "desk.py:graph").url)
    send(page, "Add and file")
    ended(page)
    Path("filed.txt").unlink()
    press(page, "This chat")
    press(page, "Save as test")
    shown(page, "writes a file")
    expect(page.get_by_role("dialog").get_by_role("checkbox", checked=True)).to_have_count(0)
    expect(page.get_by_role("button", name="Download")).to_have_count(0)
    press(page, "Choose the suggested")
    expect(page.get_by_role("checkbox", name="add")).to_be_checked()
    press(page, "Run the test")
    shown(page, "The test passes as it will run in CI")
    with page.expect_download() as download:
        press(page, "Download")
    shutil.unpack_archive(download.value.path(), "tests", "zip")
    Path("desk.py").write_text(DESK.replace("[:2]) + 1", "[:2]) - 1"))
    status, out = shell("pytest tests", keys=False)
    assert status == 1 and "--run-tools add --update" in out and not Path("filed.txt").exists()
