"""Listing a server's models, and the Test button's one call."""

import socket
import sys

import pytest

from glassloop.config.errors import ExplainedError
from glassloop.config.limits import Limits
from glassloop.config.model_spec import ModelAddress
from glassloop.models.provider_presets import list_models
from glassloop.models.trial_call import try_a_tool_call
from tests.support.server import call, refuse, say

KEY = "the-key-of-this-server"


def address_of(server, key=KEY):
    server.key = KEY
    return ModelAddress(server.url, key, server.model.partition(":")[0])


def test_only_chat_models_are_listed(provider):
    provider.models = ["b", "a", "text-embedding-3"]
    assert list_models(address_of(provider)) == ["a", "b"]
    provider.models = []
    assert list_models(address_of(provider)) == []


def test_a_wrong_key_is_named(provider):
    with pytest.raises(ExplainedError, match="refused the key"):
        list_models(address_of(provider, "a-key-for-another-server"))
    with pytest.raises(ExplainedError, match="missing or was refused"):
        try_a_tool_call(provider.model, address_of(provider, "a-key-for-another-server"), Limits())


def test_a_server_that_is_down_or_at_another_path(provider):
    name = address_of(provider).provider
    with socket.socket() as ours, pytest.raises(ExplainedError, match="cannot be reached"):
        ours.bind(("127.0.0.1", 0))  # and does not listen
        list_models(ModelAddress(f"http://127.0.0.1:{ours.getsockname()[1]}", KEY, name))
    with pytest.raises(ExplainedError, match="Check the base URL"):
        list_models(ModelAddress(f"{provider.url}/elsewhere", KEY, name))


def test_a_missing_package_gets_the_line_that_installs_it(monkeypatch, serve_model):
    monkeypatch.delitem(sys.modules, "glassloop.models.providers.google_genai", raising=False)
    monkeypatch.setitem(sys.modules, "langchain_google_genai", None)
    with pytest.raises(ExplainedError, match=r"pip install .*google-genai.*'langchain-google-genai>=[\d.]+'$"):
        list_models(address_of(serve_model("gemini")))


def test_the_trial_call_says_what_happened(provider):
    provider.will(call("add", {"a": 1234, "b": 5678}), say("6912"), call("add", {"a": 1}), refuse(429))
    assert try_a_tool_call(provider.model, address_of(provider), Limits()).startswith("It works")
    for cause in ("did not call the tool", "tool call was wrong", "is limiting requests"):
        with pytest.raises(ExplainedError, match=cause):
            try_a_tool_call(provider.model, address_of(provider), Limits())


def test_a_query_in_the_base_url_goes_after_the_path(server):
    address = ModelAddress(f"{server.url}?api-version=preview&api-key=a-key-in-the-address")
    server.will(call("add", {"a": 1234, "b": 5678}), refuse(400, "No a-key-in-the-address here"))
    assert list_models(address) == ["scripted"] and "It works" in try_a_tool_call(server.model, address, Limits())
    assert [path for path, _ in server.visits] == ["/v1/models", "/v1/chat/completions"]
    assert server.queries == [address.url.partition("?")[2]] * 2
    with pytest.raises(ExplainedError, match=r"No \[key hidden\] here"):
        try_a_tool_call(server.model, address, Limits())


def test_a_bare_list_of_models_is_read(server):
    models = [{"id": "meta-llama/Llama-4", "type": "chat"}, {"id": "black-forest-labs/FLUX.1", "type": "image"}]
    server.listing = lambda path: models
    assert list_models(ModelAddress(server.url)) == ["meta-llama/Llama-4"]
