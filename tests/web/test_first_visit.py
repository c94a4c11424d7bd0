"""With no key and no model yet."""

import os

from tests.support.browser import App, ended, node, press, shown


def test_the_page_states_the_download_and_plays_a_labelled_recording(tmp_path, page):
    empty = {name: str(tmp_path) for name in ("GLASSLOOP_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HOME")}
    app = App(env=os.environ | empty, cwd=tmp_path, probes=False)
    try:
        page.goto(app.url)
        shown(page, "one download of 1.9 GB")
        shown(page, "It is small, and can be wrong.")
        press(page, "Play a recorded run")
        shown(page, "This is a recording")
        node(page, "agent", "active")
        ended(page)
        node(page, "tools", "done")
        shown(page, "7006652")
        press(page, "Close the recording")
        shown(page, "Watch an agent think")
    finally:
        app.kill()
    assert not list(tmp_path.rglob("*.safetensors*"))
