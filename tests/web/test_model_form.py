"""The Model form, and the three ways to a first model. Every address is a scripted server's."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.browser import at_rest, choose, ended, node, pick, press, send, shown
from tests.support.server import call, say

SUM = {"a": 1234, "b": 5678}


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def fill(page, **values):
    for name, value in values.items():
        field(page, {"url": "Base URL"}.get(name, name.title())).fill(value)


def use(page, server, spec):
    press(page, "Use this model")
    shown(page, f"In use: {spec} at 127.0.0.1:{server.server_port}")
    at_rest(page)


def test_the_form_shows_what_is_in_force_and_a_key_goes_only_to_the_server_beside_it(
    home, server, serve, serve_model, page
):
    app = serve()
    first, second = serve_model("chat"), serve_model("chat")
    page.goto(app.url)
    node(page, "agent")
    choose(page, "Model")
    expect(field(page, "Base URL")).to_have_value(server.url)

    fill(page, url="localhost:1", key="a-key-typed-first", model="other")
    press(page, "Use this model")
    shown(page, "The base URL is not valid")
    expect(field(page, "Key")).to_have_value("a-key-typed-first")
    fill(page, url=first.url)
    use(page, first, "openai:other")
    expect(field(page, "Key")).to_have_value("")
    send(page, "One")
    ended(page, 1)

    fill(page, key="a-key-typed-second")  # and nothing else
    press(page, "Use this model")
    expect(field(page, "Key")).to_have_value("")
    expect(field(page, "Base URL")).to_have_value(first.url)
    expect(field(page, "Model")).to_have_value("other")
    at_rest(page)
    send(page, "Two")
    ended(page, 2)

    fill(page, url=second.url)
    use(page, second, "openai:other")
    send(page, "Three")
    ended(page, 3)
    fill(page, url=first.url)
    use(page, first, "openai:other")
    assert "a-key-typed" not in page.content()

    app.kill()
    app.start()
    page.reload()
    shown(page, "type its key again")
    page.get_by_role("textbox", name="Key for").fill("a-key-typed-third")
    page.keyboard.press("Enter")
    expect(page.get_by_text("type its key again")).to_have_count(0)
    at_rest(page)
    send(page, "Four")
    ended(page, 4)
    assert first.keys == [f"Bearer a-key-typed-{which}" for which in ("first", "second", "third")]
    assert (second.keys, server.visits, first.requests[-1]["model"]) == (["Bearer none"], [], "other")
    assert not any(b"a-key-typed" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_both_sides_of_the_switch_chat_on_a_server_that_takes_tools_only_through_responses(serve_model, serve, page):
    server = serve_model("responses")
    page.goto(serve().url)
    for turns, (side, model_node) in enumerate([("From scratch", "agent"), ("create_agent", "model")], 1):
        choose(page, side)
        node(page, model_node)
        at_rest(page)
        server.will(call("add", SUM), say({"reasoning_content": "Hm."}, f"Sum number {turns}."))
        send(page, "Add them")
        shown(page, f"Sum number {turns}.")
        ended(page, turns)
    assert server.told() == ["6912", "6912"]


@pytest.fixture
def first_visit(home, serve_model, serve, page):
    """The page of someone with no key and no model. Gives the servers that stand for Ollama, LM Studio and Claude."""
    servers = {name: serve_model(name) for name in ("ollama", "chat", "anthropic")}
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OLLAMA_API_KEY", "GLASSLOOP_MODEL"):
        del os.environ[name]
    os.environ.update(dict.fromkeys(("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HOME"), str(home)))
    os.environ["LM_STUDIO_API_BASE"] = servers["chat"].url
    page.goto(serve().url)
    node(page, "agent")
    shown(page, "Ollama or LM Studio")
    assert not any(server.visits for server in servers.values())
    return servers


def chat_with(page, server):
    press(page, "Use this model")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text("Ollama or LM Studio")).to_have_count(0)
    at_rest(page)
    server.will(say("Hello there."))
    send(page, "Hello")
    shown(page, "Hello there.")


def test_a_server_with_no_models_and_then_ollama(first_visit, page):
    ollama, studio = first_visit["ollama"], first_visit["chat"]
    studio.models, ollama.models = ["text-embedding-only"], ["llama3.2:3b", "qwen3:4b"]
    press(page, "Use LM Studio")
    shown(page, "has no chat models. Download one in LM Studio.")
    assert not ollama.visits
    pick(page, "Provider", "Ollama")
    pick(page, "Pick from 2", "qwen3:4b")
    expect(field(page, "Model")).to_have_value("qwen3:4b")
    chat_with(page, ollama)
    assert ollama.requests[-1]["model"] == "qwen3:4b"


def test_lm_studio(first_visit, page):
    press(page, "Use LM Studio")
    pick(page, "Pick from 1", "scripted")
    expect(field(page, "Model")).to_have_value("scripted")
    chat_with(page, first_visit["chat"])


def test_a_presets_url_can_be_changed_and_the_preset_is_then_left_alone(first_visit, serve_model, page):
    preset, own = first_visit["chat"], serve_model("chat")
    press(page, "Use LM Studio")
    pick(page, "Pick from 1", "scripted")
    visits = list(preset.visits)
    fill(page, url=own.url, key="a-key-for-my-server")
    chat_with(page, own)
    choose(page, "Model")
    expect(field(page, "Base URL")).to_have_value(own.url)
    expect(field(page, "Model")).to_have_value("scripted")
    expect(field(page, "Key")).to_have_attribute("placeholder", "Held in memory")
    at_rest(page)
    assert (preset.visits, own.keys) == (visits, ["Bearer a-key-for-my-server"])


def test_a_wrong_key_and_then_the_right_one(first_visit, page):
    claude = first_visit["anthropic"]
    claude.key = "the-right-key-for-claude"
    press(page, "Paste a key")
    pick(page, "Provider", "Anthropic")
    expect(field(page, "Base URL")).to_have_value(claude.url)
    press(page, "List models")
    shown(page, "Anthropic needs a key")
    fill(page, key="a-wrong-key-for-claude")
    press(page, "List models")
    shown(page, "refused the key")
    fill(page, key=claude.key)
    press(page, "List models")
    pick(page, "Pick from 1", "claude-sonnet-4-6")
    expect(field(page, "Model")).to_have_value("claude-sonnet-4-6")
    claude.will(call("add", SUM))
    press(page, "Test")
    shown(page, "It works")
    fill(page, key="a-wrong-key-for-claude")
    expect(page.get_by_text("It works")).to_have_count(0)
    press(page, "Test")
    expect(shown(page, "was refused")).not_to_contain_text("ANTHROPIC_API_KEY")
    fill(page, key=claude.key)
    chat_with(page, claude)
    assert not first_visit["ollama"].visits and not first_visit["chat"].visits
