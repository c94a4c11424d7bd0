"""What the server loads, and when."""

import subprocess
import sys


def modules_after(code):
    program = f"import sys\n{code}\nprint(*(name for name, module in sys.modules.items() if module))"
    return set(
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    )


def test_the_chat_page_needs_no_langchain_and_leaves_mermaid_for_its_script_to_register():
    loaded = modules_after("import glassloop.web.chat.page")
    assert not loaded & {"langchain_core", "langgraph", "streamlit_mermaid", "httpx"}
