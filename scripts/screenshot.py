"""Takes the README's picture, from a live run of the built-in model: make screenshot"""

import os
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from glassloop.agent.prompt import EXAMPLES
from tests.support.browser import App, choose, ended, launch_chromium, node, send

PICTURE = Path(__file__).parents[1] / "docs/screenshot.png"

with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
    env = os.environ | {"GLASSLOOP_HOME": home, "GLASSLOOP_DATABASE_URL": ""}
    app = App("--model", "local", env=env, cwd=home, probes=False)
    try:
        page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
        page.set_default_timeout(900_000)  # the model may have to be downloaded
        page.goto(app.url)
        choose(page, "create_agent")
        node(page, "model")
        send(page, EXAMPLES[0])
        ended(page)
        choose(page, "From scratch")
        node(page, "agent")
        send(page, EXAMPLES[1])
        page.wait_for_function("document.querySelectorAll('.gl-prose')[1]?.textContent.length > 10")
        page.screenshot(path=PICTURE)
    finally:
        app.kill()
