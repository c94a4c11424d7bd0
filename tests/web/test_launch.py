"""What the server loads, and when."""

import subprocess
import sys

from glassloop.web.chat.kept_shapes import FILE, file_text
from tests.support.browser import node, send, shown

SLOW_TO_LOAD = """
import os
import time

from langchain_core.tools import tool

while not os.path.exists("loaded"):
    time.sleep(0.01)


@tool
def hello() -> str:
    'Says hello.'
    return "Hello"
"""


def modules_after(code):
    program = f"import sys\n{code}\nprint(*(name for name, module in sys.modules.items() if module))"
    return set(
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_chat_page_needs_no_langchain_and_leaves_mermaid_for_its_script_to_register():
    loaded = modules_after("import glassloop.web.chat.page")
    assert not loaded & {"langchain_core", "langgraph", "streamlit_mermaid", "httpx"}


def test_the_kept_shapes_equal_the_real_ones(chat):
    real = file_text(chat.setup, chat.workspace.engine_for(chat.setup).describe)
    assert FILE.read_text(encoding="utf-8") == real, "run `make shapes`"


def test_the_diagram_is_there_before_the_agent_has_loaded_and_an_early_message_waits_for_it(home, serve, page):
    (home / "slow.py").write_text(SLOW_TO_LOAD)
    page.goto(serve("--tools", "slow.py").url)
    node(page, "agent", "idle")
    send(page, "Early")
    (home / "loaded").touch()
    shown(page, "Done.")
    node(page, "agent", "done")
