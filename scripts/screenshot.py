"""Takes the docs' pictures: make screenshot, or for some of them, python -m scripts.screenshot runs your-graph

`screenshot` is a live run of the built-in model. The others are of a sample project with a scripted model, and say so.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from glassloop.agent.prompt import EXAMPLES
from tests.support.browser import App, choose, ended, launch_chromium, node, send
from tests.support.chat import COMMAND
from tests.support.sample_model import SampleModel

ROOT = Path(__file__).parents[1]
SAMPLE_LABEL = """body::after {
    content: "Sample data"; position: fixed; top: 14px; right: 170px; z-index: 1000000; padding: 2px 10px;
    border-radius: 1em; font: 600 13px system-ui, sans-serif; color: #8a5300; background: #fff3d9;
}"""
TERMINAL = """<body style="margin: 0; background: {background}; color: {foreground}">
    <pre style="margin: 0; padding: 22px 26px; font: 15px/1.5 monospace">{code}</pre>"""
COLOURS = TerminalTheme((16, 22, 25), (230, 237, 239), [(16, 22, 25), (255, 157, 148), *[(95, 217, 201)] * 6])


@contextmanager
def serving(page, *flags, env, folder):
    app = App(*flags, env=env, cwd=folder, probes=False)
    try:
        page.goto(app.url)
        yield app
    finally:
        page.goto("about:blank")
        app.kill()


@contextmanager
def sample_project(folder, env):
    """Gives a copy of the project, and an environment that points at its model."""
    project = shutil.copytree(ROOT / "tests/support/sample_desk", folder / "sample-desk")
    with closing(SampleModel()) as model:
        yield project, env | model.environment


def as_sample(page, part=None):
    page.add_style_tag(content=SAMPLE_LABEL)
    page.mouse.move(700, 2)
    page.wait_for_timeout(1000)  # for fonts, and for the last node's glow to end
    return (part or page).screenshot()


def the_chat(page, folder, env):
    with serving(page, "--model", "local", env=env, folder=folder):
        choose(page, "create_agent")
        node(page, "model")
        send(page, EXAMPLES[0])
        ended(page)
        choose(page, "From scratch")
        node(page, "agent")
        send(page, EXAMPLES[1])
        page.wait_for_function("document.querySelectorAll('.gl-prose')[1]?.textContent.length > 10")
        return page.screenshot()


def a_users_graph(page, folder, env):
    with sample_project(folder, env) as (project, env), serving(page, "--graph", ".", env=env, folder=project):
        node(page, "classify")
        questions = ["Where is order 4812?", "Please refund order 4812.", "Do you sell spare parts?"]
        for turns, question in enumerate(questions, 1):
            send(page, question)
            ended(page, turns)
        page.locator(".gl-step .gl-finding").wait_for()
        return as_sample(page)


def a_failing_test(page, folder, env):
    """What pytest prints once a prompt has been changed."""
    with sample_project(folder, env) as (project, env):
        for command in (["ask", "--thread", "t", "Where is order 4812?"], ["export", "t", "--test", "tests"]):
            subprocess.run([COMMAND, *command, "--graph", "."], env=env, cwd=project, check=True)
    code = project / "graph.py"
    code.write_text(code.read_text().replace("in one sentence", "in a short poem"))
    env |= {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{env['PATH']}", "COLUMNS": "112", "PY_COLORS": "1"}
    command = ["pytest", "-q", "--tb=short", "-rN"]
    failed = subprocess.run(command, env=env, cwd=project, capture_output=True, text=True, check=False)
    assert failed.returncode == 1, failed.stdout
    terminal = Console(record=True, width=120, file=io.StringIO())
    terminal.print(Text.from_ansi(f"$ {' '.join(command)}\n{failed.stdout.rstrip()}"))
    page.set_viewport_size({"width": 1120, "height": 720})
    page.set_content(terminal.export_html(theme=COLOURS, code_format=TERMINAL, inline_styles=True))
    return as_sample(page, page.locator("pre"))


def the_runs_page(page, folder, env):
    with sample_project(folder, env) as (project, env):
        subprocess.run([COMMAND, "watch", "--", sys.executable, "service.py"], env=env, cwd=project, check=True)
        with serving(page, "--graph", ".", env=env, folder=project) as app:
            page.goto(f"{app.url}runs")
            expect(page.locator(".gl-pager")).to_contain_text("of 500", timeout=300_000)
            expect(node(page, "refund")).to_contain_text("15 failed")
            return as_sample(page)


PICTURES = {"screenshot": the_chat, "your-graph": a_users_graph, "failing-test": a_failing_test, "runs": the_runs_page}


def main(names):
    if unknown := set(names) - set(PICTURES):
        sys.exit(f"There is no picture {unknown.pop()}. Choose from: {', '.join(PICTURES)}.")
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for name in names or PICTURES:
            page = browser.new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
            page.set_default_timeout(900_000)  # the model may have to be downloaded
            with tempfile.TemporaryDirectory() as home:
                env = os.environ | {"GLASSLOOP_HOME": home, "GLASSLOOP_DATABASE_URL": ""}
                picture = Image.open(io.BytesIO(PICTURES[name](page, Path(home), env)))
            page.close()
            few_colours = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            few_colours.save(ROOT / f"docs/{name}.png", optimize=True)


if __name__ == "__main__":
    main(sys.argv[1:])
