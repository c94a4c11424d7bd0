"""With no key and no model yet."""

import os

from playwright.sync_api import expect

from tests.models.local.conftest import hub as hub
from tests.support.browser import App, at_rest, ended, node, press, shown


def test_the_page_states_the_download_and_plays_a_labelled_recording(tmp_path, page):
    empty = {name: str(tmp_path) for name in ("GLASSLOOP_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HOME")}
    app = App(env=os.environ | empty, cwd=tmp_path, probes=False)
    try:
        page.goto(app.url)
        shown(page, "one download of 1.9 GB")
        shown(page, "It is small, and can be wrong.")
        press(page, "Play a recorded run")
        shown(page, "This is a recording")
        ended(page)
        node(page, "tools", "done")
        shown(page, "7006652")
        press(page, "Close the recording")
        shown(page, "Watch an agent think")
    finally:
        app.kill()
    assert not list(tmp_path.rglob("*.safetensors*"))


def test_a_refused_file_brings_an_offer_of_the_larger_download_which_waits_for_a_click(tmp_path, page, hub):
    hub.refusal, smollm2 = 403, tmp_path / "glassloop/models/SmolLM2-1.7B-Instruct-Q4_0.gguf"
    empty = {name: str(tmp_path) for name in ("GLASSLOOP_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HOME")}
    smollm2.parent.mkdir(parents=True)
    smollm2.write_bytes(b"GGUF")
    app = App(env=os.environ | empty | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}, cwd=tmp_path)
    try:
        page.goto(app.url)
        shown(page, "SmolLM2 1.7B runs on this machine")  # whoever has the earlier default keeps it
        shown(page, "SmolLM3 3B is better with tools")
        assert not hub.requests
        press(page, "Get SmolLM3 3B")
        shown(page, "Hugging Face refused the ready file")
        at_rest(page)
        assert {name for _, name, _ in hub.requests} == {"SmolLM3-Q4_K_M.gguf"}
        press(page, "Download 6.2 GB")
        expect(page.get_by_role("alert")).to_contain_text("from HuggingFaceTB/SmolLM3-3B (HTTP 403)")
    finally:
        app.kill()
